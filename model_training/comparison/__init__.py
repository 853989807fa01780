"""Small models trained on an equal budget, one factor changed at a time."""
