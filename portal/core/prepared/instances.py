"""Model instances from rows, as `Model.from_db` makes them but without a call for each field."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model
from django.db.models.base import ModelState

Maker = Callable[[Sequence[Any]], Model | None]


def instance_maker(selected: dict[str, Any], columns: Sequence[Any]) -> Maker:
    """`selected` is the compiler's account of a model's columns, and of the models that are joined to it."""
    model, places = selected["model"], selected["select_fields"]
    own = slice(places[0], places[-1] + 1)
    names = [column.target.attname for column in columns[own]]
    pk_place = own.start + names.index(model._meta.pk.attname)
    joined = [
        (each["field"].remote_field if each["reverse"] else each["field"], instance_maker(each, columns))
        for each in selected.get("related_klass_infos", ())
    ]

    def make(row: Sequence[Any]) -> Model | None:
        if row[pk_place] is None:
            return None
        instance, state = object.__new__(model), ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        state.fields_cache = {relation.cache_name: other(row) for relation, other in joined}
        instance.__dict__ = dict(zip(names, row[own], strict=True), _state=state)
        return instance

    return make
