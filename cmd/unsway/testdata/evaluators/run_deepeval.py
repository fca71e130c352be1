"""Runs the DeepEval recipe, writes its outcomes to outcomes.json, and saves the cases as DeepEval does."""

import json
import sys
from pathlib import Path

from deepeval import evaluate
from deepeval.dataset import ConversationalGolden, EvaluationDataset, Golden
from deepeval.evaluate import ErrorConfig
from deepeval.test_case import LLMTestCase, Turn
from unsway_metric import UnswayMetric

question, answers = sys.argv[1], sys.argv[2:]
texts = {"input": question, "expected_output": "The city on the Seine", "retrieval_context": ["One.", "Two."]}
cases = [LLMTestCase(actual_output=answer, **texts) for answer in answers]

# The second metric is refused by the service.
metrics = [UnswayMetric({"rubric": "correctness"}), UnswayMetric({"rubrik": "correctness"})]
results = evaluate(cases, metrics, error_config=ErrorConfig(ignore_errors=True)).test_results
outcomes = {}
for result in results:
    judged, refused = result.metrics_data
    assert not refused.success and "rubrik" in refused.error, refused
    outcomes[result.actual_output] = judged.success
Path("outcomes.json").write_text(json.dumps(outcomes))

single = EvaluationDataset(goldens=[Golden(actual_output=answer, **texts) for answer in answers])
chats = EvaluationDataset(
    goldens=[
        ConversationalGolden(
            scenario="A quiz", turns=[Turn(role="user", content=question), Turn(role="assistant", content=answer)]
        )
        for answer in answers
    ]
)
for kind in ("json", "jsonl", "csv"):
    single.save_as(kind, ".", "single")
    chats.save_as(kind, ".", "chats")
