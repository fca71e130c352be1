"""Build detector/lexicon.bin: a vector for each common word and word piece of 15 languages.

Each entry is passed alone through a multilingual sentence encoder, so that words of like
meaning lie close together whatever their language.

    pip install numpy safetensors tokenizers huggingface_hub wordfreq==3.1.1
    python bench/detector/distil.py detector/lexicon.bin
"""

import json
import string
import struct
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
import wordfreq
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer, models

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = "en de es fr it nl pl pt ar hi ja ru tr vi zh".split()
UNSPACED = ("ja", "zh")
PIECES, ENGLISH_WORDS, OTHER_WORDS = 62_000, 32_000, 4_500
VERSION, DIMS, LONGEST = 1, 96, 16  # as in detector/internal/lexicon
START = "▁"

Floats = NDArray[np.float32]
Entry = tuple[float, list[int]]  # log probability, and the encoder's ids


def choose_entries() -> dict[str, Entry]:
    """Return the encoder's pieces that these languages use most, and their common words."""
    path = hf_hub_download(MODEL, "tokenizer.json")
    vocab = json.loads(Path(path).read_text(encoding="utf-8"))["model"]["vocab"]
    pieces: dict[str, Entry] = {}
    for index, (piece, score) in enumerate(vocab):
        key = piece.lower().replace("\u0307", "")
        if index > 3 and (key not in pieces or score > pieces[key][0]):
            pieces[key] = (score, [index])
    keys = list(pieces)
    splitter = Tokenizer(models.Unigram([(k, pieces[k][0]) for k in keys], 0, False))

    use: dict[str, float] = defaultdict(float)
    words: dict[str, Entry] = {}
    for lang in LANGUAGES:
        common = [w for w in wordfreq.top_n_list(lang, 60_000) if is_word(w)]
        prefix = "" if lang in UNSPACED else START
        whole = ENGLISH_WORDS if lang == "en" else OTHER_WORDS
        for rank, split in enumerate(splitter.encode_batch([prefix + w for w in common])):
            parts = [keys[i] for i in split.ids]
            for part in parts:
                use[part] += 1 / (rank + 10)
            if rank < whole and 1 < len(parts) <= 4 and len(common[rank]) > 3:
                score = max(-14.0, sum(pieces[p][0] for p in parts) + 1)
                words[prefix + common[rank]] = (score, [pieces[p][1][0] for p in parts])

    chosen = sorted(use, key=lambda k: (-use[k], k))[:PIECES]
    chosen += [START + s for s in [*string.punctuation, *map(str, range(101))]]
    chosen += [*string.ascii_lowercase, *string.digits, "@", "$"]
    entries = words | {k: pieces[k] for k in chosen if k in pieces}
    return {k: v for k, v in sorted(entries.items()) if 0 < len(k.lstrip(START)) <= LONGEST}


def is_word(text: str) -> bool:
    return all(unicodedata.category(c)[0] in "LM" for c in text)


def encode(weights: dict[str, Floats], ids: NDArray[np.int64]) -> Floats:
    """Run the BERT encoder on rows of one length, and average over each row."""
    rows, length = ids.shape

    def dense(x: Floats, name: str) -> Floats:
        return x @ weights[name + ".weight"].T + weights[name + ".bias"]

    def norm(x: Floats, name: str) -> Floats:
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + 1e-12)
        return x * weights[name + ".LayerNorm.weight"] + weights[name + ".LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][ids]
    x += weights["embeddings.position_embeddings.weight"][:length]
    x += weights["embeddings.token_type_embeddings.weight"][0]
    x = norm(x.reshape(rows * length, -1), "embeddings")
    for layer in (f"encoder.layer.{n}." for n in range(12)):
        q, k, v = (
            dense(x, layer + "attention.self." + part).reshape(rows, length, 12, 32).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = q @ k.swapaxes(2, 3) / 32**0.5
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(1, 2).reshape(x.shape)
        x = norm(x + dense(mixed, layer + "attention.output.dense"), layer + "attention.output")
        h = dense(x, layer + "intermediate.dense")
        h *= 0.5 + 0.5 * np.tanh(h * (0.7978846 + 0.0356774 * h * h))
        x = norm(x + dense(h, layer + "output.dense"), layer + "output")
    return x.reshape(rows, length, -1).mean(1)


def embed(entries: dict[str, Entry]) -> Floats:
    weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
    ids = [[0, *entry[1], 2] for entry in entries.values()]
    vectors = np.zeros((len(ids), 384), np.float32)
    for length in {len(row) for row in ids}:
        rows = [i for i, row in enumerate(ids) if len(row) == length]
        for at in range(0, len(rows), 128):
            batch = rows[at : at + 128]
            vectors[batch] = encode(weights, np.array([ids[i] for i in batch]))
    return vectors


def reduce(keys: list[str], vectors: Floats) -> Floats:
    """Keep the main directions, half whitened, and give each row unit variance."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    vectors = vectors @ (axes[:, -DIMS:] / variances[-DIMS:] ** 0.35)
    # The encoder sees all punctuation as much the same; the detector must tell it apart.
    random = np.random.default_rng(1)
    for row, key in enumerate(keys):
        if key.lstrip(START) in string.punctuation:
            vectors[row] = random.standard_normal(DIMS)
    return vectors / np.sqrt((vectors * vectors).mean(1, keepdims=True))


def fingerprint(key: str) -> int:
    value = 2166136261
    for char in key:
        value = (value ^ ord(char)) * 0x9E3779B1 & 0xFFFFFFFF
        value ^= value >> 15
    return value


def write(path: Path, entries: dict[str, Entry], vectors: Floats) -> None:
    levels = np.clip(np.floor(vectors * 3) + 8, 0, 15).astype(np.uint8)
    packed = levels[:, 0::2] | levels[:, 1::2] << 4
    with path.open("wb") as out:
        out.write(b"UNSWAYLX" + struct.pack("<II", VERSION, len(entries)))
        for key, (score, _) in entries.items():
            out.write(struct.pack("<IB", fingerprint(key), min(255, round(-score * 8))))
        out.write(packed.tobytes())


if __name__ == "__main__":
    table = choose_entries()
    write(Path(sys.argv[1]), table, reduce(list(table), embed(table)))
