"""The output formats of `check`."""

import json
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from rastaserver import __version__
from rastaserver.cli.batch import Result
from rastaserver.cli.terminal import describe_skipped_lines, print_heatmap_page, print_text
from rastaserver.feedback.checking import RULES
from rastaserver.feedback.finding import Finding

_SARIF_LEVELS = {"warning": "warning", "information": "note", "hint": "note"}
# Square brackets would make a link, and braces a placeholder.
_SARIF_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def print_json(results: list[Result], _failure_count: int) -> None:
    _report_skipped_lines(results)
    print(
        json.dumps([_record(result, finding) for result in results for finding in result.findings], indent=2)
    )


def print_sarif(results: list[Result], failure_count: int) -> None:
    _report_skipped_lines(results)
    rules = [
        {
            "id": rule.code,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": f"{rule.summary} It is a model's prediction, and may be wrong."},
            "help": {"text": rule.explanation, "markdown": rule.explanation},
            "defaultConfiguration": {"level": _SARIF_LEVELS[rule.severity]},
        }
        for rule in RULES
    ]
    run = {
        "tool": {"driver": {"name": "rastaserver", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not failure_count}],
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(result, finding) for result in results for finding in result.findings],
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    print(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2))


def _report_skipped_lines(results: list[Result]) -> None:
    for result in results:
        if result.skipped_lines:
            print(describe_skipped_lines(result), file=sys.stderr)


def _record(result: Result, finding: Finding) -> dict[str, Any]:
    return {
        "path": str(result.path),
        **result.source.coordinates(finding.start, finding.end),
        "code": finding.rule.code,
        "severity": finding.rule.severity,
        "message": finding.message,
        "confidence": round(finding.confidence, 6),
        "replacements": list(finding.replacements),
    }


def _sarif_result(result: Result, finding: Finding) -> dict[str, Any]:
    record, path = _record(result, finding), result.path
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    message = finding.message
    # A region points into a notebook's JSON, not at the cell. GitHub refuses a result without one.
    if "cell" in record:
        location["region"] = {"startLine": 1}
        message = f"Cell {record['cell']}, line {record['line']}: {message}"
    else:
        keys = {
            "startLine": "line",
            "startColumn": "column",
            "endLine": "end_line",
            "endColumn": "end_column",
        }
        location["region"] = {theirs: record[ours] for theirs, ours in keys.items()}
    return {
        "ruleId": finding.rule.code,
        "level": _SARIF_LEVELS[finding.rule.severity],
        "message": {"text": message.translate(_SARIF_ESCAPES)},
        "locations": [{"physicalLocation": location}],
        "properties": {"confidence": record["confidence"], "replacements": record["replacements"]},
    }


REPORTERS: dict[str, Callable[[list[Result], int], None]] = {
    "text": print_text,
    "json": print_json,
    "sarif": print_sarif,
    "html": print_heatmap_page,
}
