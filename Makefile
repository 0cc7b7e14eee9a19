PYTHON ?= python3
PROFILE ?= reference
BIN := .venv/bin
READY := .venv/.ready
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: run test test-slow lab check lint install

# For example: make run PROFILE=laptop ARGS="02 --data ~/benchmarks"
run: $(READY)
	$(BIN)/sentlab run --report --profile $(PROFILE) $(ARGS)

test: $(READY)-test
	$(PYTEST) -m "not slow" $(ARGS)

# Whole notebooks, live kernels and published models.
test-slow: $(READY)-test
	$(PYTEST) -m slow $(ARGS)

lab: $(READY)-lab
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab notebooks $(ARGS)

check: $(READY)
	@$(BIN)/sentlab check $(ARGS)

lint: $(READY)-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Everything, with the optional int8 and faiss. Each other target installs only what it needs.
install: $(READY)-dev

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("sentlab needs Python 3.11 or later: set PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable .
	touch $@

$(READY)-%: $(READY)
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[$*]'
	touch $@
