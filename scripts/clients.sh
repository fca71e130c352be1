# shellcheck shell=bash
# The API clients and agent framework that test the proxy. Source lib.sh first.

get_clients() { :; }
