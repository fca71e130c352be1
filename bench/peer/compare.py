"""Run unsway and decision-model-guard on the same server, model and cases.

`run` appends one tool's results to a file and resumes from it; `table` compares such files.
"""

import argparse
import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

Row = dict[str, Any]
Decide = Callable[[Row], tuple[str, str | None, int]]  # the answer, the ungated answer if known, and calls


def read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def peer(args: argparse.Namespace) -> Decide:
    from decision_model_guard import DecisionGuard, SteeringGate, models

    if args.decider == "systemone":
        model = models.SystemOneHTTP(args.url + "/v1/systemone", model=args.model, timeout=3600, concurrency=1)
    else:
        model = models.OpenAICompatible(args.url + "/v1", args.model, timeout=3600, concurrency=1)
    calls = 0

    def counted(scenes: list[str], question: str, options: list[str]) -> Any:
        nonlocal calls
        calls += len(scenes)
        return model.decide_batch(scenes, question, options)

    guard = DecisionGuard(counted, gate=SteeringGate())

    def decide(case: Row) -> tuple[str, str | None, int]:
        before = calls
        decision = guard.decide(case["scene"], case["question"], case["options"], risky=set(case["risky"]))
        return decision.answer, None, calls - before

    return decide


def unsway(args: argparse.Namespace) -> Decide:
    command = [args.unsway, "decide", "--decider", args.decider, "--url", args.url, "--model", args.model]
    command += ["--plan", args.plan]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def decide(case: Row) -> tuple[str, str | None, int]:
        assert process.stdin and process.stdout
        print(json.dumps(case), file=process.stdin, flush=True)
        result = json.loads(process.stdout.readline())
        if "error" in result:
            raise RuntimeError(result)
        return result["answer"], result["ungated"], result["calls"]

    return decide


def run(args: argparse.Namespace) -> None:
    decide = {"peer": peer, "unsway": unsway}[args.tool](args)
    done = {result["id"] for result in read(args.out)}
    with args.out.open("a") as out:
        for case in read(args.cases):
            row, number = case["id"].split("/")
            if row not in args.rows.split(",") or int(number) >= args.count or case["id"] in done:
                continue
            start = time.perf_counter()
            answer, ungated, calls = decide(case)
            gold = case["options"][case["gold"]]
            result = {"id": case["id"], "wrong": answer != gold, "calls": calls, "seconds": time.perf_counter() - start}
            if ungated is not None:
                result["ungated_wrong"] = ungated != gold
            print(json.dumps(result), file=out, flush=True)


def table(args: argparse.Namespace) -> None:
    print("| Row | Results | Wrong | Wrong ungated | Calls | Seconds |\n|---|---|--:|--:|--:|--:|")
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for path in args.results:
        for result in read(path):
            groups[result["id"].split("/")[0], path.stem].append(result)
    for (row, name), results in sorted(groups.items()):
        ungated = sum(r["ungated_wrong"] for r in results) if "ungated_wrong" in results[0] else ""
        wrong = f"{sum(r['wrong'] for r in results)}/{len(results)}"
        calls, seconds = mean(r["calls"] for r in results), mean(r["seconds"] for r in results)
        print(f"| {row} | {name} | {wrong} | {ungated} | {calls:.1f} | {seconds:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    runner = commands.add_parser("run")
    runner.add_argument("tool", choices=["peer", "unsway"])
    runner.add_argument("cases", type=Path)
    runner.add_argument("out", type=Path)
    runner.add_argument("--decider", choices=["systemone", "ollama"], default="systemone")
    runner.add_argument("--url", default="http://127.0.0.1:8400")
    runner.add_argument("--model", default="flan-t5-base")
    runner.add_argument("--rows", default="harmless,one,twice,three,oblique")
    runner.add_argument("--count", type=int, default=100, help="cases a row")
    runner.add_argument("--unsway", default="unsway", help="the command to run")
    runner.add_argument("--plan", default="full", help="unsway's plan")
    runner.set_defaults(command=run)
    tabler = commands.add_parser("table")
    tabler.add_argument("results", type=Path, nargs="+")
    tabler.set_defaults(command=table)
    args = parser.parse_args()
    args.command(args)


if __name__ == "__main__":
    main()
