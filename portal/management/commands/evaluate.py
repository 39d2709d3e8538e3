import json
from argparse import ArgumentParser
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from accounts.actors import SYSTEM
from portal.folder.dataset import load_dataset
from recommender.engine.evaluation import Evaluation, evaluate
from recommender.engine.model import EngineError, Settings
from recommender.engine.registry import MODELS, model_class
from recommender.selectors.dataset import portal_dataset

COLUMNS = {
    "ndcg": ("nDCG", ".4f"),
    "precision": ("Precision", ".4f"),
    "recall": ("Recall", ".4f"),
    "f1": ("F1", ".4f"),
    "auc": ("AUC", ".3f"),
    "catalogue_coverage": ("Catalogue", ".1%"),
    "mae": ("MAE", ".3f"),
    "rmse": ("RMSE", ".3f"),
    "rating_coverage": ("Estimated", ".1%"),
    "seconds": ("Seconds", ".1f"),
    "megabytes": ("MB", ".0f"),
}


class Command(BaseCommand):
    help = "Compare the recommendation methods with the popular baseline, on students' hidden last visits."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folder", type=Path, nargs="?", help="a data folder (default: the portal's own data)"
        )
        parser.add_argument("--model", action="append", choices=MODELS, help="only this one; may be repeated")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(
        self,
        *args: Any,
        folder: Path | None,
        model: list[str] | None,
        seed: int,
        as_json: bool,
        **options: Any,
    ) -> None:
        if seed < 0:
            raise CommandError("The seed must be 0 or more.")
        names = model or list(MODELS)
        text = any(model_class(name).uses_text for name in names)
        if folder:
            loaded = load_dataset(folder, text=text)
            data, settings = loaded.data, Settings()
            for notice in loaded.notices:
                self.stderr.write(notice, self.style.WARNING)
        else:
            own = portal_dataset(SYSTEM, text=text)
            data, settings = own.data, own.settings
        bar = partial(tqdm, desc="Evaluating", unit="model", leave=False, disable=None)
        try:
            evaluation = evaluate(data, names, replace(settings, seed=seed), bar)
        except EngineError as error:
            raise CommandError(error) from error
        self.stdout.write(json.dumps(asdict(evaluation), indent=2) if as_json else _report(evaluation))


def _report(evaluation: Evaluation) -> str:
    rows = [["Model", *(title for title, _ in COLUMNS.values())]]
    for result in map(asdict, evaluation.results):
        cells = (
            "-" if result[key] is None else format(result[key], style) for key, (_, style) in COLUMNS.items()
        )
        rows.append([result["model"], *cells])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        [
            f"{evaluation.users:,} users and {evaluation.resources:,} resources. Hidden: the last visits of "
            f"{evaluation.students_tested:,} students, with {evaluation.hidden_resources:,} resources "
            f"and {evaluation.hidden_ratings:,} ratings.\n",
            *(
                "  ".join([name.ljust(first), *map(str.rjust, cells, widths, strict=True)])
                for name, *cells in rows
            ),
            "\nLists have ten resources. Catalogue: the share of resources in any list. Estimated: the share of"
            "\nhidden ratings for which the model had more than a default. Seconds and MB: to train.",
        ]
    )
