"""Offline runs: train on a data folder and answer a file of questions, with the code that the portal runs."""

# mypy: disable-error-code="type-abstract"

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from portal.core.errors import Invalid
from portal.core.tables import Table, read_table, write_table
from portal.folder.dataset import FolderDataset, load_dataset
from portal.folder.layout import LIMITS
from portal.folder.reading import read_folder, split_list
from recommender.engine import registry
from recommender.engine.data import NONE, Ints, Students
from recommender.engine.groups import group_estimates, group_list
from recommender.engine.integrity.screen import screen
from recommender.engine.lists import recommend
from recommender.engine.model import Forecaster, Model, RatingModel, Settings
from recommender.engine.training import screened, train
from recommender.engine.trust_mf import TrustMF

LENGTH = 10

Rows = Iterable[Sequence[object]]


@dataclass
class Run:
    path: Path
    ask: Table
    model_name: str | None
    settings: Settings = field(default_factory=Settings)
    notices: list[str] = field(default_factory=list)

    def read(self, *, text: bool) -> FolderDataset:
        folder = load_dataset(self.path, text=text)
        self.notices += folder.notices
        return folder

    def train[Able: Model](self, ability: type[Able], default: str) -> tuple[FolderDataset, Able]:
        name = self.model_name or default
        chosen = registry.model_class(name)
        if not issubclass(chosen, ability):
            able = ", ".join(
                other for other in registry.MODELS if issubclass(registry.model_class(other), ability)
            )
            raise Invalid(f"The model {name} cannot answer this kind of question. Choose from {able}.")
        folder = self.read(text=chosen.uses_text)
        self.settings = screened(folder.data, self.settings)
        model = train(name, folder.data, self.settings)
        assert isinstance(model, ability)
        return folder, model

    def trust(self, folder: FolderDataset) -> TrustMF:
        model = train("trust-mf", folder.data, self.settings)
        assert isinstance(model, TrustMF)
        return model

    def asked(self, column: str, known: list[str]) -> tuple[list[str], Ints, Ints]:
        """The column's ids, their numbers in the folder or NONE, and each row's place among them."""
        ids = self.ask.ids(column)
        numbering = {text: number for number, text in enumerate(known)}
        numbers = np.array([numbering.get(text, NONE) for text in ids.values], int)
        if unknown := np.count_nonzero(numbers == NONE):
            self.notices.append(
                f"{self.ask.name}: {column}s not in the folder, and treated as new: {unknown:,}."
            )
        return list(ids.values), numbers, ids.codes


def rank(run: Run) -> Rows:
    folder, model = run.train(Model, registry.FOR_LISTS)
    names, users, _ = run.asked("user", folder.users)
    return _listed(names, recommend(model, folder.data.students(users), LENGTH), folder.resources)


def predict(run: Run) -> Rows:
    folder, model = run.train(RatingModel, registry.FOR_RATINGS)
    _, users, places = run.asked("user", folder.users)
    _, resources, columns = run.asked("resource", folder.resources)
    estimates = model.estimate(folder.data.students(users), places, resources[columns])
    return zip(run.ask.texts("user"), run.ask.texts("resource"), estimates.round(4).tolist(), strict=True)


def forecast(run: Run) -> Rows:
    folder, model = run.train(Forecaster, registry.FOR_FORECASTS)
    names, users, _ = run.asked("user", folder.users)
    places, resources, scores = model.forecast(folder.data.students(users))
    return (
        (names[places[n]], folder.resources[resources[n]], float(scores[n]))
        for n in np.lexsort((-scores, places))
    )


def rank_groups(run: Run) -> Rows:
    folder, model = run.train(Model, registry.FOR_LISTS)
    names, groups, _ = run.asked("group", folder.groups)
    trust, everything = run.trust(folder), np.ones(model.n_resources, bool)
    lists = [group_list(model, trust, members, LENGTH, everything) for members in _members(folder, groups)]
    return _listed(names, lists, folder.resources)


