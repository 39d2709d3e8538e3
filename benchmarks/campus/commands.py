"""Times each command from the start of Python to its end, with the peak memory of all its processes.

`restore` and `import_data` fill an empty home from what `backup` and `export_data` wrote. The roster names every
student, moves each up a year, and adds one new student in twenty. `evaluate` and `offline` would train for as long
as `recompute` does, so with the others they use the popular baseline, which leaves their reading and scoring;
the step "evaluate" compares all the methods. `demo` is in the step "startup", and `serve` and its parts are in most.
"""

from pathlib import Path

from accounts.models import User
from benchmarks.campus.processes import timed_command
from benchmarks.campus.steps import Work
from recommender.models import StudentLists

FILES_IMPORTED = 100


def reindex(work: Work) -> dict:
    return {"commands": {"reindex": timed_command("reindex", log=work.log)}}


def recompute(work: Work) -> dict:
    figures = timed_command("recompute", "--force", log=work.log)
    return {"commands": {"recompute": figures}, "lists": StudentLists.objects.count()}


def evaluate(work: Work) -> dict:
    return {"commands": {"evaluate": timed_command("evaluate", log=work.log)}}


# A word in capitals is a file or folder. Those that start with "+" run in an empty home.
LINES = [
    "token admin0",
    "doctor",
    "adopt_settings",
    "backup BACKUP",
    "+restore BACKUP",
    "export_data FOLDER",
    "+import_data FOLDER",
    "evaluate --model popular",
    "offline rank FOLDER --model popular --ask STUDENTS --out LISTS",
    "import_users ROSTER --no-mail",
    "import_files FILES --owner admin0",
]


def time_commands(work: Work) -> dict:
    _write_inputs(work.scratch)
    rows = {}
    for number, line in enumerate(filter(work.wants, LINES)):
        home = work.scratch / f"empty-{number}" if line.startswith("+") else None
        name = line.removeprefix("+")
        arguments = [_path(work.scratch, word) if word.isupper() else word for word in name.split()]
        if home:
            timed_command("migrate", log=work.log, home=home)
        rows[name] = timed_command(*arguments, log=work.log, home=home)
    return {"commands": rows}


def _path(folder: Path, word: str) -> Path:
    return folder / (f"{word}.csv" if word in ("STUDENTS", "LISTS", "ROSTER") else word)


def _write_inputs(folder: Path) -> None:
    students = list(User.objects.filter(role="student").values_list("username", "name", "year"))
    _path(folder, "STUDENTS").write_text("\n".join(["user", *(username for username, _, _ in students)]))
    new = [(f"new{n}", f"New student {n}", 0) for n in range(len(students) // 20)]
    roster = (f"{username},{name},{(year or 0) + 1}" for username, name, year in students + new)
    _path(folder, "ROSTER").write_text("\n".join(["username,name,year", *roster]))
    (files := _path(folder, "FILES")).mkdir()
    for number in range(FILES_IMPORTED):
        (files / f"Notes {number}.txt").write_text(f"Made-up notes, part {number}.\n" * 500)
