PYTHON ?= python3
PORT ?= 8000

VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

# Each is touched only once its install has finished, so an interrupted one is done again.
RUNTIME := $(VENV)/.runtime-installed
TOOLS := $(VENV)/.tools-installed

.PHONY: help run demo setup test test-slow format lint bench screenshots lock

help:
	@sed -n 's/^\([a-z-]*\):.*## /make \1|/p' Makefile | awk -F'|' '{printf "%-18s%s\n", $$1, $$2}'

run: $(RUNTIME) ## serve the dashboard and poll; PORT=8000
	$(BIN)/sigtrack up --port $(PORT)

demo: $(RUNTIME) ## the same on an invented project, offline
	$(BIN)/sigtrack demo --port $(PORT)

setup: $(TOOLS) ## install sigtrack and the test tools into .venv

test: $(TOOLS) ## run the everyday tests; ARGS go to pytest
	$(BIN)/pytest -n auto -m "not slow" $(ARGS)

test-slow: $(TOOLS) ## run the browser, server, real-data and long property tests; needs Chromium, Redis and PostgreSQL
	$(BIN)/pytest -n 2 -m slow $(ARGS)

format: $(TOOLS) ## format the code and the templates
	$(BIN)/ruff check --quiet --fix-only .
	$(BIN)/ruff format .
	$(BIN)/djangofmt templates

lint: $(TOOLS) ## check style, types, layers and migrations
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djangofmt --check templates
	@# mypy loads the settings, which must not touch the user's data folder.
	data=$$(mktemp -d) && trap 'rm -rf "$$data"' EXIT && \
	export SIGTRACK_DATA_DIR="$$data" DATABASE_URL= && \
	$(BIN)/mypy && $(BIN)/sigtrack makemigrations --check --dry-run
	$(BIN)/lint-imports

bench: $(TOOLS) ## run the benchmark; ARGS=--help lists its options
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: $(TOOLS) ## take the pictures in docs/ afresh
	$(BIN)/python -m tests.browser.screenshots

lock: | $(BIN)/uv ## pin what pyproject.toml asks for; ARGS=--upgrade takes newer versions
	$(COMPILE) $(ARGS) pyproject.toml -o requirements.txt
	$(COMPILE) $(ARGS) pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt

$(RUNTIME): requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing sigtrack into $(VENV) ..."
	@$(INSTALL) -r requirements.txt
	@$(INSTALL) --no-deps --editable .
	@touch $@

$(TOOLS): requirements-dev.txt $(RUNTIME)
	@echo "Installing the test tools ..."
	@$(INSTALL) -r requirements-dev.txt
	@touch $@

$(BIN)/uv: | $(BIN)/pip
	@$(INSTALL) uv

# pip arrives last in a new environment, so one without it is half made.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "sigtrack needs Python 3.11 or newer, but $(PYTHON) is" \
			"$$($(PYTHON) --version 2>&1 | grep '^Python' || echo missing)." \
			"Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; \
		exit 1; }
	$(PYTHON) -m venv $(VENV)
