from tests import campus
from tests.access.rules import ADMIN, Rule

RULES = [
    Rule("import_roster", ADMIN),
    Rule(
        "import_roster",
        ADMIN,
        "post",
        data=lambda world: {"file": campus.upload("a.csv", b"username\nann\n")},
    ),
    Rule("roster_links", ADMIN, "post", data=lambda world: {"first_id": 1, "last_id": 1}),
    Rule("import_catalogue", ADMIN),
    Rule(
        "import_catalogue",
        ADMIN,
        "post",
        data=lambda world: {"file": campus.upload("a.csv", b"title\nLoops\n")},
    ),
]
