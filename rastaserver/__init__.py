"""A tutor's feedback for programming students, from a masked language model on their own machine."""

__version__ = "0.1.0"
