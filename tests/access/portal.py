from portal.core.models import Job
from tests.access.accounts import someone
from tests.access.rules import ADMIN, ANYONE, CONTROLLERS, SIGNED_IN, Rule

RULES = [
    Rule("manage", ADMIN | {"reviewer", "moderator"}),
    Rule("set_language", ANYONE, "post"),
    Rule("demo_sign_in", set(), "post", data=lambda world: {"account": "admin"}),
    Rule("health", ANYONE),
    Rule("branding", ANYONE, args=lambda world: ["any", "logo"]),
    Rule("accounts:site_settings", ADMIN, "post", data=lambda world: {"branding": "", "colour": "#a41f36"}),
    Rule("own_data", SIGNED_IN),
    Rule("download_data", ADMIN | {"student"}, "post", someone),
    Rule("account_data", ADMIN, "post", someone, lambda world: {"confirmation": "student"}),
    Rule("access", SIGNED_IN, data=lambda world: {"person": "student", "title": "solutions"}),
    Rule("access", CONTROLLERS, data=lambda world: {"person": "student", "resource": world.resource.pk}),
    Rule("status", ADMIN),
    Rule("failed_job", ADMIN, "post", lambda world: [Job.objects.create(name="x", has_failed=True).pk]),
    Rule("audit_log", ADMIN),
    Rule("audit_export", ADMIN),
    Rule("api:personal_data", ADMIN | {"student"}, args=someone),
    Rule("api:personal_data", ADMIN | {"student"}, "delete", someone),
    Rule("api:access", CONTROLLERS, args=lambda world: [world.resource.pk, world.student.pk]),
    Rule("api:docs", ANYONE - {"suspended"}),
    Rule("api:schema", ANYONE - {"suspended"}),
]
