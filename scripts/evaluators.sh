# shellcheck shell=bash
# The evaluation tools whose recipes are tested. Source lib.sh first.

get_promptfoo() {
	local prefix=$RIG/promptfoo version=0.126.0 binding
	conda_get node nodejs 22.22.3
	[[ $(cat "$prefix/version" 2>/dev/null) != "$version" ]] || return 0
	# Of the optional packages, which are mostly for hosted models, it needs only its database's.
	case $(uname -sm) in
	"Linux x86_64") binding=linux-x64-gnu ;;
	"Linux aarch64") binding=linux-arm64-gnu ;;
	"Darwin x86_64") binding=darwin-x64 ;;
	*) binding=darwin-arm64 ;;
	esac
	say "Installing promptfoo@$version with npm in $prefix"
	rm -rf "$prefix"
	PATH=$RIG/node/bin:$PATH npm install --prefix "$prefix" --omit=optional --ignore-scripts --no-audit --no-fund \
		--no-update-notifier --loglevel=error "promptfoo@$version" libsql@0.5.29 "@libsql/$binding@0.5.29" >&2 ||
		die "npm could not install promptfoo@$version."
	echo "$version" >"$prefix/version"
}

get_evaluators() {
	venv_get deepeval deepeval==4.3.1
	venv_get inspect inspect-ai==0.3.285 agent-client-protocol==0.12.1 # 1.2 lacks a module that Inspect imports
	get_promptfoo
	export UNSWAY_TEST_DEEPEVAL=$RIG/deepeval/bin/python UNSWAY_TEST_INSPECT=$RIG/inspect/bin/python
	export UNSWAY_TEST_NODE=$RIG/node/bin/node UNSWAY_TEST_PROMPTFOO=$RIG/promptfoo/node_modules/.bin/promptfoo
}
