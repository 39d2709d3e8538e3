"""The ids that resources and study groups have in a data folder."""

from zlib import crc32

from django.db.models import QuerySet


def folder_ids(rows: QuerySet) -> dict[int, str]:
    """By primary key: the id that a row was imported with, or else one made for it.

    A made id includes the row's time of creation, so that another portal's row 12 is not taken for ours.
    """
    return {
        pk: import_id or f"{pk}-x{crc32(created_at.isoformat().encode()):08x}"
        for pk, import_id, created_at in rows.values_list("pk", "import_id", "created_at").iterator()
    }


def keys_by_folder_id(rows: QuerySet) -> dict[str, int]:
    return {folder_id: pk for pk, folder_id in folder_ids(rows).items()}
