PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN := .venv/bin

.PHONY: demo test test-servers install lint messages

demo: install
	$(BIN)/studyshelf demo $(if $(PORT),--port $(PORT))

test: .venv/has-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

# Needs PostgreSQL, Redis and nginx, and SeaweedFS or micromamba to install it with.
test-servers: .venv/has-test $(if $(shell command -v weed),,.venv/seaweedfs/bin/weed)
	$(BIN)/pytest tests/servers --numprocesses 2 --dist loadfile $(ARGS)

install: .venv/has-portal

lint: .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs GNU gettext. The compiled catalogue is committed, so that users do not.
messages: install
	$(BIN)/studyshelf makemessages --locale zh_Hans --no-location --no-obsolete --no-wrap --ignore tests
	msgfmt --check -o locale/zh_Hans/LC_MESSAGES/django.mo locale/zh_Hans/LC_MESSAGES/django.po

.venv/seaweedfs/bin/weed: | $(BIN)/pip
	@command -v micromamba >/dev/null || { echo "Put SeaweedFS's weed on PATH, or install micromamba." >&2; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/seaweedfs" --channel conda-forge seaweedfs=4.18

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-portal: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/has-%: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ .venv/has-portal
