"""Findings kept on disk, so that an unchanged file is not checked again. Losing them costs only time."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

import rastaserver
from model_export.bundle import Bundle
from model_export.errors import UserError
from model_export.home import home
from rastaserver.feedback.checking import RULES
from rastaserver.feedback.finding import Finding
from rastaserver.feedback.kept_names import kept_names
from rastaserver.settings import Settings
from rastaserver.text.source import Source

_KEPT_SECONDS = 30 * 24 * 3600
_RULES = {rule.code: rule for rule in RULES}


class StoredFindings:
    def __init__(self, bundle: Bundle) -> None:
        self._folder = home() / "findings"
        package = Path(rastaserver.__file__).parent
        code = [
            (path.name, path.stat().st_mtime_ns)
            for glob in ("*.py", "*.scm", "*.json")
            for path in package.rglob(glob)
        ]
        self._identity = (bundle.manifest, sorted(code))
        with suppress(OSError):
            for path in self._folder.iterdir():
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                    path.unlink()

    def load(self, source: Source, settings: Settings) -> list[Finding] | None:
        with suppress(OSError, UserError, msgspec.DecodeError):
            stored = msgspec.json.decode(self._path(source, settings).read_bytes(), type=list[Finding])
            return [replace(finding, rule=_RULES[finding.rule.code]) for finding in stored]
        return None

    def get(self, source: Source, settings: Settings, compute: Callable[[], list[Finding]]) -> list[Finding]:
        if (findings := self.load(source, settings)) is not None:
            return findings
        findings = compute()
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            self._path(source, settings).write_bytes(msgspec.json.encode(findings))
        return findings

    def _path(self, source: Source, settings: Settings) -> Path:
        text = ascii([(each.text, each.language, each.chunks) for each in source.documents])
        key = msgspec.json.encode(
            (self._identity, text, settings, kept_names(settings)), order="deterministic"
        )
        return self._folder / hashlib.sha256(key).hexdigest()
