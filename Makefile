BIN := .venv/bin
HOST := .tools/host/node_modules/.bin/claude
COMPILE := uv pip compile --universal --python-version 3.11 --generate-hashes --no-header --no-annotate

Q := How does Pathfinder check a quotation against its source?
# Unexpanded and through the environment, so that neither make nor the shell reads them as code.
unexport Q DATA BASELINE
run: export QUESTION := $(value Q)
bench: export DATA_FOLDER := $(value DATA)
bench: export BASELINE_COMMIT := $(value BASELINE)

.PHONY: run test lint bench install pins docs venv host

# Research a small question over the docs. `make run Q="..."` asks another.
run:
	./pathfinder run --sources docs --iterations 3 -- "$$QUESTION"
	@command -v pathfinder >/dev/null || echo 'Until you have run ./pathfinder install, type ./pathfinder for pathfinder.' >&2

# `make test ARGS="tests/store -x"` passes arguments to pytest.
test: venv host
	@tests/setup/browser.sh
	@tests/setup/terminals.sh
	@tests/setup/ocr.sh
	$(BIN)/pytest -n 2 $(ARGS)

lint: venv host
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict scripts
	PYTHONPATH=scripts $(BIN)/lint-imports
	@tests/setup/validate.sh $(HOST)

# `make bench DATA=dir` adds the parts that need outside data sets.
# `make bench BASELINE=commit` instead compares this tree's speed with that commit's.
bench: venv
ifdef BASELINE
	$(BIN)/python -m benchmarks.compare -- "$$BASELINE_COMMIT"
else
	$(BIN)/python -m benchmarks $${DATA_FOLDER:+--data "$$DATA_FOLDER"}
endif

install:
	./pathfinder install

pins:
	$(COMPILE) pyproject.toml -o requirements.txt >/dev/null
	$(COMPILE) pyproject.toml --group dev -c requirements.txt -o requirements-dev.txt >/dev/null

docs: venv
	PYTHONPATH=scripts $(BIN)/python -m tests.docs.reference

venv:
	@tests/setup/venv.sh

host:
	@tests/setup/host.sh
