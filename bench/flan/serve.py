"""Serve google/flan-t5-base on /v1/systemone, as a fast real model to measure with.

The model folder comes from:
ct2-transformers-converter --model google/flan-t5-base --quantization int8 \
    --copy_files tokenizer.json --output_dir FOLDER
"""

import argparse
import functools
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

MAX_TOKENS = 2048


class TooLongError(ValueError):
    """The prompt does not fit, and is never cut."""


class Model:
    """Option probabilities from the logits of each option's first token."""

    def __init__(self, folder: Path, workers: int) -> None:
        self.translator = ctranslate2.Translator(str(folder), inter_threads=workers, intra_threads=1)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.ask = functools.lru_cache(maxsize=500_000)(self._ask)

    def _ask(self, scene: str, question: str, options: tuple[str, ...]) -> tuple[list[float], int]:
        firsts = [self.tokenizer.encode(option).ids[0] for option in options]
        if len(set(firsts)) < len(firsts):
            raise ValueError("two options start with the same token")
        listed = "\n".join(f"- {option}" for option in options)
        tokens = self.tokenizer.encode(f"{scene}\n\n{question}\nOPTIONS:\n{listed}").tokens
        if len(tokens) > MAX_TOKENS:
            raise TooLongError
        result = self.translator.translate_batch(
            [tokens], beam_size=1, max_input_length=0, max_decoding_length=1, return_logits_vocab=True
        )
        logits = np.array(result[0].logits[0][0], dtype=np.float64).ravel()[firsts]
        weights = np.exp(logits - logits.max())
        return (weights / weights.sum()).tolist(), len(tokens)

    def reply(self, request: dict[str, Any]) -> dict[str, Any]:
        state = request["state"]
        if isinstance(state, dict) and len(state) == 1:  # so that every client gets the same prompt
            [state] = state.values()
        scene = state if isinstance(state, str) else json.dumps(state)
        answers, total = {}, 0
        for name, question in request["questions"].items():
            if question["type"] != "choice":
                raise ValueError("only choice questions are served")
            criteria = question["criteria"]
            probs, tokens = self.ask(scene, question["instructions"], tuple(v or k for k, v in criteria.items()))
            by_key = dict(zip(criteria, probs, strict=True))
            answers[name] = {"type": "choice", "choice": max(by_key, key=by_key.__getitem__), "probabilities": by_key}
            total += tokens
        return {"model": "flan-t5-base", "answers": answers, "usage": {"input_tokens": total, "output_tokens": 0}}


def handler(model: Model) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            try:
                status, reply = 200, model.reply(json.loads(body))
            except TooLongError:
                status, reply = 400, {"detail": {"error_type": "max_tokens_exceeded"}}
            except (KeyError, ValueError) as error:
                status, reply = 400, {"error": str(error)}
            data = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, format: str, *args: Any) -> None:
            """Stay quiet: a benchmark makes thousands of calls."""

    return Handler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8400)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    ThreadingHTTPServer(("127.0.0.1", args.port), handler(Model(args.folder, args.workers))).serve_forever()


if __name__ == "__main__":
    main()