def predict_groups(run: Run) -> Rows:
    folder, model = run.train(RatingModel, registry.FOR_RATINGS)
    _, groups, places = run.asked("group", folder.groups)
    _, resources, columns = run.asked("resource", folder.resources)
    trust, estimates = run.trust(folder), np.empty(len(places))
    for place, members in enumerate(_members(folder, groups)):
        own = places == place
        estimates[own] = group_estimates(model, trust, members, resources[columns[own]])
    return zip(run.ask.texts("group"), run.ask.texts("resource"), estimates.round(4).tolist(), strict=True)


def suspects(run: Run) -> Rows:
    folder = run.read(text=False)
    names, users, _ = run.asked("user", folder.users)
    found = screen(folder.data, seed=run.settings.seed)
    scores, discounted = (
        np.append(column, [0])[users].tolist() for column in (found.suspicion, found.discounted)
    )
    return zip(names, scores, discounted, strict=True)


def search(run: Run) -> Rows:
    # The analyser and the index take time to import, which the other kinds should not pay.
    from search.engine.documents import Document
    from search.engine.offline import answer

    folder = read_folder(run.path)
    run.notices += folder.notices
    table, queries = folder.tables["resources"], run.ask.ids("query", unique=True).values
    cells = zip(*map(table.texts, ("title", "description", "tags", "subject")), strict=True)
    documents = [
        Document(id=number, title=title, description=description, labels=[*split_list(tags), subject])
        for number, (title, description, tags, subject) in enumerate(cells)
    ]
    return _listed(
        list(queries), map(np.array, answer(documents, run.ask.texts("text"))), folder.resources.ids
    )


def _members(folder: FolderDataset, groups: Ints) -> Iterator[Students]:
    """An unknown group is answered as one newcomer."""
    memberships = folder.data.groups
    for group in groups:
        yield folder.data.students(
            np.array([NONE]) if group == NONE else memberships.user[memberships.group == group]
        )


def _listed(names: list[str], lists: Iterable[Ints], resources: list[str]) -> Rows:
    return (
        (name, resources[resource])
        for name, best in zip(names, lists, strict=True)
        for resource in best[best != NONE]
    )


@dataclass(frozen=True)
class Kind:
    answer: Callable[[Run], Rows]
    asks: tuple[str, ...]
    gives: tuple[str, ...]
    has_models: bool = True


KINDS = {
    "rank": Kind(rank, ("user",), ("user", "resource")),
    "predict": Kind(predict, ("user", "resource"), ("user", "resource", "rating")),
    "forecast": Kind(forecast, ("user",), ("user", "resource", "score")),
    "rank-groups": Kind(rank_groups, ("group",), ("group", "resource")),
    "predict-groups": Kind(predict_groups, ("group", "resource"), ("group", "resource", "rating")),
    "suspects": Kind(suspects, ("user",), ("user", "score", "discounted"), has_models=False),
    "search": Kind(search, ("query", "text"), ("query", "resource"), has_models=False),
}


def answer(kind_name: str, folder: Path, *, ask: Path, out: Path, model: str | None = None) -> list[str]:
    """Write the answers to `out`, and return notices about the input. Bad arguments fail before training."""
    kind = KINDS[kind_name]
    if model and not kind.has_models:
        raise Invalid(f"There is no model to choose for {kind_name}. Leave out --model.")
    if out.is_dir() or not out.parent.is_dir():
        raise Invalid(f"{out} cannot be written. Name a file in a folder that exists.")
    if out.resolve() == ask.resolve():
        raise Invalid("The answers would overwrite the questions. Give --out another file.")
    run = Run(folder, read_table(ask, dict.fromkeys(kind.asks, ()), required=kind.asks, limits=LIMITS), model)
    write_table(out, kind.gives, list(kind.answer(run)), for_people=False)
    return run.notices
