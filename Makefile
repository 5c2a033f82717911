PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
NODE_INSTALLED := node_modules/.package-lock.json

.PHONY: serve book pdf page lab test test-install lint format bench bench-page clean

serve: book
	$(BIN)/python -m tools.serve $(FLAGS)

book: $(INSTALLED)
	$(BIN)/jupyter-book build . -W --keep-going --all
	@echo "Built $(CURDIR)/_build/html/index.html"

pdf: book
	$(BIN)/primer pdf _build/html --output _build/pdf $(FLAGS)

page: $(INSTALLED)
	$(BIN)/python -m tools.preview $(PAGE)

lab: $(INSTALLED)
	$(BIN)/python -m tools.lab $(FLAGS)

# A chapter's cells share a kernel, so each file stays with one worker.
test: book
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 8 --dist loadfile

test-install: book
	$(BIN)/pytest tests/install

lint: $(INSTALLED) $(NODE_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m tools.format_chapters --check
	$(BIN)/mypy
	npm run --silent lint

format: $(INSTALLED) $(NODE_INSTALLED)
	$(BIN)/ruff format .
	$(BIN)/python -m tools.format_chapters
	npm run --silent format

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ONLY)

bench-page: book
	$(BIN)/python -m benchmarks.page

clean:
	rm -rf _build

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

$(NODE_INSTALLED): package-lock.json
	npm ci
