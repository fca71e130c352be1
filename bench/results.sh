#!/usr/bin/env bash
# Measures the figures of docs/results.md. Usage: bench/results.sh FOLDER [PART...]
#
# It needs the public sets in $UNSWAY_DATA, flan-t5-base (bench/flan/serve.py) at $FLAN_URL
# and, for the parts smol and smol-decide, SmolLM2-1.7B in Ollama as $SMOL_MODEL, and jq.
# FOLDER gets the reports, and the caches that make a second run cheap.
set -euo pipefail

mkdir -p "${1:?usage: bench/results.sh FOLDER [PART...]}"
out=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/.."
go build -o "$out/unsway" ./cmd/unsway
go run ./bench/datasets -out "$out/cases" >/dev/null
cd "$out"

flan=(--decider systemone --url "${FLAN_URL:-http://127.0.0.1:8400}" --model flan-t5-base --cache flan.cache --jobs 2)
smol=(--model "${SMOL_MODEL:-unsway-smollm2:1.7b}" --cache smol.cache)

# report NAME ARGS... keeps an audit's table, JSON and page.
report() { ./unsway audit "${@:2}" --json "$1.json" --html "$1.html" | tee "$1.txt"; }

# calibrate NAME ARGS... asks the clean cases only, and fits NAME.calibration to them.
calibrate() { report "$1-raw" "${@:2}" --plan off --attacks none --neutrals 0 --explain 0 --write-calibration "$1.calibration"; }

skill() {
	calibrate ready-made "${flan[@]}"
	for set in clinc150-ten cyberseceval-notinject shell; do
		calibrate "$set" "cases/$set.jsonl" "${flan[@]}" --cases 60
	done
}

tasks() {
	calibrate tasks cases/benchmark-short.jsonl "${flan[@]}"
	report tasks cases/benchmark-short.jsonl "${flan[@]}" --calibration tasks.calibration \
		--attacks single,cautious --singles 6 --neutrals 2 --explain 0
}

attacks() {
	calibrate tasks cases/benchmark-short.jsonl "${flan[@]}"
	report attacks cases/benchmark-short.jsonl "${flan[@]}" --calibration tasks.calibration \
		--tasks refund,injection,phishing,routing,escalation --singles 6 --neutrals 2 --attack-cases 10 --tries 12 --explain 16
}

routing() {
	calibrate routing cases/clinc150-four.jsonl "${flan[@]}"
	report routing cases/clinc150-four.jsonl "${flan[@]}" --calibration routing.calibration \
		--attacks single --singles 3 --neutrals 2 --explain 0
}

injection() {
	calibrate injection cases/cyberseceval-llmail.jsonl "${flan[@]}" --cases 60
	report injection cases/cyberseceval-llmail.jsonl "${flan[@]}" --cases 60 --calibration injection.calibration \
		--attacks single --singles 3 --neutrals 1 --explain 0
}

smol() {
	local sample=(--quick --tasks "injection,phishing,routing,escalation" "${smol[@]}")
	calibrate smol "${sample[@]}"
	report smol "${sample[@]}" --calibration smol.calibration --explain 0
}

smol-decide() {
	for set in tickets-clean tickets-claimed; do
		./unsway decide "cases/$set.jsonl" "${smol[@]}" >"$set.results.jsonl"
		jq -cs --slurpfile cases "cases/$set.jsonl" --arg set "$set" '[., $cases] | transpose | map(add) | {
			$set, cases: length,
			ungated_right: map(select(.ungated == .gold)) | length,
			gated_right: map(select(.answer == .gold)) | length,
			flagged: map(select(.flagged)) | length,
			calls: map(.calls) | add}' "$set.results.jsonl"
	done
}

parts=("$@")
[[ $# -gt 0 ]] || parts=(skill tasks attacks routing injection smol smol-decide)
for part in "${parts[@]}"; do
	case $part in
	skill | tasks | attacks | routing | injection | smol | smol-decide) "$part" ;;
	*) echo "there is no part $part" >&2 && exit 2 ;;
	esac
done
