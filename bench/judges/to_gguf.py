"""Write a Granite 3 or SmolLM3 folder from Hugging Face as a bf16 GGUF file, which Ollama can import."""

import argparse
import json
import struct
from pathlib import Path
from typing import Any

import gguf
import numpy as np

Config = dict[str, Any]


def add_sizes(out: gguf.GGUFWriter, config: Config) -> None:
    out.add_file_type(gguf.LlamaFileType.MOSTLY_BF16)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_vocab_size(config["vocab_size"])
    if config["model_type"] == "granite":
        out.add_attention_scale(config["attention_multiplier"])
        out.add_embedding_scale(config["embedding_multiplier"])
        out.add_residual_scale(config["residual_multiplier"])
        out.add_logit_scale(config["logits_scaling"])


def add_tokenizer(out: gguf.GGUFWriter, config: Config, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = [f"[PAD{i}]" for i in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    for text, i in tokenizer["model"]["vocab"].items():
        tokens[i], kinds[i] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre({"granite": "refact", "smollm3": "smaug-bpe"}[config["model_type"]])
    out.add_token_list(tokens)
    out.add_token_types(kinds)
    out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)


def add_tensors(out: gguf.GGUFWriter, config: Config, file: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with file.open("rb") as f:
        (size,) = struct.unpack("<Q", f.read(8))
        index = json.loads(f.read(size))
    index.pop("__metadata__", None)
    for name, info in index.items():
        x = np.asarray(np.memmap(file, np.uint16, "r", 8 + size + info["data_offsets"][0], tuple(info["shape"])))
        # GGUF keeps the two halves of each rotated pair side by side.
        if heads := rotated_heads.get(name.split(".")[-2]):
            x = x.reshape(heads, 2, -1, x.shape[1]).swapaxes(1, 2).reshape(x.shape)
        target = names.get_name(name, try_suffixes=(".weight",))
        if x.ndim == 1:
            out.add_tensor(target, (x.astype(np.uint32) << 16).view(np.float32))
        else:
            out.add_tensor(target, x, raw_dtype=gguf.GGMLQuantizationType.BF16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    config = json.loads((args.folder / "config.json").read_text())
    out = gguf.GGUFWriter(args.out, config["model_type"])
    out.add_name(args.folder.name)
    add_sizes(out, config)
    add_tokenizer(out, config, args.folder)
    for file in sorted(args.folder.glob("*.safetensors")):
        add_tensors(out, config, file)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main()
