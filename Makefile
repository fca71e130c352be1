# Tools, libraries and models go to ${UNSWAY_CACHE:-~/.cache/unsway}/rig. See CONTRIBUTING.md.

.PHONY: build build-onnx native demo test lint check-release

# The command, as ./unsway.
build:
	CGO_ENABLED=0 go build -o unsway ./cmd/unsway

# The same, able to run ONNX models.
build-onnx:
	@scripts/native go build -tags onnx -o unsway ./cmd/unsway

# ONNX Runtime and the tokenizers library.
native:
	@scripts/native

# The agent example on a real model. MODEL=name picks another Ollama model.
demo:
	@scripts/demo

# Every test, against real servers. PKG=./gate/... narrows it.
test:
	@scripts/test $(PKG)

lint:
	@scripts/lint

# Installs and runs the last commit as a user would, and leaves archives in dist/.
check-release:
	@scripts/check-release
