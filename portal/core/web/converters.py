from django.urls.converters import IntConverter


class IdConverter(IntConverter):
    """`<id:name>` in a path: a number small enough for the database to look up."""

    regex = "[0-9]{1,18}"
