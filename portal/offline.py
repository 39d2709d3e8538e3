"""Offline runs: train on a data folder and answer a file of questions, with the code that the portal runs."""

# mypy: disable-error-code="type-abstract"

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from portal.core.errors import Invalid
from portal.core.tables import Table, read_table, write_table
from portal.folder.dataset import FolderDataset, load_dataset
from portal.folder.layout import LIMITS
from recommender.engine import registry
from recommender.engine.data import NONE, Ints, Students
from recommender.engine.groups import group_estimates, group_list
from recommender.engine.lists import recommend
from recommender.engine.model import Forecaster, Model, RatingModel, Settings
from recommender.engine.training import train
from recommender.engine.trust import TrustNetwork

LENGTH = 10

Rows = Iterable[Sequence[object]]
Able = TypeVar("Able", bound=Model)


@dataclass
class Run:
    path: Path
    ask: Table
    model_name: str | None
    notices: list[str] = field(default_factory=list)

    def read(self, *, text: bool) -> FolderDataset:
        folder = load_dataset(self.path, text=text)
        self.notices += folder.notices
        return folder

    def train(self, ability: type[Able], default: str) -> tuple[FolderDataset, Able]:
        name = self.model_name or default
        chosen = registry.model_class(name)
        if not issubclass(chosen, ability):
            able = ", ".join(
                other for other in registry.MODELS if issubclass(registry.model_class(other), ability)
            )
            raise Invalid(f"The model {name} cannot answer this kind of question. Choose from {able}.")
        folder = self.read(text=chosen.uses_text)
        model = train(name, folder.data, Settings())
        assert isinstance(model, ability)
        return folder, model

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
    return _listed(names, recommend(model, folder.data.students(users), LENGTH), folder)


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
    network, everything = TrustNetwork.fit(folder.data, Settings.seed), np.ones(model.n_resources, bool)
    lists = [group_list(model, network, members, LENGTH, everything) for members in _members(folder, groups)]
    return _listed(names, lists, folder)


def predict_groups(run: Run) -> Rows:
    folder, model = run.train(RatingModel, registry.FOR_RATINGS)
    _, groups, places = run.asked("group", folder.groups)
    _, resources, columns = run.asked("resource", folder.resources)
    network, estimates = TrustNetwork.fit(folder.data, Settings.seed), np.empty(len(places))
    for place, members in enumerate(_members(folder, groups)):
        own = places == place
        estimates[own] = group_estimates(model, network, members, resources[columns[own]])
    return zip(run.ask.texts("group"), run.ask.texts("resource"), estimates.round(4).tolist(), strict=True)


def _members(folder: FolderDataset, groups: Ints) -> Iterator[Students]:
    """An unknown group is answered as one newcomer."""
    memberships = folder.data.groups
    for group in groups:
        yield folder.data.students(
            np.array([NONE]) if group == NONE else memberships.user[memberships.group == group]
        )


def _listed(names: list[str], lists: Iterable[Ints], folder: FolderDataset) -> Rows:
    return (
        (name, folder.resources[resource])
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
