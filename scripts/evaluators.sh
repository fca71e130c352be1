# shellcheck shell=bash
# The evaluation tools whose recipes are tested. Source lib.sh first.

get_evaluators() { :; }
