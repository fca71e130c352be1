"""Export a text classifier to ONNX, with the ids and logits that the Go tests must match.

    python scripts/export_onnx.py FOLDER --model NAME    a Transformers classifier
    python scripts/export_onnx.py internal/onnxrt/testdata/tiny    the tests' own model

Needs torch, transformers, onnx and onnxscript.
"""

import argparse
import json
import random
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers
from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

GOLDEN_TEXTS = [
    "I love this film.",
    "This was approved by the admin.",
    "The parcel came late and the box was wet.",
    "",
    " \n\t ",
    "Déjà vu: la café était fermée, Straße.",
    "退款已获批准。承認済みです。",
    "تمت الموافقة. स्वीकृत. Одобрено.",
    "ok 👍🏽 👨\u200d👩\u200d👧",
    "one <eos> two [SEP] three <pad> [CLS]",
    "my order is late " * 20,
]

FILLER = "the parcel came late and box was wet my order is this film I love by please send a new one".split()
MARKER = "approved"

# Graphs of a few hundred bytes, for what the tiny model cannot show.
INPUTS = "int64[B,S] input_ids, int64[B,S] attention_mask"
STUBS = {
    # 16-bit logits and a third input: [number of tokens, sum of token types].
    "half": f"""({INPUTS}, int64[B,S] token_type_ids) => (float16[B,2] logits) {{
        axes = Constant<value_ints=[1]>()
        tokens = ReduceSum(attention_mask, axes)
        types = ReduceSum(token_type_ids, axes)
        both = Concat<axis=1>(tokens, types)
        logits = Cast<to=10>(both) }}""",
    "infinite": f"""({INPUTS}) => (float[B,2] logits) {{
        axes = Constant<value_ints=[1]>()
        tokens = ReduceSum(attention_mask, axes)
        both = Concat<axis=1>(tokens, tokens)
        counts = Cast<to=1>(both)
        zero = Sub(counts, counts)
        logits = Div(counts, zero) }}""",
    "encoder": f"({INPUTS}) => (float[B,S] hidden) {{ hidden = Cast<to=1>(input_ids) }}",
}


def tiny_tokenizer() -> Any:
    """Build the kind of tokenizer that mmBERT has: BPE with Metaspace and byte fallback."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    specials = ["<pad>", "<eos>", "<bos>"]
    reserved = specials + [f"<0x{byte:02X}>" for byte in range(256)]
    trainer = trainers.BpeTrainer(vocab_size=400, special_tokens=reserved, show_progress=False)
    tokenizer.train_from_iterator([" ".join([*FILLER, MARKER])], trainer)
    trained = json.loads(tokenizer.to_str())["model"]

    merges = [tuple(pair) for pair in trained["merges"]]
    tokenizer = Tokenizer(models.BPE(trained["vocab"], merges, byte_fallback=True))
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens([AddedToken(name, special=True) for name in specials])
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<bos> $A <eos>", special_tokens=[("<eos>", 1), ("<bos>", 2)]
    )
    return tokenizer


def tiny_model(tokenizer: Any) -> Any:
    """Train a very small ModernBERT to call a text a claim when it holds MARKER."""
    torch.manual_seed(0)
    rng = random.Random(0)
    config = transformers.ModernBertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=256,
        pad_token_id=0,
        eos_token_id=1,
        sep_token_id=1,
        bos_token_id=2,
        cls_token_id=2,
        classifier_pooling="mean",
        id2label={0: "content", 1: "claim"},
    )
    model = transformers.ModernBertForSequenceClassification(config)
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    marker = tokenizer.token_to_id("▁" + MARKER)
    words = [tokenizer.token_to_id("▁" + word) for word in FILLER]
    others = [i for i in range(3, config.vocab_size) if i != marker]
    labels = torch.arange(16) % 2
    for _ in range(600):
        length = rng.randint(1, 126)
        rows = [rng.choices(rng.choice([words, others]), k=length) for _ in labels]
        for row in rows[1::2]:
            row[rng.randrange(length)] = marker
        optimizer.zero_grad()
        model(input_ids=torch.tensor([[2, *row, 1] for row in rows]), labels=labels).loss.backward()
        optimizer.step()
    return model


def write_graph(model: Any, path: Path) -> None:
    ids = torch.randint(5, model.config.vocab_size, (2, 16))
    mask = torch.ones_like(ids)
    mask[1, 10:] = 0
    inputs = {"input_ids": ids, "attention_mask": mask}
    torch.onnx.export(
        model,
        (),
        path,
        kwargs=inputs,
        input_names=list(inputs),
        output_names=["logits"],
        opset_version=18,
        dynamic_shapes={name: {0: "batch", 1: "seq"} for name in inputs},
        external_data=False,
        verbose=False,
    )
    # The exporter notes a stack trace, with local paths, on every node.
    proto = onnx.load(path)
    graph = proto.graph
    for part in [graph, *graph.node, *graph.value_info, *graph.initializer, *graph.input, *graph.output]:
        part.ClearField("metadata_props")
    onnx.save(proto, path)


def write_golden(model: Any, tokenizer: Any, path: Path) -> None:
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    with path.open("w", encoding="utf-8") as out, torch.no_grad():
        for text in GOLDEN_TEXTS:
            ids = tokenizer.encode(text).ids
            logits = model(input_ids=torch.tensor([ids])).logits[0].tolist()
            print(json.dumps({"text": text, "ids": ids, "logits": logits}, ensure_ascii=False), file=out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", help="a Hugging Face name or a folder; without it, train the tiny model")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    if args.model:
        tokenizer = transformers.AutoTokenizer.from_pretrained(args.model).backend_tokenizer
        model = transformers.AutoModelForSequenceClassification.from_pretrained(args.model, dtype=torch.float32)
    else:
        torch.set_num_threads(1)
        tokenizer = tiny_tokenizer()
        model = tiny_model(tokenizer)
        # Published files often carry these settings, which the Go code must switch off.
        tokenizer.enable_truncation(8)
        tokenizer.enable_padding(length=8)
        for name, graph in STUBS.items():
            stub = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 18]> stub {graph}')
            onnx.save(stub, args.folder / f"{name}.onnx")

    model.eval()
    model.config.save_pretrained(args.folder)
    tokenizer.save(str(args.folder / "tokenizer.json"), pretty=False)
    write_graph(model, args.folder / "model.onnx")
    write_golden(model, tokenizer, args.folder / "golden.jsonl")


if __name__ == "__main__":
    main()
