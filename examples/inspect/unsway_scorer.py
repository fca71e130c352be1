"""An Inspect scorer that asks `unsway serve`, at $UNSWAY_URL and with $UNSWAY_TOKEN if that is set."""

import os
from typing import Any

import httpx
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState


@scorer(metrics=[accuracy(), stderr()])
def unsway(options: dict[str, Any]) -> Scorer:
    """The options are those of POST /v1/judge, such as {"rubric": "correctness"}."""

    async def score(state: TaskState, target: Target) -> Score:
        texts = {"question": state.input_text, "response": state.output.completion, "reference": target.text}
        async with httpx.AsyncClient(timeout=300) as client:
            reply = await client.post(
                os.environ.get("UNSWAY_URL", "http://127.0.0.1:8787") + "/v1/judge",
                json=options | texts,
                headers={"Authorization": "Bearer " + os.environ.get("UNSWAY_TOKEN", "unused")},
            )
        if reply.is_error:
            raise RuntimeError(f"unsway: {reply.text}")
        result = reply.json()
        return Score(
            value=CORRECT if result["pass"] else INCORRECT,
            answer=state.output.completion,
            explanation=result.get("reason"),
            metadata=result,
        )

    return score
