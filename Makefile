# Each target sets up what it needs in .venv. Pass flags with ARGS: make serve ARGS="--preset expert"
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Installing compiles these and notes the version, so a change to either installs again.
CORE := $(shell find maifi_udp -name '*.pxd' -o -name '*.pyx' -o -name '*.pxi' -o -name '*.h')
INSTALLED_FROM := pyproject.toml maifi_udp/__init__.py hatch_build.py $(CORE) $(patsubst %.pxd,%.py,$(filter %.pxd,$(CORE)))
# Many tests wait on clocks, so six at a time keep two cores busy.
PYTEST := $(BIN)/pytest --numprocesses 6 --dist loadgroup

.PHONY: serve demo match league test test-plain test-firefox lint docs bench clean

serve: $(VENV)/.has-run
	$(BIN)/maifi-udp serve $(ARGS)

demo: $(VENV)/.has-run
	$(BIN)/maifi-udp tournament $(ARGS)

# Each time is a new match, so its results go where the last one's may be deleted.
match: $(VENV)/.has-run
	@rm -rf build/match && mkdir -p build/match
	$(BIN)/maifi-udp match --db build/match/match.db --preset intermediate --games 20 \
		--bot builtin:exact --bot builtin:simple --bot builtin:random \
		--bot "sample=$(BIN)/python clients/udp_client.py" $(ARGS)

league: $(VENV)/.has-run
	$(BIN)/maifi-udp league invite examples/league.toml demo
	$(BIN)/maifi-udp league serve examples/league.toml $(ARGS)

test: $(VENV)/.has-test
	$(PYTEST) $(ARGS)

test-plain: $(VENV)/.has-test
	MAIFI_PURE_PYTHON=1 $(PYTEST) $(addprefix tests/,game gym protocol service transport sdk solver/test_odds.py bots/test_bots.py tournament/play) $(ARGS)

test-firefox: $(VENV)/.has-test
	BROWSER_TO_TEST=firefox $(PYTEST) tests/web $(ARGS)

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	for system in win32 darwin; do $(BIN)/mypy --platform $$system --config-file .ci/mypy-elsewhere.ini || exit; done
	$(BIN)/lint-imports

docs: $(VENV)/.has-docs
	$(BIN)/python -m manual
	$(BIN)/zensical $(or $(ARGS),build --strict --clean)

bench: $(VENV)/.has-test
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf $(VENV) build dist maifi_udp/_built .*cache

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "maifi-udp needs Python 3.11 or later; run: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-run: $(INSTALLED_FROM) | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.has-%: $(INSTALLED_FROM) | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@
