PYTHON ?= python3
BIN := .venv/bin
GPU := $(shell nvidia-smi -L >/dev/null 2>&1 && echo yes)
COMMA := ,

.PHONY: app install test lint bench

app: .venv/app
	$(BIN)/genomil app

install: .venv/installed

.venv/app: EXTRAS = $(if $(GPU),[gpu])
.venv/installed: EXTRAS = [test$(if $(GPU),$(COMMA)gpu)]
.venv/app .venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-compile --editable ".$(EXTRAS)"
	@# On all cores, and without the libraries' own tests: pip would compile everything on one.
	$(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib genomil || true
	touch .venv/app $@

test: install
	@# One thread each, since idle ones spin; and the browser tests first, since they take longest.
	PYTHONWARNDEFAULTENCODING=1 OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 TF_NUM_INTRAOP_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: install
	$(BIN)/python -m benchmarks
