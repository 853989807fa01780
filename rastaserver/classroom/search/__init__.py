"""Finding functions from a description of what they do."""
