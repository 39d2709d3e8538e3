"""The one reader and writer of tables. It needs neither a database nor Django's settings."""

from portal.core.tables.reading import Limits, read_table
from portal.core.tables.sheets import decode_text
from portal.core.tables.table import Column, Table, fold
from portal.core.tables.writing import csv_lines, write_table

__all__ = ["Column", "Limits", "Table", "csv_lines", "decode_text", "fold", "read_table", "write_table"]
