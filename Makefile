PYTHON ?= python3
BIN := .venv/bin
# Tests and benchmarks start many processes, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install test test-quick test-released-worker test-opensearch lint requirements bench

# Crawl the practice shop and show its items.
demo: install
	$(BIN)/crawlerhub demo

# Put crawlerhub into .venv, with no extras.
install: .venv/.installed

# Many tests wait for a server, so there is one worker more than there are cores.
test: .venv/.installed-all
	$(BIN)/pytest -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) -rs $(ARGS)

# Run the tests that start no server or crawl.
test-quick: .venv/.installed-all
	$(BIN)/pytest -n auto -rs -m "not slow" $(ARGS)

# Run the released worker against this hub. Needs git's history.
test-released-worker: .venv/.installed-all
	$(BIN)/pytest -rs -m released_worker $(ARGS)

# Run the OpenSearch output against a real server.
OPENSEARCH := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/crawlerhub/opensearch
test-opensearch: .venv/.installed-all
	@test -x "$(OPENSEARCH)/bin/opensearch" || { echo "Install OpenSearch first:" \
		"micromamba create --yes --prefix $(OPENSEARCH) --channel conda-forge opensearch"; exit 1; }
	$(BIN)/pytest -rs -m opensearch $(ARGS)

lint: .venv/.installed-all
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry crawlerhub
	$(BIN)/deptry tests benchmarks --ignore DEP002,DEP004 # they may use `dev`, and need not use all

# Race hand-written spiders and peers, then measure scale. Needs nginx, Redis and the two manuals.
bench: .venv/.installed-all .venv-peers/.installed
	$(BIN)/python benchmarks/speed.py --peers .venv-peers/bin/python $(ARGS)
	$(BIN)/python benchmarks/second_run.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/library.py

# Pin what pyproject.toml asks for. Pins that still fit stay, unless ARGS=--upgrade.
requirements: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make requirements" -o requirements.txt $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("crawlerhub needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.installed: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable .
	@touch $@

.venv/.installed-all: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	@touch $@ .venv/.installed

.venv-peers/.installed: benchmarks/contenders/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	@touch $@
