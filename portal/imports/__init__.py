"""Rosters and catalogues: one table each, previewed row by row and then applied."""
