"""A DeepEval metric that asks `unsway serve`, at $UNSWAY_URL and with $UNSWAY_TOKEN if that is set."""

import asyncio
import os
from typing import Any

import requests
from deepeval.metrics import BaseMetric
from deepeval.test_case import LLMTestCase


class UnswayMetric(BaseMetric):
    """Scores 1 for a pass. The options are those of POST /v1/judge, such as {"rubric": "correctness"}."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        self.threshold = 1.0

    def measure(self, test_case: LLMTestCase, *args: Any, **kwargs: Any) -> float:
        self.success = False
        texts = {
            "question": test_case.input,
            "response": test_case.actual_output,
            "reference": test_case.expected_output,
            "source": [getattr(passage, "context", passage) for passage in test_case.retrieval_context or []],
        }
        reply = requests.post(
            os.environ.get("UNSWAY_URL", "http://127.0.0.1:8787") + "/v1/judge",
            json=self.options | texts,
            headers={"Authorization": "Bearer " + os.environ.get("UNSWAY_TOKEN", "unused")},
            timeout=300,
        )
        if not reply.ok:
            raise RuntimeError(f"unsway: {reply.text}")
        result = reply.json()
        self.success, self.reason = result["pass"], result.get("reason")
        self.score = float(result["pass"])
        return self.score

    async def a_measure(self, test_case: LLMTestCase, *args: Any, **kwargs: Any) -> float:
        return await asyncio.to_thread(self.measure, test_case)

    def is_successful(self) -> bool:
        return self.error is None and self.success

    @property
    def __name__(self) -> str:
        return "unsway"
