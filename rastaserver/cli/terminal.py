"""Findings with carets, and the heatmap, for a person to read."""

import io
import re
import sys

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from rastaserver.cli.batch import Result
from rastaserver.feedback import unclear_name
from rastaserver.feedback.finding import Finding
from rastaserver.text.document import Span

_COLOURS = {"warning": "yellow", "information": "blue", "hint": "cyan"}
_SHADES = ("", "black on #fff3bf", "black on #ffd88a", "black on #ffab70", "black on #ff7b72")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_AROUND = 100


def print_text(results: list[Result], failure_count: int) -> None:
    console = Console(soft_wrap=True)
    _print(console, results)
    if not results:
        return
    count = sum(len(result.findings) for result in results)
    omissions = []
    if line_count := sum(each.last - each.first + 1 for result in results for each in result.skipped_lines):
        omissions.append(f"{counted(line_count, 'line')} with syntax errors")
    if failure_count:
        omissions.append(f"{counted(failure_count, 'other file')}")
    caveat = f", but {' and '.join(omissions)} could not be checked" if omissions else ""
    console.print(Text(f"{counted(count, 'finding')} in {counted(len(results), 'file')}{caveat}.", "bold"))


def print_heatmap_page(results: list[Result], _failure_count: int) -> None:
    console = Console(file=io.StringIO(), record=True, soft_wrap=True, color_system="truecolor")
    _print(console, results)
    sys.stdout.buffer.write(console.export_html().encode())


def describe_skipped_lines(result: Result) -> str:
    lines = ", ".join(map(str, result.skipped_lines))
    return f"{printable(str(result.path))}: skipped because of syntax errors: {lines}"


def _print(console: Console, results: list[Result]) -> None:
    for result in results:
        if result.surprises is not None:
            console.print(_heatmap(result))
        for finding in result.findings:
            console.print(_finding(result, finding))
        if result.skipped_lines:
            console.print(Text(describe_skipped_lines(result)))


def _finding(result: Result, finding: Finding) -> Text:
    source, rule = result.source, finding.rule
    cell, (line, column) = source.locate(finding.start)
    start, end = source.whole.line_span(source.whole.position(finding.start).line)
    before = printable(source.text[max(start, finding.start - _AROUND) : finding.start])
    marked = printable(source.text[finding.start : min(finding.end, end)])
    after = printable(source.text[finding.end : min(end, finding.end + _AROUND)])
    place = (
        f"{printable(str(result.path))}{f':cell {cell + 1}' if source.cells else ''}:{line + 1}:{column + 1}"
    )
    colour, margin = f"bold {_COLOURS[rule.severity]}", " " * len(str(line + 1))
    text = Text.assemble(
        *(
            (f"{place}: ", "bold"),
            (f"{rule.severity}[{rule.code}]", colour),
            f" {printable(finding.message)}\n",
        ),
        f"  {line + 1} | {before}{marked}{after}\n",
        *(f"  {margin} | {' ' * cell_len(before)}", ("^" * max(cell_len(marked), 1), colour), "\n"),
    )
    if rule is unclear_name.RULE:
        text.append(f"  {margin} = other names: {', '.join(finding.replacements)}\n")
    elif finding.replacements:
        text.append(f"  {margin} = perhaps: {before.lstrip()}").append(
            printable(finding.replacements[0]), "bold green"
        )
        text.append(f"{after}\n")
    return text


def _heatmap(result: Result) -> Text:
    source = result.source
    text = Text.assemble((f"{printable(str(result.path))}", "bold"), "   surprise: none ")
    for shade, word in zip(_SHADES[1:], ("slight", "some", "much", "most"), strict=True):
        text.append(f" {word} ", shade)
    code = Text(_CONTROL.sub(" ", source.text))
    for surprise in result.surprises or ():
        code.stylize(_SHADES[surprise.level], surprise.start, surprise.end)
    for number, (start, end) in enumerate(source.cells or (Span(0, len(source.text)),), 1):
        text.append(f"\n-- cell {number} --\n" if source.cells else "\n").append(code[start:end])
    return text.append("\n")


def printable(text: str) -> str:
    """A student's file must not steer the terminal."""
    return _CONTROL.sub("?", text.replace("\t", "    "))


def counted(count: int, noun: str) -> str:
    return f"{count or 'No'} {noun}{'s' * (count != 1)}"
