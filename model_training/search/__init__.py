"""Tuning the encoder that search uses."""
