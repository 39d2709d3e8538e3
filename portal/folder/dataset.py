"""A data folder as the engine's data set. It needs no database."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from portal.core.tables import Table, fold
from portal.folder.layout import LEVELS, by_spelling
from portal.folder.reading import Folder, Numbering, course_keys, read_folder, split_list, split_subject
from recommender.engine.data import NONE, Catalogue, Dataset, Floats, Ints, Profiles
from recommender.terms import count_terms, resource_text

STARS = (1.0, 5.0)


@dataclass(frozen=True)
class FolderDataset:
    """`users[n]` is the text id of the data set's user n, and likewise for resources and groups."""

    data: Dataset
    users: list[str]
    resources: list[str]
    groups: list[str]
    notices: list[str]


def load_dataset(path: Path, *, text: bool = True) -> FolderDataset:
    """With `text=False` no text is analysed, and terms and goals are left empty."""
    folder = read_folder(path)
    subjects = Numbering()
    catalogue = _catalogue(folder, subjects, text)
    profiles = _profiles(folder, subjects, text)
    values = folder.ratings.value
    scale = (float(values.min()), float(values.max())) if len(values) else STARS
    if scale[0] == scale[1]:
        scale = (min(scale[0], STARS[0]), max(scale[1], STARS[1]))
    data = Dataset(
        catalogue, profiles, folder.events, folder.ratings, folder.trust, folder.memberships, scale
    )
    return FolderDataset(data, folder.users.ids, folder.resources.ids, folder.groups.ids, folder.notices)


def resource_texts(table: Table) -> list[str]:
    cells = zip(*map(table.texts, ("title", "description", "subject", "tags", "page")), strict=True)
    return [
        resource_text(title=title, description=description, subject=subject, tags=split_list(tags), body=page)
        for title, description, subject, tags, page in cells
    ]


def _catalogue(folder: Folder, subjects: Numbering, text: bool) -> Catalogue:
    table, size = folder.tables["resources"], len(folder.resources)
    levels = {spelling: list(LEVELS).index(level) for spelling, level in by_spelling(LEVELS).items()}
    owners = [folder.users.numbers.get(owner, NONE) for owner in table.texts("owner")]
    return Catalogue(
        terms=_terms(resource_texts(table) if text else [], size),
        subject=_categories(table, "subject", subjects, size),
        type=_categories(table, "type", Numbering(), size),
        level=_padded_codes(table.parsed("level", lambda name: levels.get(fold(name), NONE)), size),
        language=_categories(table, "language", Numbering(), size),
        owner=_padded_codes(owners, size),
        published=_padded_numbers(table.times("published"), size),
    )


def _profiles(folder: Folder, subjects: Numbering, text: bool) -> Profiles:
    table, size = folder.tables["users"], len(folder.users)
    # Choosing a subject chooses everything below it.
    below = defaultdict(set)
    for cell in filter(None, folder.tables["resources"].column("subject").values):
        for name in filter(None, chain(*split_subject(cell))):
            below[fold(name)].add(subjects.numbers[fold(cell)])
    chosen = [
        (user, subject)
        for user, cells in enumerate(table.parsed("interests", split_list))
        for cell in cells
        for subject in below[fold(split_subject(cell)[-1][0])]
    ]
    return Profiles(
        major=_categories(table, "major", Numbering(), size),
        year=_padded_numbers(table.numbers("year"), size),
        joined=_padded_numbers(table.times("joined"), size),
        subjects=_marks(chosen, (size, len(subjects))),
        goals=_terms(table.texts("goals") if text else [], size),
        enrolled=_enrolled(folder),
    )


def _enrolled(folder: Folder) -> csr_array:
    enrolments, sections = folder.tables["enrolments"], folder.tables["sections"]
    courses: dict[tuple[str, str], int] = {}
    taken = [
        (folder.users.numbers[user], courses.setdefault(course, len(courses)))
        for user, course in zip(enrolments.texts("user"), course_keys(enrolments), strict=True)
    ]
    taught = [
        (courses[course], folder.resources.numbers[resource])
        for resource, course in zip(sections.texts("resource"), course_keys(sections), strict=True)
        if course in courses
    ]
    users, resources = len(folder.users), len(folder.resources)
    return (_marks(taken, (users, len(courses))) @ _marks(taught, (len(courses), resources))).sign()


def _terms(texts: list[str], size: int) -> csr_array:
    return count_terms(chain(texts, repeat("", size - len(texts))))


def _marks(pairs: list[tuple[int, int]], shape: tuple[int, int]) -> csr_array:
    rows, columns = np.array(sorted(set(pairs)), dtype=np.int32).reshape(-1, 2).T
    return csr_array((np.ones(len(rows), dtype=np.float32), (rows, columns)), shape=shape)


def _categories(table: Table, key: str, numbering: Numbering, size: int) -> Ints:
    return _padded_codes(
        table.parsed(key, lambda name: numbering.add([fold(name)])[0] if name else NONE), size
    )


def _padded_codes(listed: list[int], size: int) -> Ints:
    return np.array(listed + [NONE] * (size - len(listed)), dtype=np.int32)


def _padded_numbers(listed: Floats, size: int) -> Floats:
    return np.concatenate([listed, np.full(size - len(listed), np.nan)])
