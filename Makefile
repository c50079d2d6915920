# Each target sets up what it needs in .venv. Pass flags with ARGS: make serve ARGS="--preset expert"
PYTHON ?= python3
BIN := .venv/bin

.PHONY: serve demo test lint bench clean

serve: .venv/.has-run
	$(BIN)/maifi-udp serve $(ARGS)

demo: .venv/.has-run
	$(BIN)/maifi-udp tournament $(ARGS)

# Many tests wait on clocks, so four at a time keep two cores busy.
test: .venv/.has-test
	$(BIN)/pytest --numprocesses 4 --dist loadgroup $(ARGS)

lint: .venv/.has-test .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-cluster
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv build dist .*_cache

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "maifi-udp needs Python 3.11 or later; run: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.has-run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@
