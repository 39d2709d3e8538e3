"""The results as Markdown. A figure in bold misses its target."""

from collections.abc import Iterable, Iterator, Sequence

from benchmarks.campus.steps import CAMPUS, TENTH
from benchmarks.campus.targets import (
    BATCHES_SLOWER,
    HOME_TIMES,
    PAGES_SLOWER,
    TARGETS,
    TRAINING_MS,
    Results,
    Target,
    commands_at,
    times_nothing,
)

KINDS = {
    "page": "Students' pages",
    "staff": "Teachers' and admins' pages",
    "api": "API reads",
    "write": "Writes",
}


def whole(results: Results) -> str:
    verdicts = [[target.what, target.goal, *_verdict(target, results)] for target in TARGETS]
    sizes = {size: results[size, "fill"] for size in (CAMPUS, TENTH) if (size, "fill") in results}
    counted = ["students", "courses", "resources", "events", "ratings"]
    tables = [
        _table("Targets", ["At campus size", "Target", "Measured", "Met"], verdicts),
        _table(
            "Sizes",
            ["", *map(str.title, counted)],
            ([size, *(f"{figures[name]:,}" for name in counted)] for size, figures in sizes.items()),
        ),
    ]
    startup = results.get((CAMPUS, "startup"))
    taken = [
        [step, size, f"{figures.get('step_seconds', 0):.0f}"] for (size, step), figures in results.items()
    ]
    return "".join(
        [
            *tables,
            details(results),
            f"## Start-up\n\n```\n{startup['printed']}```\n\n" if startup else "",
            _table("What the benchmark itself took", ["Step", "Size", "Seconds"], taken),
        ]
    )


def details(results: Results) -> str:
    return "".join(
        [*_pages(results), _load(results), *_training(results), _commands(results), _workers(results)]
    )


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    if not (body := list(rows)):
        return ""
    lines = [f"| {' | '.join(map(str, cells))} |" for cells in [header, ["---"] * len(header), *body]]
    return "\n".join([f"## {title}", "", *lines, "", ""])


def _marked(figure: float, most: float | None, style: str = ".1f") -> str:
    return f"**{figure:{style}}**" if most and figure > most else f"{figure:{style}}"


def _verdict(target: Target, results: Results) -> tuple[str, str]:
    try:
        measured, is_met = target.judge(results)
    except KeyError:
        return "not measured", ""
    return measured, "yes" if is_met else "**no**"


def _pages(results: Results) -> Iterator[str]:
    """At campus size beside the tenth, or the tenth alone."""
    if not (measured := [results[size, "pages"] for size in (CAMPUS, TENTH) if (size, "pages") in results]):
        return
    pages, tenth = measured[0], measured[1]["calls"] if measured[1:] else {}
    calls = pages["calls"]
    ratios = ([f"`{name}`", _marked(ratio, HOME_TIMES)] for name, ratio in times_nothing(calls).items())
    yield _table("The home page against a view that does nothing", ["State", "Times its median"], ratios)
    header = ["Call", "Requests", "p50 ms", "p95 ms", "Processor p50 / p95", "First ms", "Queries p50 / most"]
    header += [
        "Process's peak MB",
        *(["Tenth: p50 ms", "Tenth: most queries", "Times slower"] if tenth else []),
    ]
    for kind, title in KINDS.items():
        rows = (_call(name, row, tenth.get(name)) for name, row in calls.items() if row["kind"] == kind)
        yield _table(title, header, rows)
    for name, row in calls.items():
        if row["no_target"]:
            yield f"`{name}` has no target: {row['no_target']}.\n"
    yield f"The web server's processes held {pages['megabytes']:.0f} MB together after all this.\n"
    if found := pages["seconds_to_find"]:
        yield f"A resource was found by search {min(found):.1f} to {max(found):.1f} s after it was saved.\n"
    yield "\n"


def _call(name: str, row: dict, tenth: dict | None) -> list[object]:
    p50, p95 = row["elapsed"]
    cells = [f"`{name}`", row["count"], f"{p50:.1f}", _marked(p95, row["target"])]
    cells += ["{:.1f} / {:.1f}".format(*row["processor"]), f"{row['first']:.0f}"]
    cells += ["{} / {}".format(*row["queries"]), f"{row['megabytes']:.0f}"]
    if tenth:
        small = tenth["elapsed"][0]
        cells += [f"{small:.1f}", tenth["queries"][1], _marked(p50 / small, PAGES_SLOWER)]
    return cells


def _load(results: Results) -> str:
    header = ["", "A second", "Writes", "p50 / p95 / longest ms", "Unexpected answers", "Unanswered"]
    header += ["Faults in the log", "Locked", "Sent twice", "MB afterwards"]
    rows = (
        [
            f"{step}, {size}",
            f"{load['requests'] / load['seconds']:.0f}",
            f"{load['writes'] / max(load['requests'], 1):.1%}",
            "{:.0f} / {:.0f} / {:.0f}".format(*load["elapsed"]),
            f"{load['unexpected']}, such as {load['example']}" if load["unexpected"] else 0,
            *(load[name] for name in ("lost", "logged", "locked", "repeated")),
            f"{load['megabytes']:.0f}",
        ]
        for (size, step), load in results.items()
        if step.startswith("load")
    )
    return _table("Mixed load", header, rows)


def _training(results: Results) -> Iterator[str]:
    for (size, step), figures in results.items():
        if step == "training":
            named = figures["stages"] | {f"`{name}`": row for name, row in figures["pages"].items()}
            rows = (
                [name, row["count"], f"{p50:.1f}", _marked(p95, TRAINING_MS), f"{longest:.0f}"]
                for name, row in named.items()
                for p50, p95, longest in [row["elapsed"]]
            )
            header = ["Stage or page", "Requests", "p50 ms", "p95 ms", "Longest ms"]
            yield _table(f"Pages while training runs, on the {size}", header, rows)


def _workers(results: Results) -> str:
    rows = (
        [
            size,
            run["workers"],
            f"{run['seconds']:.0f}",
            "; ".join(f"{stage}: {seconds:.0f}" for stage, seconds in run["stages_ended"].items()),
            f"{run['lists']:,}",
            f"{run['megabytes']:.0f}",
        ]
        for (size, step), figures in results.items()
        if step == "workers"
        for run in figures["runs"]
    )
    header = ["", "Workers", "Seconds", "Each stage ended after", "Lists", "A worker's peak MB"]
    return _table("The recompute on PostgreSQL, Redis and an S3 store", header, rows)


def _commands(results: Results) -> str:
    large, small = commands_at(results, CAMPUS), commands_at(results, TENTH)

    def cells(row: dict | None) -> list[str]:
        return (
            [f"{row['seconds']:.1f}", f"{row['processor']:.1f}", f"{row['megabytes']:.0f}"]
            if row
            else [""] * 3
        )

    def slower(name: str) -> str:
        is_in_both = name in large and name in small
        return _marked(large[name]["seconds"] / small[name]["seconds"], BATCHES_SLOWER) if is_in_both else ""

    figures = ["Seconds", "Processor", "Peak MB"]
    return _table(
        "Commands",
        ["Command", *figures, *(f"Tenth: {name}" for name in figures), "Times slower"],
        (
            [f"`{name}`", *cells(large.get(name)), *cells(small.get(name)), slower(name)]
            for name in large | small
        ),
    )
