PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-release lint docs pictures demo benchmarks requirements messages

run: .venv/installed
	$(BIN)/firemap serve --open

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup

# Rebuilds the demo, runs the manual's examples, and installs a wheel and the last commit in new environments outside the checkout.
test-release: .venv/installed-dev
	$(BIN)/pytest -n 2 -m release

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a site, in site/. A broken link, or an error in the notebook, stops it.
docs: .venv/installed-dev
	PATH="$(abspath $(BIN)):$$PATH" PLOTLY_RENDERER=notebook $(BIN)/mkdocs build

pictures: .venv/installed-dev
	$(BIN)/python -m docs.pictures $(CHILE)

demo: .venv/installed
	$(BIN)/python -m firemap.simulate.demo data

# Brings the catalogues in line with the messages that the code marks.
messages: .venv/installed
	$(BIN)/python -m firemap.language.template

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks

requirements: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" --output-file requirements.txt

# uv installs the same pinned packages as pip would, several times faster.
$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "firemap needs Python 3.11 or later. Try: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c requirements.txt -e ".[dev]"
	touch $@
