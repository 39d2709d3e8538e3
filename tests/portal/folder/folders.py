"""Small data folders, and the commands that take them."""

from io import StringIO

from django.core.management import call_command


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / f"{name}.csv").write_text(content, encoding="utf-8")
    return folder


def run(command, *arguments):
    output = StringIO()
    call_command(command, *map(str, arguments), stdout=output)
    return output.getvalue()


def import_files(folder, *options, **files):
    return run("import_data", write(folder, **files), *options)
