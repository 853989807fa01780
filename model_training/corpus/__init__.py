"""Training text: whole source files from openly licensed packages, deduplicated and split by package."""
