"""Indexing, matching and ranking: text and arrays in, ids out. Nothing here imports Django."""
