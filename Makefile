PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint

demo: .venv/has-recsql
	@rm -f demo.db
	$(BIN)/recsql import examples/ratings.csv --db demo.db
	$(BIN)/recsql recommend 7 --db demo.db

test: .venv/has-test
	$(BIN)/pytest

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/has-recsql: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

# An extra of pyproject.toml.
.venv/has-%: .venv/has-recsql
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@
