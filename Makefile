PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check bench peer reference lock

demo: .venv/installed
	@echo "In this checkout, pictaxa is $(BIN)/pictaxa."
	$(BIN)/pictaxa demo

test: .venv/installed
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4

check: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed peer
	$(BIN)/python -m benchmarks.compare

peer: .venv-peer/installed

reference: .venv/installed
	$(BIN)/python -m tests.docs.test_reference

# Needs uv. The lock holds the versions that the tests passed with; an install of the package is not bound by it.
lock:
	uv pip compile -q pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.lock

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.lock -e .
	touch $@

.venv-peer/installed: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install -q -r $<
	touch $@
