"""Where downloads and installed bundles are kept."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    if chosen := os.environ.get("RASTASERVER_HOME"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_cache_path("rastaserver", appauthor=False)
