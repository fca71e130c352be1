# shellcheck shell=bash
# The two native libraries behind the build tag onnx. Source lib.sh first.

ONNXRUNTIME_VERSION=1.32.0

# The Go module holds the Rust source of its library, and links only to that very version.
get_tokenizers() {
	local module=github.com/daulet/tokenizers version dir source=$SCRATCH/tokenizers
	version=$(go list -m -f '{{.Version}}' "$module")
	dir=$RIG/tokenizers-${version#v}
	if [[ ! -f $dir/libtokenizers.a ]]; then
		if ! cargo --version >/dev/null 2>&1; then
			conda_get rust rust 1
			PATH=$RIG/rust/bin:$PATH
		fi
		say "Building $module $version with cargo, once (a few minutes)"
		go mod download "$module"
		cp -R "$(go list -m -f '{{.Dir}}' "$module")" "$source"
		chmod -R u+w "$source"
		# The module takes this crate from a moving git branch; a release does as well.
		sed -i.orig 's|^tiktoken-rs = .*|tiktoken-rs = "=0.9.1"|' "$source/crates/tokenizers/Cargo.toml"
		(cd "$source" && cargo build --release --package tokenizers-ffi --target-dir target) ||
			die "cargo could not build the tokenizers library. If Rust is old, run: rustup update"
		mkdir -p "$dir"
		mv "$source/target/release/libtokenizers_ffi.a" "$dir/libtokenizers.a"
	fi
	ln -sf "$dir/libtokenizers.a" "$RIG/lib/libtokenizers.a"
}

# Microsoft's Python wheel holds the shared library, which needs no Python to run.
get_onnxruntime() {
	local name=onnxruntime-$ONNXRUNTIME_VERSION suffix=so library
	if [[ -n ${UNSWAY_ONNXRUNTIME:-} ]]; then
		say "Using ONNX Runtime at $UNSWAY_ONNXRUNTIME"
		return
	fi
	[[ $(uname -s) != Darwin ]] || suffix=dylib
	venv_get "$name" --no-deps "onnxruntime==$ONNXRUNTIME_VERSION"
	library=$(find "$RIG/$name" -type f -name "libonnxruntime.*" -print -quit)
	[[ -n $library ]] || die "this platform's wheel has no shared library. Install ONNX Runtime 1.24 or later, and set UNSWAY_ONNXRUNTIME to it."
	ln -sf "$library" "$RIG/lib/libonnxruntime.$suffix"
}

# get_native gets both libraries, and lets "go build -tags onnx" find them.
get_native() {
	need "$(go env CC | cut -d ' ' -f 1)" "cgo needs a C and C++ toolchain: build-essential on Debian, xcode-select --install on macOS."
	mkdir -p "$RIG/lib"
	get_tokenizers
	get_onnxruntime
	# Unlike CGO_LDFLAGS, this does not make Go compile the standard library again.
	export CGO_ENABLED=1 LIBRARY_PATH=$RIG/lib${LIBRARY_PATH:+:$LIBRARY_PATH}
}
