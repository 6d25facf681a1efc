PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/installed
	$(BIN)/stancelab $(ARGS)

# Without Chromium or PostgreSQL, their tests skip. Two processes of one thread each beat one of two threads.
# Many tests start a process, which must not compile the sources again. With huge pages, each import of a file
# would have the system clear the whole of a large table of which the search for copies uses little.
test: .venv/installed-dev
	@command -v chromium-headless-shell || command -v chromium || command -v chromium-browser \
		|| command -v google-chrome || $(BIN)/playwright install chromium || true
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= NUMPY_MADVISE_HUGEPAGE=0 \
		$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Stancelab needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -e '.[dev]'
	touch $@
