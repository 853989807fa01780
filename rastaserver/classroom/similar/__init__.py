"""Submissions that share more than the rest of the class does. Evidence, never a verdict."""
