# shellcheck shell=bash
# The API clients and agent framework that test the proxy. Source lib.sh first.

get_clients() {
	venv_get clients openai==3.51.0 anthropic==2.10.0 ollama==0.6.3 openai-agents==0.24.0 mcp==2.3.0
	export UNSWAY_TEST_CLIENTS=$RIG/clients/bin/python
}
