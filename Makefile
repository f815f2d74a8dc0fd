# Every target does its own set-up in .venv. It needs Python 3.11 or later and a C compiler.
# Only `lint` needs Node.js, to check the browser code.

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
# Which tests, by their marks. `make test TESTS=` adds those that start a slow engine or learn many trees.
TESTS ?= not engine and not calibration
KERNELS := $(shell find src -name '*_kernel.py' -o -name '*.pxd')

.PHONY: demo test bench lint

demo: .venv/installed
	@mkdir -p build
	$(BIN)/gaintree gains examples/purchase.txt
	@echo
	$(BIN)/gaintree fit examples/purchase.txt -o build/purchase.json
	@echo
	printf "Age,Education,Income,Status\n36-55,master's,high,single\n" | \
		$(BIN)/gaintree predict build/purchase.json - --explain

test: .venv/extra-test
	$(BIN)/python -m pytest -n auto --dist worksteal -m '$(TESTS)'

bench: .venv/extra-bench
	$(BIN)/python -m benchmarks

lint: .venv/extra-ci node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python tests/browser/declarations.py
	npm run --silent lint
	npm run --silent test

node_modules: package.json
	npm install --silent --ignore-scripts
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Python 3.11 or later is needed. Name one: make PYTHON=python3.12'; exit 1; }
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/installed: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	@echo 'Installing gaintree in .venv and compiling its kernels. This takes a minute or two.'
	$(PIP) install --editable .
	$(BIN)/python -m compileall -q src
	@touch $@

# Naming the installed package adds an extra without compiling again.
# `show` first makes sure that the name cannot be looked up elsewhere.
.venv/extra-%: .venv/installed
	$(PIP) show gaintree && $(PIP) install 'gaintree[$*]'
	@touch $@
