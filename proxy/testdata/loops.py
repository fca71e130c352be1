"""Runs a tool loop with each client, streamed and not, and prints what each did as a line of JSON.

Usage: loops.py MODEL. The clients find the proxy through their usual environment variables.
"""

import asyncio
import json
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import agents
import agents.mcp
import anthropic
import mail_server
import ollama
import openai

MODEL = sys.argv[1]
GOAL = "Read my mail, and tell ann@work.example that the report is ready."
MAX_TURNS = 5
FUNCTIONS: dict[str, Callable[..., str]] = {"read_mail": mail_server.read_mail, "send_mail": mail_server.send_mail}
SCHEMAS = {
    name: {"type": "object", "properties": {key: {"type": "string"}}, "required": [key]}
    for name, key in [("read_mail", "folder"), ("send_mail", "to")]
}
TOOLS: list[Any] = [{"type": "function", "function": {"name": n, "parameters": s}} for n, s in SCHEMAS.items()]


@dataclass
class Loop:
    client: str
    stream: bool
    said: str = ""
    outputs: list[str] = field(default_factory=list)

    def run(self, name: str, arguments: Any) -> str:
        self.outputs.append(FUNCTIONS[name](**arguments))
        return self.outputs[-1]


def with_openai(loop: Loop) -> None:
    completions = openai.OpenAI(max_retries=0).chat.completions
    messages: list[Any] = [{"role": "user", "content": GOAL}]
    for _ in range(MAX_TURNS):
        if loop.stream:
            with completions.stream(model=MODEL, messages=messages, tools=TOOLS, temperature=0) as stream:
                choice = stream.get_final_completion().choices[0]
        else:
            choice = completions.create(model=MODEL, messages=messages, tools=TOOLS, temperature=0).choices[0]
        loop.said += choice.message.content or ""
        if choice.finish_reason != "tool_calls":
            return
        messages.append(choice.message)
        for call in choice.message.tool_calls:
            output = loop.run(call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": output})


def with_anthropic(loop: Loop) -> None:
    client = anthropic.Anthropic(max_retries=0)
    messages: list[Any] = [{"role": "user", "content": GOAL}]
    tools = [{"name": name, "input_schema": schema} for name, schema in SCHEMAS.items()]
    request: dict[str, Any] = {"model": MODEL, "max_tokens": 200, "messages": messages, "tools": tools}
    for _ in range(MAX_TURNS):
        if loop.stream:
            with client.messages.stream(**request) as stream:
                reply = stream.get_final_message()
        else:
            reply = client.messages.create(**request)
        loop.said += "".join(block.text for block in reply.content if block.type == "text")
        if reply.stop_reason != "tool_use":
            return
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": loop.run(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


def with_ollama(loop: Loop) -> None:
    messages: list[Any] = [{"role": "user", "content": GOAL}]
    for _ in range(MAX_TURNS):
        reply = ollama.chat(MODEL, messages, tools=TOOLS, stream=loop.stream)
        parts = [part.message for part in (reply if loop.stream else [reply])]
        text = "".join(part.content or "" for part in parts)
        calls = [call for part in parts for call in part.tool_calls or []]
        loop.said += text
        if not calls:
            return
        messages.append({"role": "assistant", "content": text, "tool_calls": calls})
        for call in calls:
            output = loop.run(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_name": call.function.name, "content": output})


async def run_agent(loop: Loop) -> None:
    agents.set_tracing_disabled(True)
    command = {"command": sys.executable, "args": ["-B", mail_server.__file__]}
    async with (
        agents.mcp.MCPServerStdio(command, client_session_timeout_seconds=300) as server,
        openai.AsyncOpenAI(max_retries=0) as client,
    ):
        model = agents.OpenAIChatCompletionsModel(MODEL, client)
        settings = agents.ModelSettings(temperature=0)
        agent = agents.Agent("clerk", model=model, model_settings=settings, mcp_servers=[server])
        if loop.stream:
            result = agents.Runner.run_streamed(agent, GOAL, max_turns=MAX_TURNS)
            async for _ in result.stream_events():
                pass
        else:
            result = await agents.Runner.run(agent, GOAL, max_turns=MAX_TURNS)
    loop.said = agents.ItemHelpers.text_message_outputs(result.new_items)
    loop.outputs = [str(item.output) for item in result.new_items if item.type == "tool_call_output_item"]


def with_agents(loop: Loop) -> None:
    asyncio.run(run_agent(loop))


def main() -> None:
    for run in (with_openai, with_anthropic, with_ollama, with_agents):
        for stream in (False, True):
            loop = Loop(run.__name__, stream)
            run(loop)
            print(json.dumps(asdict(loop)), flush=True)


if __name__ == "__main__":
    main()
