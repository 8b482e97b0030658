PYTHON ?= python3
VENV ?= .venv
EDITABLE ?= --editable
BIN := $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check $(PIP_ARGS)

.PHONY: train test check format bench

# Arguments go in ARGS: make train ARGS="chase --seed 1"
train: $(VENV)/installed
	$(BIN)/python train.py --eval $(ARGS)

test: $(VENV)/installed-dev $(if $(NORSE),$(VENV)/installed-norse)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

check: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/installed-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

bench: $(VENV)/installed .venvs/brian2 .venvs/poseres
	$(BIN)/python -m benchmarks.speed --brian2 .venvs/brian2/bin/python --poseres .venvs/poseres/bin/python $(ARGS)

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) $(EDITABLE) .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(INSTALL) $(EDITABLE) ".[dev]"
	touch $@

# Two tests' judges, with `make test NORSE=1`. Of their requirements, only PyTorch is needed.
# Norse needs `torch.jit.script`, which the latest PyTorch lacks.
$(VENV)/installed-norse: $(VENV)/installed-dev
	$(INSTALL) torch==2.13.0 nirtorch tqdm
	$(INSTALL) --no-deps norse==1.1.0 neurobench==2.3.0 snntorch==1.0.0
	touch $@

.venvs/brian2:
	$(PYTHON) -m venv $@ && $@/bin/pip install --quiet brian2 setuptools || (rm -rf $@; false)

.venvs/poseres:
	$(PYTHON) -m venv $@ && $@/bin/pip install --quiet poseres==2.5.0 || (rm -rf $@; false)
