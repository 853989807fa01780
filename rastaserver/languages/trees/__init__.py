"""Syntax trees as text, after Raevskiy's RASTaBERTa (2022). `docs/trees.md` gives the format."""
