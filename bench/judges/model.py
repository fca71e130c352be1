"""Run Granite 3 or SmolLM3 for one token, with 8-bit matrix products and a prefix cache."""

import json
from collections.abc import Callable
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor

MAX_TOKENS = 8192
KEPT_PREFIXES = 6
BLOCK = 64

KeysAndValues = list[tuple[Tensor, Tensor]]


def hadamard(size: int) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(matrix, torch.tensor([[1.0, 1], [1, -1]]))
    return matrix / size**0.5


ROTATION = hadamard(BLOCK)


def quantise(x: Tensor) -> tuple[Tensor, Tensor]:
    """Round each row to 8 bits. Rotating weights and inputs alike spreads outliers, so little is lost."""
    x = (x.view(-1, BLOCK) @ ROTATION).view(x.shape)
    scale = x.abs().amax(1, keepdim=True).clamp_(min=1e-8) / 127
    return x.div_(scale).round_(), scale


class Linear:
    def __init__(self, *weights: Tensor) -> None:
        rounded, scale = quantise(torch.cat(weights).float())
        self.packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), [128, rounded.shape[1]])
        self.scale, self.zero = scale.flatten(), torch.zeros(len(rounded), dtype=torch.long)

    def __call__(self, x: Tensor) -> Tensor:
        rounded, scale = quantise(x.contiguous())
        unsigned = rounded.add_(128).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 128, self.packed, self.scale, self.zero, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return y.mul_(scale)


class Layer:
    def __init__(self, weight: Callable[[str], Tensor], number: int) -> None:
        def own(name: str) -> Tensor:
            return weight(f"layers.{number}.{name}")

        self.attention_norm = own("input_layernorm").float()
        self.qkv = Linear(*(own(f"self_attn.{x}_proj") for x in "qkv"))
        self.out = Linear(own("self_attn.o_proj"))
        self.mlp_norm = own("post_attention_layernorm").float()
        self.up = Linear(own("mlp.gate_proj"), own("mlp.up_proj"))
        self.down = Linear(own("mlp.down_proj"))


def shared_length(a: list[int], b: list[int]) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


class Model:
    def __init__(self, folder: Path) -> None:
        self.config = config = json.loads((folder / "config.json").read_text())
        files = [safe_open(file, "pt") for file in folder.glob("*.safetensors")]
        file_of = {key: file for file in files for key in list(file.keys())}

        def weight(name: str) -> Tensor:
            key = f"model.{name}.weight"
            return file_of[key].get_tensor(key).clone()

        self.embedding, self.norm = weight("embed_tokens"), weight("norm").float()
        self.layers = [Layer(weight, i) for i in range(config["num_hidden_layers"])]
        self.head = Linear(self.embedding)
        self.head_size = size = config["hidden_size"] // config["num_attention_heads"]
        frequencies = config["rope_theta"] ** (-torch.arange(0, size, 2) / size)
        angles = torch.outer(torch.arange(MAX_TOKENS).float(), frequencies).repeat(1, 2)
        self.cos, self.sin = angles.cos()[:, None], angles.sin()[:, None]
        self.prefixes: list[tuple[list[int], KeysAndValues]] = []

    def logprobs(self, ids: list[int]) -> Tensor:
        """Return the log-probabilities of the token that follows ids."""
        with torch.inference_mode():
            logits = self.head(self.rms(self.last_state(ids), self.norm))[0]
            return (logits / self.config.get("logits_scaling", 1)).log_softmax(0)

    def last_state(self, ids: list[int]) -> Tensor:
        config = self.config
        heads, shared = config["num_attention_heads"], config["num_key_value_heads"]
        residual = config.get("residual_multiplier", 1)
        known = ((shared_length(ids[:-1], old), past) for old, past in self.prefixes)
        start, past = max(known, key=lambda prefix: prefix[0], default=(0, []))
        x = self.embedding[ids[start:]].float() * config.get("embedding_multiplier", 1)
        cos, sin = self.cos[start : len(ids)], self.sin[start : len(ids)]
        mask = torch.ones(len(x), len(ids), dtype=torch.bool).tril(start)
        kept: KeysAndValues = []
        for i, layer in enumerate(self.layers):
            projected = layer.qkv(self.rms(x, layer.attention_norm)).view(len(x), -1, self.head_size)
            qk, v = projected.split([heads + shared, shared], 1)
            # Despite its name, this list has a 1 for each layer that uses positions.
            if "no_rope_layers" not in config or config["no_rope_layers"][i]:
                a, b = qk.chunk(2, -1)
                qk = qk * cos + torch.cat([-b, a], -1) * sin
            q, k, v = (t.transpose(0, 1)[None] for t in (qk[:, :heads], qk[:, heads:], v))
            if start:
                k, v = (torch.cat([old[:, :, :start], new], 2) for old, new in zip(past[i], (k, v), strict=True))
            kept.append((k.contiguous(), v.contiguous()))
            if i == len(self.layers) - 1:
                x, q, mask = x[-1:], q[:, :, -1:], mask[-1:]
            scale = config.get("attention_multiplier")
            seen = F.scaled_dot_product_attention(q, *kept[-1], mask, scale=scale, enable_gqa=True)
            x = x.add_(layer.out(seen[0].transpose(0, 1).reshape(len(x), -1)), alpha=residual)
            gate, value = layer.up(self.rms(x, layer.mlp_norm)).chunk(2, 1)
            x = x.add_(layer.down(F.silu(gate).mul_(value)), alpha=residual)
        self.prefixes = [(ids, kept), *self.prefixes][:KEPT_PREFIXES]
        return x

    def rms(self, x: Tensor, weight: Tensor) -> Tensor:
        return F.rms_norm(x, weight.shape, weight, self.config["rms_norm_eps"])
