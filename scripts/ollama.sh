# shellcheck shell=bash
# A private Ollama, and the models that go into it. Source lib.sh first.

# This version can still convert and quantise safetensors on any machine.
OLLAMA_VERSION=0.24.0
OLLAMA=$RIG/ollama-$OLLAMA_VERSION/bin/ollama

get_ollama() { conda_get "ollama-$OLLAMA_VERSION" ollama "$OLLAMA_VERSION" 'cpu*'; }

# start_ollama starts a private Ollama, and points clients at it.
start_ollama() {
	get_ollama
	export OLLAMA_MODELS=$RIG/models
	mkdir -p "$OLLAMA_MODELS" "$RIG/ollama-home"
	# Pruning would delete what another run is writing to the same store.
	serve ollama "Listening on" env HOME="$RIG/ollama-home" OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1 OLLAMA_NOPRUNE=1 "$OLLAMA" serve
	export OLLAMA_HOST=$ADDRESS
	say "Started a private Ollama at $OLLAMA_HOST; it stops with this command"
}

# gguf_of MODEL prints the path of a model's weights on the server's disk.
gguf_of() { "$OLLAMA" show --modelfile "$1" | sed -n 's/^FROM //p'; }

get_llama_cpp() { conda_get llama.cpp llama.cpp 9222 'cpu*'; }

CHATML='{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
'

# get_test_model puts SmolLM2-135M in the private Ollama, and sets MODEL to its name.
# It is quick enough for tests, and too weak for results.
get_test_model() {
	local name=SmolLM2-135M-Instruct commit=12fd25f77366fa6b3b4b768ec3050bf629380bac file
	MODEL=unsway-smollm2:135m
	! "$OLLAMA" show "$MODEL" >/dev/null 2>&1 || return 0
	say "Getting HuggingFaceTB/$name from Hugging Face, once (Apache-2.0; 270 MB)"
	for file in config.json generation_config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors; do
		download "${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/$name/resolve/$commit/$file" "$RIG/hf/$name/$file"
	done
	create_model "$OLLAMA" "$RIG/hf/$name" "$CHATML" '<|im_end|>' --quantize q8_0
}

# import_judge granite|smollm3 CLIENT makes sure that the Ollama at OLLAMA_HOST has that
# model, and sets MODEL to its name. Source judges.sh first.
import_judge() {
	MODEL=unsway-$1
	! "$2" show "$MODEL" >/dev/null 2>&1 || return 0
	get_judge "$1"
	get_llama_cpp
	venv_get gguf gguf==0.19.0
	say "Converting $WEIGHTS to GGUF, once (a few minutes, and 10 GB of disk meanwhile)"
	"$RIG/gguf/bin/python" bench/judges/to_gguf.py "$WEIGHTS" "$SCRATCH/bf16.gguf"
	"$RIG/llama.cpp/bin/llama-quantize" "$SCRATCH/bf16.gguf" "$SCRATCH/model.gguf" Q4_0 >"$SCRATCH/quantize.log" 2>&1 ||
		die "llama-quantize failed: $(tail -n 2 "$SCRATCH/quantize.log")"
	rm "$SCRATCH/bf16.gguf"
	if [[ $1 == granite ]]; then
		create_model "$2" "$SCRATCH/model.gguf" '{{- range .Messages }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}<|end_of_text|>
{{ end }}<|start_of_role|>assistant<|end_of_role|>' '<|end_of_text|>'
	else
		# An empty thought turns thinking off.
		create_model "$2" "$SCRATCH/model.gguf" "$CHATML"$'<think>\n\n</think>\n' '<|im_end|>'
	fi
	rm "$SCRATCH/model.gguf"
}

# create_model CLIENT WEIGHTS TEMPLATE STOP [FLAG...] creates MODEL on the Ollama at OLLAMA_HOST.
create_model() {
	local progress=$SCRATCH/create.log
	printf 'FROM "%s"\nTEMPLATE """%s"""\nPARAMETER stop %s\nPARAMETER use_mmap true\n' "$2" "$3" "$4" >"$SCRATCH/Modelfile"
	# Ollama redraws its progress many times a second, even into a log.
	[[ ! -t 2 ]] || progress=/dev/stderr
	say "Adding $MODEL to Ollama"
	"$1" create "$MODEL" --file "$SCRATCH/Modelfile" "${@:5}" >>"$progress" 2>&1 && return
	[[ -t 2 ]] || tail -n 2 "$progress" >&2
	die "Ollama could not create $MODEL."
}
