PYTHON ?= python3
BIN = .venv/bin
LOWEST = .venv/lowest
WORKERS ?= --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo serve test test-lowest lint

demo: .venv/has-recsql
	@rm -f demo.db
	$(BIN)/recsql import examples/ratings.csv --db demo.db
	$(BIN)/recsql recommend 7 --db demo.db

serve: .venv/has-serve example-shop/shop.db
	$(BIN)/recsql serve --db example-shop/shop.db

example-shop/shop.db: export RECSQL_DB = example-shop/shop.db
example-shop/shop.db: | .venv/has-recsql
	$(BIN)/python examples/shop.py example-shop
	$(BIN)/recsql import example-shop/orders.csv
	$(BIN)/recsql import-items example-shop/products.csv
	$(BIN)/recsql train together
	$(BIN)/recsql tune --use

test: .venv/has-test
	$(BIN)/pytest $(WORKERS)

# The slowest tests of our own logic are left out. Two versions of Numba would overwrite
# each other's cache.
SLOWEST = benchmarks or docs or browser or schemathesis or cluster or extreme_ratings or oracle \
	or one_time_in_twenty or any_statement or in_every_way or every_path or test_tune
test-lowest: $(LOWEST)/ready
	NUMBA_CACHE_DIR=$(CURDIR)/$(LOWEST)/numba $(LOWEST)/bin/pytest -k 'not ($(SLOWEST))'

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/has-recsql: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

# An extra of pyproject.toml.
.venv/has-%: .venv/has-recsql
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@

# Every "name>=version" of pyproject.toml at exactly that version, so a floor that cannot be
# installed is an error.
$(LOWEST)/ready: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	sed 's/\[binary]//' $< | grep -oE '[A-Za-z0-9_.-]+ *>= *[0-9.]+' | sed 's/>=/==/' \
		> $(LOWEST)/floors.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/floors.txt --editable ".[postgres,spark,test]"
	@touch $@
