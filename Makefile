PYTHON ?= python3
BIN := .venv/bin
# .python-version is for Heroku, but pyenv reads it too, and would then run no other Python.
export PYENV_VERSION := $(shell { pyenv version-name; cd .. && pyenv version-name; } 2>/dev/null | paste -sd: -)

.PHONY: run test lint install-dev

run:
	@$(PYTHON) run.py $(ARGS)

# Without Chromium or PostgreSQL, their tests skip. Two processes of one thread each beat one of two threads.
# Many tests start a process, which must not compile the sources again. With huge pages, each import of a file
# would have the system clear the whole of a large table of which the search for copies uses little.
test: install-dev
	@command -v chromium-headless-shell || command -v chromium || command -v chromium-browser \
		|| command -v google-chrome || $(BIN)/playwright install chromium || true
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= NUMPY_MADVISE_HUGEPAGE=0 \
		$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install-dev:
	@$(PYTHON) run.py --install-dev
