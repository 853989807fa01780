"""Finding rastaserver's settings in a configuration object, which a client may share between servers."""

import difflib
from typing import Any

from rastaserver.settings import Settings

SECTION = "rastaserver"
_MIN_KEY_SIMILARITY = 0.85


def extract_settings(configuration: Any) -> dict[str, Any] | None:
    """The settings under `SECTION` or at the top level. None if `configuration` is not for this server."""
    if not isinstance(configuration, dict):
        return None
    if SECTION in configuration:
        return configuration[SECTION] if isinstance(configuration[SECTION], dict) else {}
    # No setting is a table or has a dot, so such a key is another server's.
    flat = {key.removeprefix(f"{SECTION}."): value for key, value in configuration.items()}
    values = {key: value for key, value in flat.items() if "." not in key and not isinstance(value, dict)}
    keys = Settings.__struct_encode_fields__
    is_ours = any(difflib.get_close_matches(key, keys, 1, _MIN_KEY_SIMILARITY) for key in values)
    return values if is_ours else None
