"""Answers to the editor's requests."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from model_export.errors import UserError
from rastaserver.feedback import unclear_name
from rastaserver.feedback.completion import complete
from rastaserver.feedback.completion_context import word_at
from rastaserver.feedback.inline_completion import complete_line
from rastaserver.feedback.surprise import surprises_in
from rastaserver.lsp.actions import name_actions, quick_fixes
from rastaserver.lsp.buffers import Snapshot, key_of
from rastaserver.lsp.capabilities import format_actions, format_hover
from rastaserver.lsp.diagnostics import Diagnostics
from rastaserver.lsp.server import RENAME_KIND
from rastaserver.lsp.session import Session
from rastaserver.lsp.worker import Urgency, Worker
from rastaserver.model.model import Model
from rastaserver.text.document import Document, changed_span

_COMPLETION_KINDS = {
    "variable": types.CompletionItemKind.Variable,
    "function": types.CompletionItemKind.Function,
    "keyword": types.CompletionItemKind.Keyword,
    "member": types.CompletionItemKind.Property,
    "library member": types.CompletionItemKind.Property,
    "module": types.CompletionItemKind.Module,
    "builtin": types.CompletionItemKind.Function,
}
_CHANGE_WORTH_ANALYSING = 200


@dataclass(frozen=True)
class Request:
    worker: Worker
    unit: Diagnostics
    snapshot: Snapshot
    uri: str
    capabilities: types.ClientCapabilities

    def at(self, position: types.Position) -> tuple[int, Document | None]:
        offset = self.snapshot.offset(self.uri, position)
        return offset, self.snapshot.source.document_at(offset)


async def answer(handler: Callable[[Request, Any], Awaitable[Any]], session: Session, params: Any) -> Any:
    """Nothing, for a document that is not ours or while there is no model."""
    uri = getattr(
        getattr(params, "text_document", None) or getattr(params, "textDocument", None), "uri", None
    )
    if not isinstance(uri, str):
        raise JsonRpcInvalidParams("`textDocument.uri` is missing.")
    unit = session.unit(uri)
    snapshot = unit.snapshot if unit else None
    if not unit or not snapshot or session.loader.is_preparing:
        return None
    if all(key_of(buffer.uri) != key_of(uri) for buffer in snapshot.buffers):
        return None
    try:
        return await handler(Request(session.worker, unit, snapshot, uri, session.capabilities), params)
    except UserError as error:
        session.complain(str(error))
        return None


async def hover(request: Request, params: types.HoverParams) -> types.Hover | None:
    offset, _ = request.at(params.position)
    for finding in request.unit.shown:
        if finding.start <= offset < finding.end:
            contents = format_hover(request.capabilities, finding.rule.explanation)
            return types.Hover(contents, request.snapshot.place(finding.start, finding.end)[1])
    return None


async def code_actions(
    request: Request, params: types.CodeActionParams
) -> Sequence[types.CodeAction | types.Command]:
    (start, document), (end, _) = request.at(params.range.start), request.at(params.range.end)
    unit, snapshot, only = request.unit, request.snapshot, params.context.only

    def is_wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{getattr(each, 'value', each)}.") for each in only)

    findings = await unit.confirmed(start, end) if is_wanted("quickfix") else []
    # Editors ask on every cursor move, which must not run the model; and the fix of a slip must not wait.
    wants_names = (
        is_wanted(RENAME_KIND)
        and params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
        and all(finding.rule is unclear_name.RULE for finding in findings)
    )
    actions = []
    for finding in findings:
        if owner := snapshot.source.document_at(finding.start):
            shown = replace(finding, replacements=finding.replacements[:1]) if wants_names else finding
            actions += quick_fixes(snapshot, unit.program_of(owner), shown)
    if document and wants_names:
        actions += await request.worker.run(
            lambda model: name_actions(model, snapshot, unit.program_of(document), start), Urgency.AWAITED
        )
    return format_actions(request.capabilities, actions)


async def completions(request: Request, params: types.CompletionParams) -> types.CompletionList | None:
    offset, document = request.at(params.position)
    if document is None or not request.unit.settings.completion:
        return None

    def work(model: Model) -> list[types.CompletionItem]:
        program = request.unit.programs.get(document.language)
        change = program and changed_span(program.document.text, document.text)
        if (
            not program
            or not change
            or len(change.text) + change.end - change.start > _CHANGE_WORTH_ANALYSING
        ):
            program = request.unit.program_of(document)
        _, typed = request.snapshot.place(word_at(document, offset).start, offset)
        return [
            types.CompletionItem(
                each.text,
                kind=_COMPLETION_KINDS.get(each.kind, types.CompletionItemKind.Text),
                detail="rastaserver",
                sort_text=f"{rank:02}",
                text_edit=types.TextEdit(typed, each.text),
            )
            for rank, each in enumerate(complete(model, document, offset, program, while_typing=True))
        ]

    # Incomplete, so that the editor asks again as the prefix grows. The pass is reused.
    return types.CompletionList(True, await request.worker.run(work, Urgency.AWAITED))


async def inline_completions(
    request: Request, params: types.InlineCompletionParams
) -> list[types.InlineCompletionItem]:
    offset, document = request.at(params.position)
    if document is None or not request.unit.settings.inline_completion:
        return []
    text = await request.worker.run(lambda model: complete_line(model, document, offset), Urgency.AWAITED, 1)
    return [types.InlineCompletionItem(text, range=request.snapshot.place(offset, offset)[1])] if text else []


async def surprise(request: Request, _params: Any) -> list[dict[str, Any]]:
    """`rastaserver/surprise`: the heatmap of one document or cell."""
    found = []
    for document in request.snapshot.source.documents:
        program = await request.worker.run(
            partial(lambda d, _: request.unit.program_of(d), document), Urgency.BACKGROUND
        )
        bodies = await request.worker.run(
            partial(lambda p, model: model.form.cut(p), program), Urgency.BACKGROUND
        )
        for body in bodies:
            found += await request.worker.run(
                partial(surprises_in, program=program, body=body), Urgency.BACKGROUND, 1
            )
    places = ((each, *request.snapshot.place(each.start, each.end)) for each in found)
    return [
        {"range": span, "bits": round(each.bits, 2), "level": each.level, "expected": each.expected}
        for each, buffer, span in places
        if key_of(buffer.uri) == key_of(request.uri)
    ]
