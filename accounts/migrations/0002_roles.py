from typing import Any

from django.db import migrations

PERMISSIONS = {
    "student": [],
    "teacher": ["teach"],
    "admin": ["teach", "review", "moderate", "manage_resources", "manage_accounts", "manage_portal"],
}


def create_roles(apps: Any, schema_editor: Any) -> None:
    for name, permissions in PERMISSIONS.items():
        apps.get_model("accounts", "Role").objects.get_or_create(
            name=name, defaults={"permissions": permissions}
        )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [migrations.RunPython(create_roles, migrations.RunPython.noop)]
