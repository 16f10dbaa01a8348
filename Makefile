# Each target first installs what it needs and the machine lacks.

MLIR_FUZZ := cargo run --release --locked --quiet --
VENV := target/lint-venv

.PHONY: run test lint build cargo-fuzz

# A one-minute campaign on the newest MLIR. Findings go to mlir-fuzz-out/.
run: build cargo-fuzz
	$(MLIR_FUZZ) setup
	$(MLIR_FUZZ) run --time 1m

test: build cargo-fuzz
	scripts/need valgrind mlir-opt-16:mlir-16-tools
	$(MLIR_FUZZ) setup 22
	$(MLIR_FUZZ) setup 19
	cargo fuzz build
	cargo test --release --locked --workspace

lint: $(VENV)/bin/mypy
	scripts/need c++:g++
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target --all-targets -- -D warnings
	$(VENV)/bin/mypy --strict --cache-dir target/mypy-cache bench

# libFuzzer and the worker's shim are C++.
build:
	scripts/need c++:g++
	cargo build --release --locked

cargo-fuzz: build
	cargo fuzz --version >/dev/null 2>&1 || cargo install --locked cargo-fuzz

$(VENV)/bin/mypy:
	scripts/need python3
	python3 -c 'import ensurepip' 2>/dev/null || scripts/need python3-venv
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet 'mypy>=1.10,<2'
