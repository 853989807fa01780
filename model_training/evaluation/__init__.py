"""Scoring the product's own findings, and calibrating them. Nothing here needs torch."""
