PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test install lint messages

demo: install
	$(BIN)/studyshelf demo $(if $(PORT),--port $(PORT))

test: .venv/has-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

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

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-portal: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/has-%: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ .venv/has-portal
