# shellcheck shell=bash
# A private Ollama, and the SmolLM2 models. Source lib.sh first.

# This version can still convert and quantise safetensors on any machine.
OLLAMA_VERSION=0.24.0
OLLAMA=$RIG/ollama-$OLLAMA_VERSION/bin/ollama

get_ollama() { conda_get "ollama-$OLLAMA_VERSION" ollama "$OLLAMA_VERSION" 'cpu*'; }

# serve_ollama STORE starts a private Ollama with its models in STORE, and sets ADDRESS.
serve_ollama() {
	get_ollama
	mkdir -p "$1" "$RIG/ollama-home"
	# Pruning would delete what another run is writing to the same store.
	serve ollama "Listening on" env HOME="$RIG/ollama-home" OLLAMA_HOST=127.0.0.1:0 OLLAMA_MODELS="$1" \
		OLLAMA_NO_CLOUD=1 OLLAMA_NOPRUNE=1 "$OLLAMA" serve
}

# start_ollama starts a private Ollama, and points clients at it.
start_ollama() {
	export OLLAMA_MODELS=$RIG/models
	serve_ollama "$OLLAMA_MODELS"
	export OLLAMA_HOST=$ADDRESS
	say "Started a private Ollama at $OLLAMA_HOST; it stops with this command"
}

# gguf_of MODEL prints the path of a model's weights on the server's disk.
gguf_of() { "$OLLAMA" show --modelfile "$1" | sed -n 's/^FROM //p'; }

# get_smollm2 135m|1.7b [CLIENT] makes sure that the Ollama at OLLAMA_HOST has that model,
# and sets MODEL to its name.
get_smollm2() {
	local name commit quantisation cost file
	MODEL=unsway-smollm2:$1
	! "${2:-$OLLAMA}" show "$MODEL" >/dev/null 2>&1 || return 0
	case $1 in
	135m)
		name=SmolLM2-135M-Instruct commit=12fd25f77366fa6b3b4b768ec3050bf629380bac quantisation=q8_0
		cost="270 MB"
		;;
	1.7b)
		name=SmolLM2-1.7B-Instruct commit=31b70e2e869a7173562077fd711b654946d38674 quantisation=q4_K_M
		cost="3.4 GB; converting it takes a few minutes and 9 GB more of disk meanwhile"
		;;
	esac
	get_ollama
	say "Getting HuggingFaceTB/$name from Hugging Face, once (Apache-2.0; $cost)"
	for file in config.json generation_config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors; do
		download "${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/$name/resolve/$commit/$file" "$RIG/hf/$name/$file"
	done
	import_model "$RIG/hf/$name" "$quantisation"
	say "$MODEL is ready. $RIG/hf/$name is no longer needed"
}

# import_model FOLDER QUANTISATION creates MODEL on the Ollama at OLLAMA_HOST. Newer servers
# cannot all convert safetensors, but all take GGUF, so a throwaway one converts first.
import_model() {
	local gguf
	say "Converting $1 to GGUF ($2)"
	serve_ollama "$SCRATCH/store"
	create_from "$1" "$ADDRESS" --quantize "$2"
	gguf=$(OLLAMA_HOST=$ADDRESS gguf_of "$MODEL")
	mv "$gguf" "$SCRATCH/model.gguf"
	stop_last_server
	rm -rf "$SCRATCH/store"
	say "Adding $MODEL to Ollama"
	create_from "$SCRATCH/model.gguf" "${OLLAMA_HOST:-}"
	rm "$SCRATCH/model.gguf"
}

# create_from WEIGHTS HOST [FLAG...] creates MODEL with SmolLM2's chat template.
create_from() {
	cat >"$SCRATCH/Modelfile" <<-END
		FROM "$1"
		TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
		{{ .Content }}<|im_end|>
		{{ end }}<|im_start|>assistant
		"""
		PARAMETER stop <|im_end|>
		PARAMETER use_mmap true
	END
	local host=$2 progress=$SCRATCH/create.log
	shift 2
	# Ollama redraws its progress many times a second, even into a log.
	[[ ! -t 2 ]] || progress=/dev/stderr
	OLLAMA_HOST=$host "$OLLAMA" create "$MODEL" --file "$SCRATCH/Modelfile" "$@" >>"$progress" 2>&1 && return
	[[ -t 2 ]] || tail -n 2 "$progress" >&2
	die "Ollama could not create $MODEL."
}
