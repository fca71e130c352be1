"""Run the judge server on a tiny model with random weights: scripts/judges --test."""

import json
import tempfile
import unittest
from pathlib import Path

import torch
from model import MAX_TOKENS, Linear, Model
from safetensors.torch import save_file
from serve import Judge
from tokenizers import Tokenizer, models, pre_tokenizers

WIDTH, WORDS = 64, 40


def write_model(folder):
    torch.manual_seed(1)
    shapes = {"embed_tokens": [WORDS, WIDTH], "norm": [WIDTH]}
    for i in range(2):
        shapes |= {f"layers.{i}.{name}_layernorm": [WIDTH] for name in ("input", "post_attention")}
        shapes |= {f"layers.{i}.self_attn.{x}_proj": [WIDTH if x in "qo" else WIDTH // 2, WIDTH] for x in "qkvo"}
        shapes |= {f"layers.{i}.mlp.{x}_proj": [WIDTH, WIDTH] for x in ("gate", "up", "down")}
    weights = {f"model.{name}.weight": torch.randn(s) / 8 + (len(s) == 1) for name, s in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = {"model_type": "granite", "rope_theta": 1e4, "rms_norm_eps": 1e-5, **sizes}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer(models.WordLevel({f"w{i}": i for i in range(WORDS)}, unk_token="w0"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(folder / "tokenizer.json"))


def chat(text):
    return {"messages": [{"role": "user", "content": text}], "top_logprobs": 5}


class JudgeTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_model(self.folder)

    def test_eight_bits_are_close_to_floats(self):
        weights, x = torch.randn(WIDTH, WIDTH), torch.randn(5, WIDTH)
        exact = x @ weights.T
        self.assertLess((Linear(weights)(x) - exact).norm() / exact.norm(), 0.2)

    def test_a_kept_prefix_changes_no_answer(self):
        warm, ids = Model(self.folder), [3, 1, 4, 1, 5, 9, 2, 6]
        other = warm.logprobs([*ids[:5], 7, 7])
        torch.testing.assert_close(warm.logprobs(ids), Model(self.folder).logprobs(ids), atol=0.05, rtol=0)
        self.assertGreater((other - warm.logprobs(ids)).abs().max(), 0.2)

    def test_answers_are_stored_and_reuse_is_counted(self):
        answers = str(self.folder / "answers.db")
        _, first = Judge(self.folder, answers).complete(chat("w1 w2 w3 w4"))
        judge = Judge(self.folder, answers)
        self.assertEqual(judge.complete(chat("w1 w2 w3 w4")), (200, first))
        self.assertEqual(judge.model.prefixes, [])
        _, second = judge.complete(chat("w1 w2 w9 w4"))
        self.assertEqual(second["usage"]["prompt_tokens_details"]["cached_tokens"], 2)
        self.assertEqual(len(second["choices"][0]["logprobs"]["content"][0]["top_logprobs"]), 5)

    def test_a_long_prompt_is_refused(self):
        status, reply = Judge(self.folder, ":memory:").complete(chat("w1 " * (MAX_TOKENS + 1)))
        self.assertEqual((status, reply["error"]["code"]), (400, "context_length_exceeded"))
