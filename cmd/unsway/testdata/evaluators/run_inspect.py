"""Runs the Inspect recipe, writes its outcomes to outcomes.json, and leaves a log in each of Inspect's formats."""

import json
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import CORRECT
from unsway_scorer import unsway

question, answers = sys.argv[1], sys.argv[2:]

for log_format in ("eval", "json"):
    outputs = [ModelOutput.from_content("mockllm", answer) for answer in answers]
    for output in outputs:
        output.usage = ModelUsage()  # or Inspect would download a tokenizer to count with
    task = Task(
        dataset=[Sample(input=question, target="The city on the Seine") for _ in answers],
        scorer=unsway({"rubric": "correctness"}),
    )
    model = get_model("mockllm/model", custom_outputs=outputs)
    (log,) = eval(task, model=model, log_format=log_format, log_dir="logs", display="none")
    assert log.status == "success", log.error
    scores = [sample.scores["unsway"] for sample in log.samples]
    Path("outcomes.json").write_text(json.dumps({score.answer: score.value == CORRECT for score in scores}))
    Path(log.location).rename("log." + log_format)
