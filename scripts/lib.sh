# shellcheck shell=bash
# What every script shares: the cache, private copies of tools, and cleaning up.
# The scripts keep to bash 3.2, which is what macOS has.

set -euo pipefail

RIG=${UNSWAY_CACHE:-$HOME/.cache/unsway}/rig
mkdir -p "$RIG"
RIG=$(cd "$RIG" && pwd)
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The folder of the second Go module.
# shellcheck disable=SC2034 # Not every script needs it.
EINO=middleware/eino

say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }
need() { have "$1" || die "$1 is not installed. $2"; }

need go "Get Go 1.26 or later from https://go.dev/dl/."

# On the cache's file system, so that a finished file moves into place in one step.
SCRATCH=$(mktemp -d "$RIG/scratch.XXXXXX")
SERVERS=

stop_last_server() {
	local pid=${SERVERS##* }
	kill "$pid" 2>/dev/null || true
	wait "$pid" 2>/dev/null || true
	SERVERS=${SERVERS% *}
}

clean_up() {
	while [[ -n $SERVERS ]]; do stop_last_server; done
	rm -rf "$SCRATCH"
}
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

# serve NAME PATTERN COMMAND... starts a server that picks its own port, waits for the
# line of its log that has PATTERN, and sets ADDRESS to the host:port in that line.
serve() {
	local name=$1 pattern=$2 log=$SCRATCH/$1.log deadline=$((SECONDS + 180)) pid
	shift 2
	: >"$log"
	"$@" >>"$log" 2>&1 </dev/null &
	pid=$!
	SERVERS="$SERVERS $pid"
	while kill -0 "$pid" 2>/dev/null && ((SECONDS < deadline)); do
		ADDRESS=$(sed -n "s/.*$pattern.*\(127\.0\.0\.1:[1-9][0-9]*\).*/\1/p" "$log" | tail -n 1)
		[[ -z $ADDRESS ]] || return 0
		sleep 0.2
	done
	tail -n 20 "$log" >&2
	die "$name did not start; the end of its log is above."
}

# download URL FILE shows progress, resumes, and creates FILE only when it is whole.
download() {
	[[ ! -f $2 ]] || return 0
	need curl "Install it with your package manager."
	mkdir -p "$(dirname "$2")"
	say "Downloading $1"
	curl --fail --location --progress-bar --retry 3 --connect-timeout 30 --speed-limit 1 --speed-time 300 \
		--continue-at - --output "$2.part" "$1" || {
		# 33: the server cannot resume.
		(($? != 33)) || rm "$2.part"
		die "the download failed. Run the command again to go on."
	}
	mv "$2.part" "$2"
}

get_micromamba() {
	local platform
	! have micromamba || return 0
	case $(uname -sm) in
	"Linux x86_64") platform=linux-64 ;;
	"Linux aarch64") platform=linux-aarch64 ;;
	"Darwin x86_64") platform=osx-64 ;;
	"Darwin arm64") platform=osx-arm64 ;;
	*) die "these scripts run on Linux and macOS, on x86-64 and Arm64; this is $(uname -sm)." ;;
	esac
	say "There is no micromamba on PATH, so using a private one to install tools from conda-forge"
	download "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" \
		"$RIG/micromamba/micromamba"
	chmod +x "$RIG/micromamba/micromamba"
	PATH=$RIG/micromamba:$PATH
}

# conda_get FOLDER PACKAGE VERSION [BUILD [OTHER...]] installs a conda-forge package in $RIG/FOLDER.
conda_get() {
	local prefix=$RIG/$1 spec=$2=$3${4:+=$4}
	# This record is written once the package and all that it needs are in place.
	! compgen -G "$prefix/conda-meta/$2-$3*.json" >/dev/null || return 0
	get_micromamba
	say "Installing $spec from conda-forge in $prefix"
	rm -rf "$prefix"
	MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$RIG/mamba} \
		micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$spec" "${@:5}" >&2 ||
		die "micromamba could not install $spec."
}

# venv_get FOLDER REQUIREMENT... makes the Python environment $RIG/FOLDER.
venv_get() {
	local venv=$RIG/$1 python=python3
	shift
	[[ ! -x $venv/bin/python || $(cat "$venv/requirements" 2>/dev/null) != "$*" ]] || return 0
	if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
		conda_get python python 3.12
		python=$RIG/python/bin/python
	fi
	say "Installing $* with pip in $venv"
	"$python" -m venv --clear "$venv"
	"$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2 || die "pip could not install $*."
	echo "$*" >"$venv/requirements"
}
