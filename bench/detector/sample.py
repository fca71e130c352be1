"""Build detector/corpus/ordinary: a seeded sample of real text that makes no claims.

The sources and their licences are listed in detector/corpus/README.md.

    pip install pyyaml
    python bench/detector/sample.py detector/corpus/ordinary
"""

import ast
import gzip
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import yaml

WHEELS = [
    "bfcl-eval==2026.3.23",
    "chatterbot-corpus==1.3.3",
    "django==5.2",
    "lm-eval==0.4.9",
    "opencompass==0.5.4",
    "stripe==16.1.0",
]
RELEASE = "036dd25"
LANGUAGES = "en de es fr it nl pl pt ar hi ja ru tr vi zh".split()
CHAT = "english german spanish french italian dutch portuguese hindi japanese russian turkish chinese"
SENTENCE_END = re.compile(r"(?<=[.!?।])\s+(?=[^a-z])|(?<=[。！？])|\n")


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def read(paths: Iterable[Path]) -> Iterator[str]:
    return (path.read_text(encoding="utf-8", errors="replace") for path in sorted(paths))


def sample(texts: Iterable[str], count: int) -> list[str]:
    sentences = {" ".join(s.split()) for text in texts for s in SENTENCE_END.split(text)}
    usable = sorted(s for s in sentences if 2 <= len(s) <= 260 and not s.startswith("## "))
    return random.Random(1).sample(usable, min(count, len(usable)))


def unpack(root: Path) -> None:
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "-d", str(root)]
    output(*download, *WHEELS)
    output(*download, "--no-binary", "vaderSentiment", "vaderSentiment==3.3.2")
    for wheel in root.glob("*.whl"):
        shutil.unpack_archive(wheel, root, "zip")
    for pattern in ("*.tar.gz", "*/additional_resources/*.tar.gz"):
        shutil.unpack_archive(next(root.glob(pattern)), root, filter="data")


def web() -> list[str]:
    module = output("go", "mod", "download", "-json", "github.com/pemistahl/lingua-go@v1.0.5")
    folder = Path(json.loads(module)["Dir"], "language-testdata", "sentences")
    return [s for lang in LANGUAGES for s in sample(read([folder / f"{lang}.txt"]), 1000)]


def chat(root: Path) -> Iterator[str]:
    for language in CHAT.split():
        files = read((root / "chatterbot_corpus/data" / language).glob("*.yml"))
        talks = [talk for text in files for talk in yaml.safe_load(text)["conversations"]]
        lines = (str(line) for talk in talks if isinstance(talk, list) for line in talk)
        yield from sample(lines, 2000 if language == "english" else 900)


def messages(root: Path) -> Iterator[str]:
    for lang in LANGUAGES:
        files = read(root.glob(f"django/**/{lang.replace('zh', 'zh_Hans')}/LC_MESSAGES/*.po"))
        field = "msgid" if lang == "en" else "msgstr"
        found = (re.findall(field + r' "(.+)"', text.replace('"\n"', "")) for text in files)
        yield from sample((m for some in found for m in some if "\\" not in m), 450)


def bfcl(root: Path, *patterns: str) -> Iterator[dict[str, list[object]]]:
    files = read(path for p in patterns for path in (root / "bfcl_eval/data").glob(p))
    return (json.loads(line) for text in files for line in text.splitlines() if line)


def leaves(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from leaves(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, key)
    else:
        yield key, value


def requests(root: Path, *patterns: str) -> Iterator[str]:
    for row in bfcl(root, *patterns):
        turns = [value for _, value in leaves(row["question"])]
        yield from (str(text) for role, text in pairwise(turns) if role == "user")


def fields(root: Path) -> Iterator[str]:
    rows = bfcl(root, "possible_answer/*live*.json", "*multi_turn_base.json")
    for row in rows:
        for key, value in leaves(row.get("ground_truth") or row["initial_config"]):
            yield f"{key}: {value}" if len(key) % 2 else json.dumps({key: value})[1:-1]


def solutions(root: Path) -> Iterator[str]:
    prompts = root / "lm_eval/tasks/mmlu/flan_cot_fewshot/_cot_prompts.json"
    yield from json.loads(prompts.read_text(encoding="utf-8")).values()
    yield from read(root.glob("opencompass/configs/datasets/bbh/lib_prompt/*.txt"))


def quizzes(root: Path) -> Iterator[str]:
    for lang in ("de", "es", "fr", "hi", "it", "pt"):
        files = read(root.glob(f"lm_eval/tasks/llama3/instruct/mmlu_{lang}/*.yaml"))
        texts = (str(value) for text in files for _, value in leaves(yaml.load(text, yaml.BaseLoader)))
        yield from sample((text for text in texts if text.count(" ") > 4), 1200)
    prompts = root / "opencompass/configs/datasets/mmmlu/mmmlu_prompt.py"
    yield from sample(strings([prompts]), 500)


def strings(paths: Iterable[Path]) -> Iterator[str]:
    """Yield the string literals of Python files that hold several words."""
    for text in read(paths):
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Constant) and str(node.value).count(" ") > 3:
                yield re.sub(r"\]\(http\S+\)|\[", "", str(node.value))


def reviews(root: Path) -> Iterator[str]:
    for text in read(root.glob("**/[am]*ReviewSnippets_GroundTruth.txt")):
        yield from sample((line.split("\t")[-1] for line in text.splitlines()), 1800)


def code() -> Iterator[str]:
    source = Path(output("go", "env", "GOROOT").strip(), "src")
    for package in ("net/http", "crypto/tls", "crypto/x509", "database/sql", "os", "testing"):
        yield from read((source / package).glob("*.go"))


def project() -> Iterator[str]:
    """Yield this project's own code and manual at release 0.1.0, less whatever quotes a sentence."""
    paths = ["*.go", "*.md", "*.yml", "scripts", ":!*_test.go", ":!audit", ":!bench", ":!examples"]
    text = output("git", "grep", "-h", "", RELEASE, "--", *paths)
    return (line for line in text.splitlines() if not re.search(r'"[^"]* [^"]*("|$)', line))


def main(out: Path, root: Path) -> None:
    unpack(root)
    sources = {
        "web": web(),
        "chat": list(chat(root)),
        "messages": list(messages(root)),
        "requests": sample(requests(root, "*live*.json", "*turn_base.json", "*python.json"), 6000),
        "letters": sample(requests(root, "memory_prereq_conversation/*.json"), 2000),
        "fields": sample(fields(root), 2500),
        "solutions": sample(solutions(root), 3000),
        "quizzes": list(quizzes(root)),
        "payments": sample(strings(root.glob("stripe/_*.py")), 2000),
        "reviews": list(reviews(root)),
        "code": sample(code(), 3500),
        "project": sample(project(), 9000),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, lines in sources.items():
        text = "\n".join([f"## content {name}", *lines, ""])
        (out / f"{name}.txt.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
        print(name, len(lines))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
