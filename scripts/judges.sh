# shellcheck shell=bash
# The two models that results are stated for. Source lib.sh first.

# get_judge granite|smollm3 downloads a model's files, and sets WEIGHTS to their folder.
get_judge() {
	local repository commit size file
	case $1 in
	granite) repository=ibm-granite/granite-3.3-2b-instruct commit=707f574c62054322f6b5b04b6d075f0a8f05e0f0 size=5.1 ;;
	smollm3) repository=HuggingFaceTB/SmolLM3-3B commit=fcdab600285a1a9288ed2b08a38e2499bb9cca79 size=6.2 ;;
	*) die "there is no judge $1; choose granite or smollm3." ;;
	esac
	WEIGHTS=$RIG/hf/${repository#*/}
	[[ -f $WEIGHTS/model-00002-of-00002.safetensors ]] || say "Getting $repository from Hugging Face, once (Apache-2.0; $size GB)"
	for file in config.json tokenizer.json model-0000{1,2}-of-00002.safetensors; do
		download "${HF_ENDPOINT:-https://huggingface.co}/$repository/resolve/$commit/$file" "$WEIGHTS/$file"
	done
}

TORCH_PYTHON=$RIG/torch/bin/python

get_torch() { conda_get torch pytorch-cpu 2.13.0 '' python=3.11 safetensors tokenizers numpy; }

# serve_judge granite|smollm3 starts a judge on one core, and sets ADDRESS.
serve_judge() {
	get_torch
	get_judge "$1"
	# Without these settings glibc hands memory back after every layer, which is slow.
	serve "$1" "listening on" env MALLOC_MMAP_THRESHOLD_=1073741824 MALLOC_TRIM_THRESHOLD_=2000000000 MALLOC_ARENA_MAX=1 \
		"$TORCH_PYTHON" -B bench/judges/serve.py "$WEIGHTS" --answers "$RIG/$1-answers.db"
	say "Started $1 at $ADDRESS; it stops with this command"
}
