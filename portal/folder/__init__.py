"""The data folder: one format for imports, exports and offline runs. See docs/data-formats.md."""
