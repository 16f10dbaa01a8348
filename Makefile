# Each target first installs what it needs and the machine lacks.

MLIR_FUZZ := cargo run --release --locked --quiet --
SETUP := $(or $(CARGO_TARGET_DIR),target)/release/mlir-fuzz setup
VENV := target/lint-venv

.PHONY: run test test-mlirs test-programs lint build cargo-fuzz

# A one-minute campaign on the newest MLIR. Findings go to mlir-fuzz-out/.
run: build cargo-fuzz
	$(MLIR_FUZZ) setup
	$(MLIR_FUZZ) run --time 1m

test: test-mlirs test-programs
	cargo test --release --locked --workspace

# Mostly downloads, so `make -j2` overlaps it with the builds.
test-mlirs: build
	scripts/need valgrind mlir-opt-16:mlir-16-tools
	$(SETUP) 22
	$(SETUP) 19

test-programs: build cargo-fuzz
	cargo fuzz build
	cargo test --release --locked --workspace --no-run

lint: $(VENV)/bin/mypy
	scripts/need c++:g++
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --release --locked --workspace --all-targets -- -D warnings
	cargo clippy --release --locked --manifest-path fuzz/Cargo.toml --target-dir target --all-targets -- -D warnings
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
