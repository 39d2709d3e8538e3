from django.urls.converters import IntConverter

LARGEST_ID = 2**63 - 1


class IdConverter(IntConverter):
    """`<id:name>` in a path: a number small enough for the database to look up."""

    regex = "[0-9]{1,18}"
