"""The names that a course's tests may rely on."""

from functools import lru_cache
from pathlib import Path

from model_export.errors import UserError
from rastaserver.languages.program import analyse
from rastaserver.settings import Settings
from rastaserver.sources import find_sources, read_source


def kept_names(settings: Settings) -> frozenset[str]:
    if settings.starter is None:
        return settings.keep_names
    starter = Path(settings.starter)
    if not starter.exists():
        raise UserError(f"the setting `starter` names {starter}, which does not exist")
    return settings.keep_names.union(
        *(_names_in(path, path.stat().st_mtime_ns) for path in find_sources(starter))
    )


@lru_cache(maxsize=1_000)
def _names_in(path: Path, _modified: int) -> frozenset[str]:
    try:
        programs = [analyse(document) for document in read_source(path).documents]
    except UserError as error:
        raise UserError(f"the starter file {path} cannot be used: {error}") from error
    return frozenset(occurrence.name for program in programs for occurrence in program.occurrences)
