from tests.access.rules import ADMIN, ANYONE, Rule

RULES = [
    Rule("manage", ADMIN | {"reviewer", "moderator"}),
    Rule("set_language", ANYONE, "post"),
    Rule("demo_sign_in", set(), "post", data=lambda world: {"account": "admin"}),
    Rule("health", ANYONE),
    Rule("api:schema", ANYONE - {"suspended"}),
]
