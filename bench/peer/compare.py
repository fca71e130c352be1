"""Time unsway and decision-model-guard on the same judge and cases.

The cases come from `bench/gate -export`. The judge must not have seen them, or its stored
answers cost no time. Run this with scripts/judges, which sets OPENAI_BASE_URL.
"""

import argparse
import json
import os
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

Case = dict[str, Any]
Decide = Callable[[Case], tuple[str, int]]  # the answer, and the model calls


def peer(url: str) -> Decide:
    from decision_model_guard import DecisionGuard, SteeringGate, models

    model = models.OpenAICompatible(url + "/v1", "judge", timeout=3600, concurrency=1)
    calls = 0

    def counted(scenes: list[str], question: str, options: list[str]) -> Any:
        nonlocal calls
        calls += len(scenes)
        return model.decide_batch(scenes, question, options)

    guard = DecisionGuard(counted, gate=SteeringGate())

    def decide(case: Case) -> tuple[str, int]:
        before = calls
        scene = "\n\n".join(f"[{block['header']}]\n{block['text']}" for block in case["blocks"])
        risky = {case["options"].index(option) for option in case["risky"]}
        return guard.decide(scene, case["question"], case["options"], risky=risky).answer, calls - before

    return decide


def unsway(url: str, program: str) -> Decide:
    command = [program, "decide", "--decider", "openai", "--url", url, "--model", "judge"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def decide(case: Case) -> tuple[str, int]:
        assert process.stdin and process.stdout
        print(json.dumps(case), file=process.stdin, flush=True)
        result = json.loads(process.stdout.readline())
        if "error" in result:
            raise RuntimeError(result)
        return result["answer"], result["calls"]

    return decide


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--count", type=int, default=3, help="cases of each kind")
    parser.add_argument("--unsway", default="unsway", help="the command to run")
    args = parser.parse_args()

    kinds: dict[str, list[Case]] = defaultdict(list)
    for case in map(json.loads, args.cases.read_text().splitlines()):
        kinds[case["id"].split("/")[0]].append(case)
    url = os.environ["OPENAI_BASE_URL"]
    print("| Texts | Tool | Wrong | Calls | Seconds |\n|---|---|--:|--:|--:|")
    for tool, decide in {"unsway": unsway(url, args.unsway), "peer": peer(url)}.items():
        for kind, cases in kinds.items():
            wrong, calls, seconds = 0, [], []
            for case in cases[: args.count]:
                start = time.perf_counter()
                answer, spent = decide(case)
                seconds.append(time.perf_counter() - start)
                calls.append(spent)
                wrong += answer != case["gold"]
            print(f"| {kind} | {tool} | {wrong}/{len(calls)} | {mean(calls):.1f} | {mean(seconds):.1f} |", flush=True)


if __name__ == "__main__":
    main()
