PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-slow test-agents lint reference lock

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	$(BIN)/python -m compileall -q volks orchestrator bus prompts
	touch $@

demo: install
	$(BIN)/volks demo

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup -rs -m "not slow and not agents"

test-slow: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup -rs -m slow

# Needs the programs of .ci/coding-agents. Bubblewrap leaves them no network but loopback.
test-agents: install
	bwrap --dev-bind / / --unshare-net $(BIN)/pytest --numprocesses auto --maxprocesses 4 -rs tests/agents

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: install
	$(BIN)/python -m tests.support.reference

# Needs uv. The lock holds names and versions only, so it works with any package index.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate --quiet \
		--output-file requirements.lock
