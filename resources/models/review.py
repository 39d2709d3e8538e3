"""Review before publication, and reports from readers."""
