from pathlib import Path

import jinja2
from django.core.management.commands import makemessages
from jinja2.ext import extract_from_ast


class JinjaFile(makemessages.BuildFile):
    def preprocess(self) -> None:
        """Write a template's messages as Python calls, each on its own line number, for xgettext to read."""
        if not self.is_templatized:
            return
        source = Path(self.path).read_text(encoding="utf-8")
        tree = jinja2.Environment(extensions=["jinja2.ext.i18n"]).parse(source, filename=self.path)
        lines = [""] * (source.count("\n") + 1)
        for number, function, texts in extract_from_ast(tree, babel_style=False):
            lines[number - 1] += f"{function}({', '.join(map(repr, texts))}); "  # type: ignore[arg-type]
        Path(self.work_path).write_text("\n".join(lines), encoding="utf-8")


class Command(makemessages.Command):
    """Django's command, for templates written in Jinja2."""

    build_file_class = JinjaFile
