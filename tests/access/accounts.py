from accounts.actors import SYSTEM
from accounts.models import Role, Token
from accounts.services.passwords import password_link
from accounts.services.setup import change_site_settings
from accounts.services.tokens import create_token
from tests.access.rules import ADMIN, ANYONE, SIGNED_IN, Rule


def someone(world):
    return [world.student.pk]


def token_of_student(world):
    create_token(actor=SYSTEM, user=world.student, name="theirs")
    return [Token.objects.get(name="theirs").pk]


def link_parts(world):
    return password_link(actor=SYSTEM, user_id=world.student.pk).strip("/").split("/")[-2:]


def once_open(world):
    change_site_settings(actor=SYSTEM, registration_open=True)
    return []


NEWCOMER = {"username": "newcomer", "password": "a long made-up password", "role": "student"}

RULES = [
    Rule("accounts:sign_in", ANYONE),
    Rule("accounts:sign_out", SIGNED_IN, "post"),
    Rule("accounts:register", set()),
    Rule("accounts:register", set(), "post", data=lambda world: NEWCOMER),
    Rule("accounts:register", ANYONE, "post", once_open, lambda world: NEWCOMER),
    Rule("accounts:first_admin", set(), "post", lambda world: ["guess"], lambda world: NEWCOMER),
    Rule("accounts:forgot_password", ANYONE),
    Rule("accounts:set_password", ANYONE, args=link_parts),
    Rule("accounts:profile", SIGNED_IN),
    Rule("accounts:change_password", SIGNED_IN),
    Rule("accounts:tokens", SIGNED_IN),
    Rule("accounts:revoke_token", {"student"}, "post", token_of_student),
    Rule("accounts:list", ADMIN),
    Rule("accounts:new", ADMIN, "post", data=lambda world: NEWCOMER),
    Rule("accounts:account", ADMIN, args=someone),
    Rule("accounts:account", ADMIN, "post", someone, lambda world: {"role": "admin"}),
    Rule("accounts:suspend", ADMIN, "post", someone),
    Rule("accounts:password_link", ADMIN, "post", someone),
    Rule("accounts:site_settings", ADMIN, "post"),
    Rule("accounts:change_many", ADMIN, "post", data=lambda world: {"action": "links", "everyone": "on"}),
    Rule("accounts:roles", ADMIN),
    Rule("accounts:roles", ADMIN, "post", data=lambda world: {"name": "Assistant"}),
    Rule("accounts:role", ADMIN, "post", lambda world: ["teacher"]),
    Rule("accounts:delete_role", ADMIN, "post", lambda world: [Role.objects.create(name="spare").name]),
    Rule("api:me", SIGNED_IN),
    Rule("api:me", SIGNED_IN, "patch", data=lambda world: {"name": "New"}),
    Rule("api:tokens", SIGNED_IN),
    Rule("api:tokens", SIGNED_IN, "post", data=lambda world: {"name": "New"}),
    Rule("api:token", {"student"}, "delete", token_of_student),
    Rule("api:accounts", ADMIN),
    Rule("api:accounts", ADMIN, "post", data=lambda world: NEWCOMER),
    Rule("api:account", ADMIN, args=someone),
    Rule("api:account", ADMIN, "patch", someone, lambda world: {"role": "admin"}),
    Rule("api:password_link", ADMIN, "post", someone),
    Rule("api:roles", ADMIN),
    Rule("api:people", SIGNED_IN),
]
