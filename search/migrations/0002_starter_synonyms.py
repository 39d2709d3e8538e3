from typing import Any

from django.db import migrations


def add_starter_synonyms(apps: Any, schema_editor: Any) -> None:
    from search.engine.synonyms import starter_rules  # Here, since every command loads this file.

    rule = apps.get_model("search", "SynonymRule")
    rule.objects.bulk_create([rule(text=text) for text in reversed(starter_rules())], ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]
    operations = [migrations.RunPython(add_starter_synonyms, migrations.RunPython.noop)]
