"""What `rastaserver similar` prints."""

import itertools
import json
import sys
from collections.abc import Iterable

from rich.box import MINIMAL
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rastaserver.classroom.similar.comparison import CAUTION, Comparison
from rastaserver.classroom.similar.evidence import Place
from rastaserver.classroom.similar.scoring import Pair
from rastaserver.cli.terminal import counted, printable

_REGIONS_SHOWN = 4
_LINES_SHOWN = 20
_WIDTH_WHEN_PIPED = 160


def print_notes(comparison: Comparison) -> None:
    for note in comparison.notes:
        print(printable(note), file=sys.stderr)


def print_json(comparison: Comparison, pairs: Iterable[Pair]) -> None:
    """A line at a time, because a large class has millions of pairs."""
    paths = [submission.path for submission in comparison.submissions]
    print("[", end="")
    for number, (left, right, score) in enumerate(pairs):
        record = json.dumps({"left": paths[left], "right": paths[right], "score": score})
        print("," * (number > 0), record, sep="\n  ", end="")
    print("\n]")


def print_text(
    comparison: Comparison, pairs: list[Pair], listed: int | None, show: int, min_score: float
) -> None:
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_WHEN_PIPED)
    for pair in pairs[:listed]:
        print(_heading(comparison, pair))
    if listed and len(pairs) > listed:
        print(f"And {len(pairs) - listed:,} more; --top or --min-score lists them.")
    for pair in pairs[:show]:
        console.print(Text(f"\n{_heading(comparison, pair)}", "bold"), soft_wrap=True)
        _print_evidence(console, comparison, pair)
    found = f"{counted(len(pairs), 'pair')} scored {min_score:g} or more"
    print(f"\n{found} among {len(comparison.submissions)} submissions. {CAUTION}".lstrip("\n" * (not pairs)))


def _print_evidence(console: Console, comparison: Comparison, pair: Pair) -> None:
    evidence, size = comparison.evidence(pair), len(comparison.submissions)
    for detail in evidence.details:
        print(f"  Shared {detail.kind}, in {detail.holders} of {size} submissions: {printable(detail.text)}")
    if not evidence.regions:
        print("  No long stretch of code matches.")
    for region in evidence.regions[:_REGIONS_SHOWN]:
        print(f"\n  Matching code; its rarest part is in {region.holders} of {size} submissions")
        table = Table(box=MINIMAL, expand=True, show_edge=False)
        for place in (region.left, region.right):
            table.add_column(Text(printable(place.label)), ratio=1, overflow="fold")
        table.add_row(_excerpt(region.left), _excerpt(region.right))
        console.print(table)
    if (more := len(evidence.regions) - _REGIONS_SHOWN) > 0:
        print(f"  And {counted(more, 'shorter region')}; --html shows all.")


def _heading(comparison: Comparison, pair: Pair) -> str:
    left, right = comparison.submissions[pair.left], comparison.submissions[pair.right]
    return printable(f"{pair.score:.2f}  {left.path}  {right.path}")


def _excerpt(place: Place) -> Text:
    """The region's lines, with what lies outside it dimmed."""
    source, lines = place.file.source, []
    first, last = (source.whole.position(offset).line for offset in (place.start, place.end - 1))
    for number in range(first, min(last + 1, first + _LINES_SHOWN)):
        start, end = source.whole.line_span(number)
        cuts = (start, max(start, place.start), min(end, place.end), end)
        before, inside, after = (printable(source.text[a:b][:200]) for a, b in itertools.pairwise(cuts))
        shown_number = source.locate(start)[1].line + 1
        lines.append(Text.assemble((f"{shown_number:3} {before}", "dim"), inside, (after, "dim")))
    if last >= first + _LINES_SHOWN:
        lines.append(Text("    ...", "dim"))
    return Text("\n").join(lines)
