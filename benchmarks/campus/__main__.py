"""Builds a made-up campus and one a tenth of its size, measures the portal on both, and reports in Markdown.

    python -m benchmarks.campus FOLDER
    python -m benchmarks.campus FOLDER pages --size campus --only /search/ --only "/ ("

With no step named, it does those of which FOLDER holds no result. A step that is named is done again, after any
building that it needs. Each step is stopped at a limit of time, and its result is saved as it ends. The report of all
that FOLDER holds is in FOLDER/report.md. It needs Linux and wrk.
"""

import argparse
import json
import multiprocessing
import sys
import time
from pathlib import Path

from benchmarks.campus import report
from benchmarks.campus.steps import CAMPUS, STEPS, TENTH, Work, perform


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    names = [step.name for step in STEPS]
    parser.add_argument("folder", type=Path)
    parser.add_argument("steps", nargs="*", metavar="step", help=f"{', '.join(names)}, or report alone")
    parser.add_argument(
        "--size", choices=[CAMPUS, TENTH], help="only this one; a named step runs at it whatever is usual"
    )
    parser.add_argument("--students", type=int, default=20_000, help="of the campus, when it is filled")
    parser.add_argument("--requests", type=int, default=30, help="for each page")
    parser.add_argument("--seconds", type=int, default=30, help="of load, and of each stage of training")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="TEXT",
        help="only calls and commands whose name holds this, printed and kept out of the report; may be repeated",
    )
    options = parser.parse_intermixed_args()
    if unknown := set(options.steps) - {*names, "report"}:
        parser.error(f"there is no step {', '.join(unknown)}")
    return options


def _plan(options: argparse.Namespace) -> list[Work]:
    works = [
        Work(
            step,
            options.folder.resolve() / size,
            options.students // (10 if size == TENTH else 1),
            options.requests,
            options.seconds,
            tuple(options.only),
        )
        for step in STEPS
        for size in (TENTH, CAMPUS)
    ]
    asked = [work for work in works if _is_asked(work, options)]

    def is_needed(work: Work) -> bool:
        later = [each for each in works[works.index(work) + 1 :] if each in asked and each.step.needs_campus]
        return (
            work.step.builds
            and not work.result.exists()
            and any(each.folder == work.folder for each in later)
        )

    return [work for work in works if work in asked or is_needed(work)]


def _is_asked(work: Work, options: argparse.Namespace) -> bool:
    size = work.folder.name
    if not options.steps:
        return size in work.step.sizes and options.size in (None, size) and not work.result.exists()
    sizes = [options.size] if options.size else work.step.sizes or [TENTH]
    return work.step.name in options.steps and size in sizes


def _succeeds(work: Work) -> bool:
    print(f"{work.step.name}, {work.folder.name}…", file=sys.stderr, end=" ", flush=True)
    for stale in work.folder.glob("*.json") if work.step is STEPS[0] else [work.result]:
        stale.unlink(missing_ok=True)
    process = multiprocessing.get_context("spawn").Process(target=perform, args=[work])
    start = time.monotonic()
    process.start()
    try:
        process.join(60 * work.step.most_minutes)
    finally:
        process.terminate()
        process.join()
    print(f"{'failed after ' * bool(process.exitcode)}{time.monotonic() - start:.0f} s", file=sys.stderr)
    return not process.exitcode


def _saved(folder: Path, suffix: str = "") -> report.Results:
    paths = {
        (size, step.name): folder / size / f"{step.name}{suffix}.json"
        for step in STEPS
        for size in (CAMPUS, TENTH)
    }
    return {key: json.loads(path.read_text()) for key, path in paths.items() if path.exists()}


def main() -> None:
    options = _options()
    failed: list[Work] = []
    options.folder.mkdir(parents=True, exist_ok=True)
    for earlier in options.folder.glob("*/*-part.json"):
        earlier.unlink()
    for work in _plan(options):
        is_unbuilt = any(each.step.builds and each.folder == work.folder for each in failed)
        if (is_unbuilt and work.step.needs_campus) or not _succeeds(work):
            failed.append(work)
    whole = report.whole(_saved(options.folder))
    (options.folder / "report.md").write_text(whole)
    print(report.details(_saved(options.folder, "-part")) if options.only else whole)
    if failed:
        sys.exit(f"Failed: {', '.join(f'{work.step.name} ({work.folder.name})' for work in failed)}.")


if __name__ == "__main__":
    main()
