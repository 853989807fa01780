"""Code actions: fixes, ignore comments and renames."""

from collections.abc import Iterable, Iterator

from lsprotocol import types

from rastaserver.feedback import unclear_name
from rastaserver.feedback.finding import Finding
from rastaserver.feedback.ignoring import ignore_edit
from rastaserver.feedback.naming import suggest_names
from rastaserver.feedback.renaming import is_exported, obstacle, rename
from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program
from rastaserver.lsp.buffers import Snapshot
from rastaserver.lsp.diagnostics import diagnostic_of
from rastaserver.lsp.server import RENAME_KIND
from rastaserver.model.model import Model
from rastaserver.text.document import Edit

Titled = tuple[str, list[Edit]]


def quick_fixes(snapshot: Snapshot, program: Program, finding: Finding) -> list[types.CodeAction]:
    """None is marked as preferred: editors apply a preferred fix unseen, and ours are guesses."""
    fixes: list[Titled] = []
    if finding.rule is not unclear_name.RULE:
        fixes = [
            (f"Change to `{text.strip()}`", [Edit(finding.start, finding.end, text)])
            for text in finding.replacements
        ]
    elif binding := program.occurrence_at[finding.start].binding:
        fixes = list(_renames(program, binding, finding.replacements))
    if edit := ignore_edit(program, finding):
        fixes.append((f"Ignore {finding.rule.code} on this line", [edit]))
    diagnostics = [diagnostic_of(snapshot, finding)]
    return [
        types.CodeAction(
            title, types.CodeActionKind.QuickFix, diagnostics, edit=snapshot.workspace_edit(edits)
        )
        for title, edits in fixes
    ]


def name_actions(model: Model, snapshot: Snapshot, program: Program, offset: int) -> list[types.CodeAction]:
    occurrence = program.occurrence_around(offset)
    binding = occurrence.binding if occurrence else None
    if binding is None or obstacle(program, binding):
        return []
    return [
        types.CodeAction(title, RENAME_KIND, edit=snapshot.workspace_edit(edits))
        for title, edits in _renames(program, binding, suggest_names(model, program, binding))
    ]


def _renames(program: Program, binding: Binding, names: Iterable[str]) -> Iterator[Titled]:
    caveat = " (other files may use it)" if is_exported(program, binding) else ""
    for name in names:
        if edits := rename(program, binding, name):
            yield f"Rename `{binding.name}` to `{name}`{caveat}", edits
