PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
ESLINT := build/web/node_modules/.bin/eslint
LAYERS := ecs components minds systems worlds records lab server cli
# Compiling is half of a first run of the tests, so their kernels are lightly optimised and cached apart.
TEST_KERNELS := NUMBA_OPT=1 NUMBA_CACHE_DIR="$(CURDIR)/build/kernels"
PYTEST := $(TEST_KERNELS) $(BIN)/pytest -q -n 2
QUICK := -m "not corpus and not install and not slow and not real_model and not browser"
# The ends of the supported range. Each is a command on the PATH, or a path.
OLDEST_PYTHON ?= python3.11
NEWEST_PYTHON ?= python3.14

.PHONY: demo test test-slow test-model test-browser test-oldest test-newest editor lint lint-web types bench studies lock

demo: $(READY)
	$(BIN)/townsfolk run village --days 1

test: $(READY)
	$(PYTEST) $(QUICK)

test-slow: $(READY)
	$(PYTEST) -rs -m "(corpus or install or slow) and not browser"

test-model: $(READY)
	$(PYTEST) -n 0 -rs -m real_model

test-browser: $(READY)
	$(PYTEST) -rs tests/browser

# The smoke test, with each dependency at the lowest version that pyproject.toml allows.
test-oldest: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(OLDEST_PYTHON) build/oldest
	$(BIN)/uv pip install --quiet --python build/oldest --resolution lowest-direct \
		--all-extras -r pyproject.toml -e .
	$(BIN)/uv pip install --quiet --python build/oldest pytest hypothesis
	$(TEST_KERNELS) build/oldest/bin/pytest -q tests/test_smoke.py tests/ecs/native

# The quick tests of the engine on the newest Python, with bounds checks in every kernel.
test-newest: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(NEWEST_PYTHON) build/newest
	$(BIN)/uv pip install --quiet --compile-bytecode --python build/newest -r requirements.lock -e .
	NUMBA_BOUNDSCHECK=1 $(TEST_KERNELS) build/newest/bin/pytest -q $(QUICK) \
		tests/test_smoke.py tests/ecs tests/systems

lint-web: $(ESLINT)
	$(ESLINT) server/studio

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy cannot follow the folder mapping, so it reads a copy laid out as the package installs.
types: $(READY)
	rm -rf build/typed && mkdir -p build/typed
	cp -R api build/typed/townsfolk && cp -R $(LAYERS) build/typed/townsfolk/
	MYPYPATH=build/typed $(BIN)/mypy -p townsfolk

# Editors cannot follow the folder mapping either. Links let them open the real files.
editor:
	rm -rf build/editor && mkdir -p build/editor/townsfolk
	ln -s "$(CURDIR)"/api/* $(LAYERS:%="$(CURDIR)"/%) build/editor/townsfolk/

bench: $(READY)
	$(BIN)/python -m benchmarks

studies: $(READY)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock --group studies
	$(BIN)/python -m studies

lock: $(READY)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev --group bench pyproject.toml -o requirements.lock

$(ESLINT): Makefile
	npm install --prefix build/web --no-save --no-package-lock --ignore-scripts --no-audit --no-fund \
		eslint@9.39.1 globals@16.5.0
	touch $@

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.lock -e .
	touch $@
