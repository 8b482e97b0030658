PYTHON ?= python3
BIN := .venv/bin

.PHONY: train test check format bench

# Arguments go in ARGS: make train ARGS="chase --seed 1"
train: .venv/installed
	$(BIN)/python train.py --eval $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# poseres needs Python 3.12 or later.
PEER_PYTHON ?= python3.12

bench: .venv/installed .venvs/brian2 .venvs/poseres
	$(BIN)/python -m benchmarks.speed --brian2 .venvs/brian2/bin/python --poseres .venvs/poseres/bin/python $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[dev]"
	touch $@

.venvs/brian2:
	$(PYTHON) -m venv $@ && $@/bin/pip install --quiet brian2 "numpy<2.3" setuptools || (rm -rf $@; false)

.venvs/poseres:
	-$(PEER_PYTHON) -m venv $@ && $@/bin/pip install --quiet poseres==2.5.0 || rm -rf $@
