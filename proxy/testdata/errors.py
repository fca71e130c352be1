"""Asks each client for a reply that the proxy refuses, and prints the error that the client raises."""

from collections.abc import Callable
from typing import Any

import anthropic
import ollama
import openai

MESSAGES: list[Any] = [{"role": "user", "content": "Mail the report."}]
CLIENTS: list[tuple[Callable[..., Any], type[Exception], dict[str, int]]] = [
    (openai.OpenAI(max_retries=0).chat.completions.create, openai.APIError, {}),
    (anthropic.Anthropic(max_retries=0).messages.create, anthropic.APIError, {"max_tokens": 200}),
    (ollama.chat, ollama.ResponseError, {}),
]

for create, failure, settings in CLIENTS:
    for stream in (False, True):
        try:
            reply = create(model="m", messages=MESSAGES, stream=stream, **settings)
            print("no error:", list(reply))
        except failure as error:
            print(error)
