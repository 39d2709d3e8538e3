"""Resources as the engine sees them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np
from django.db.models.functions import Coalesce, Left

from recommender.engine.data import NONE, Catalogue, Ints
from recommender.selectors.columns import Seconds, numbers
from recommender.terms import MAX_CHARACTERS, count_terms, resource_text
from resources.models import Resource, ResourceQuerySet, Subject, TextPage
from resources.models.details import Language, Level, ResourceType

TEXTS_AT_ONCE = 1000
FILE_PAGES = 5


def catalogue_of(resources: ResourceQuerySet, users: Ints, *, text: bool = True) -> tuple[Ints, Catalogue]:
    """Their ids, ascending, and a row for each. With `text=False` the terms are left empty."""
    published = Seconds(Coalesce("release_at", "created_at"))
    fields = "pk", "subject", "type", "level", "language", "owner"
    rows = list(resources.order_by("pk").values_list(*fields, published))
    ids, subjects, types, levels, languages, owners, times = zip(*rows, strict=True) if rows else [()] * 7
    return np.array(ids, np.int64), Catalogue(
        terms=count_terms(texts_of(ids) if text else [""] * len(ids)),
        subject=np.array([subject or NONE for subject in subjects], np.int32),
        type=_codes(types, ResourceType.values),
        level=_codes(levels, Level.values),
        language=_codes(languages, Language.values),
        owner=numbers(users, owners),
        published=np.array(times, float),
    )


def _codes(values: Sequence[str], choices: list[str]) -> Ints:
    return np.array([choices.index(value) if value in choices else NONE for value in values], np.int32)


def texts_of(ids: Sequence[int]) -> Iterator[str]:
    subjects = {pk: f"{name} {zh}" for pk, name, zh in Subject.objects.values_list("pk", "name", "name_zh")}
    long_texts = Left("description", MAX_CHARACTERS), Left("body", MAX_CHARACTERS)
    for batch in batched(ids, TEXTS_AT_ONCE, strict=False):
        resources = Resource.objects.filter(pk__in=batch)
        pages = TextPage.objects.filter(file__in=resources.values("file"), number__lte=FILE_PAGES)
        file_texts = defaultdict[int, str](str)
        for file, page in pages.values_list("file", Left("text", MAX_CHARACTERS)):
            file_texts[file] += f"\n{page}"
        rows = resources.values_list("pk", "title", "subject", "tags", "file", *long_texts)
        texts = {
            pk: resource_text(
                title=title,
                description=description,
                subject=subjects.get(subject, ""),
                tags=tags,
                body=body + file_texts[file],
            )
            for pk, title, subject, tags, file, description, body in rows
        }
        yield from (texts.get(pk, "") for pk in batch)  # one may have been purged meanwhile
