"""Each target, what was measured for it, and whether it is met."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.campus.steps import CAMPUS, TENTH

# By size and step.
Results = dict[tuple[str, str], dict]
Finding = tuple[str, bool]

PAGES_SLOWER, BATCHES_SLOWER = 2, 12
HOME_TIMES = 6
TRAINING_MS = 150


@dataclass(frozen=True)
class Target:
    what: str
    goal: str
    judge: Callable[[Results], Finding]  # raises KeyError where its step has not run


def commands_at(results: Results, size: str) -> dict[str, dict]:
    steps = (figures for (at, _), figures in results.items() if at == size)
    return {name: row for figures in steps for name, row in figures.get("commands", {}).items()}


def times_nothing(calls: dict[str, dict]) -> dict[str, float]:
    """The home page's median in each state, over that of the view that does nothing."""
    yardstick = next(iter(calls.values()))["elapsed"][0]
    return {name: row["elapsed"][0] / yardstick for name, row in calls.items() if row["is_home"]}


def _within(figures: dict[str, float], most: float, unit: str) -> Finding:
    if not figures:
        raise KeyError
    worst, met = max(figures, key=figures.__getitem__), sum(figure <= most for figure in figures.values())
    return f"{met} of {len(figures)}; at worst {figures[worst]:.1f}{unit}, `{worst}`", met == len(figures)


def _reads(kind: str, most: int) -> Callable[[Results], Finding]:
    def judge(results: Results) -> Finding:
        calls = results[CAMPUS, "pages"]["calls"].items()
        p95 = {name: row["elapsed"][1] for name, row in calls if row["kind"] == kind and row["target"]}
        return _within(p95, most, " ms")

    return judge


def _home(results: Results) -> Finding:
    return _within(times_nothing(results[CAMPUS, "pages"]["calls"]), HOME_TIMES, "×")


def _load(step: str) -> Callable[[Results], Finding]:
    def judge(results: Results) -> Finding:
        load = results[CAMPUS, step]
        rate, errors = load["requests"] / load["seconds"], load["unexpected"] + load["lost"] + load["logged"]
        is_met = rate >= 150 and not errors and not load["locked"]
        return f"{rate:.0f} a second, {errors} errors, {load['locked']} locked", is_met

    return judge


def _training(results: Results) -> Finding:
    pages = results[CAMPUS, "training"]["pages"]
    return _within({name: row["elapsed"][1] for name, row in pages.items()}, TRAINING_MS, " ms")


def _recompute(results: Results) -> Finding:
    run, lists = commands_at(results, CAMPUS)["recompute"], results[CAMPUS, "recompute"]["lists"]
    minutes, gigabytes = run["seconds"] / 60, run["megabytes"] / 1024
    return f"{minutes:.1f} minutes, {gigabytes:.1f} GB, {lists:,} lists", minutes <= 15 and gigabytes <= 3


def _reindex(results: Results) -> Finding:
    minutes = commands_at(results, CAMPUS)["reindex"]["seconds"] / 60
    return f"{minutes:.1f} minutes", minutes <= 6


def _tenfold_pages(results: Results) -> Finding:
    large, small = (results[size, "pages"]["calls"] for size in (CAMPUS, TENTH))
    ratios = {name: large[name]["elapsed"][0] / small[name]["elapsed"][0] for name in large.keys() & small}
    return _within(ratios, PAGES_SLOWER, "×")


def _tenfold_batches(results: Results) -> Finding:
    large, small = commands_at(results, CAMPUS), commands_at(results, TENTH)
    ratios = {name: large[name]["seconds"] / small[name]["seconds"] for name in large.keys() & small}
    return _within(ratios, BATCHES_SLOWER, "×")


def _startup(results: Results) -> Finding:
    figures = results[CAMPUS, "startup"]
    measured = "{seconds:.1f} s; {megabytes} MB, or {resident} MB with shared pages counted in each process"
    return measured.format(**figures), figures["seconds"] <= 5 and figures["megabytes"] <= 700


def _two_workers(results: Results) -> Finding:
    size = CAMPUS if (CAMPUS, "workers") in results else TENTH
    one, two = (run["seconds"] for run in results[size, "workers"]["runs"])
    return f"{one / two:.2f}×: {one:.0f} s and {two:.0f} s, on the {size}", one / two >= 1.7


LOAD_GOAL = "150 a second, no errors, never locked"
TARGETS = [
    Target("Each student page, p95", "50 ms", _reads("page", 50)),
    Target("Each API read, p95", "50 ms", _reads("api", 50)),
    Target("Each teacher's and admin's page, p95", "150 ms", _reads("staff", 150)),
    Target("The home page in each state, against a view that does nothing", f"{HOME_TIMES}×", _home),
    Target("Mixed load on SQLite", LOAD_GOAL, _load("load")),
    Target("Mixed load on PostgreSQL and Redis", LOAD_GOAL, _load("load-postgresql")),
    Target("Student pages while training runs, p95", f"{TRAINING_MS} ms", _training),
    Target("Full recompute, with the lists", "15 minutes, 3 GB", _recompute),
    Target("Full reindex", "6 minutes", _reindex),
    Target("Ten times the data: each call's median", f"{PAGES_SLOWER}×", _tenfold_pages),
    Target("Ten times the data: each command", f"{BATCHES_SLOWER}×", _tenfold_batches),
    Target("`serve` to its first page; idle memory, with the demo's data", "5 s; 700 MB", _startup),
    Target("The recompute with two workers against one", "1.7×", _two_workers),
]
