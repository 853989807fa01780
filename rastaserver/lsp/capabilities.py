"""Adapting responses to the capabilities that the client declared."""

import re
from collections.abc import Sequence

from lsprotocol import types
from lsprotocol.converters import get_converter

APPLY_EDIT_COMMAND = "rastaserver.applyEdit"
_MARKDOWN_SYNTAX = re.compile(r"^```\w*\n|\*\*(?=\w)(.+?)\*\*", re.MULTILINE)


def format_hover(capabilities: types.ClientCapabilities, markdown: str) -> types.MarkupContent:
    """In the client's preferred format. Markdown is the protocol's default."""
    hover = capabilities.text_document and capabilities.text_document.hover
    if hover and hover.content_format and hover.content_format[0] != types.MarkupKind.Markdown:
        return types.MarkupContent(types.MarkupKind.PlainText, _MARKDOWN_SYNTAX.sub(r"\1", markdown))
    return types.MarkupContent(types.MarkupKind.Markdown, markdown)


def format_actions(
    capabilities: types.ClientCapabilities, actions: list[types.CodeAction]
) -> Sequence[types.CodeAction | types.Command]:
    workspace, text_document = capabilities.workspace, capabilities.text_document
    if not (workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes):
        for action in actions:
            action.edit = action.edit and _remove_versions(action.edit)
    code_action = text_document and text_document.code_action
    if code_action and not code_action.code_action_literal_support and workspace and workspace.apply_edit:
        serialize = get_converter().unstructure
        return [
            types.Command(each.title, APPLY_EDIT_COMMAND, arguments=[serialize(each.edit)])
            for each in actions
        ]
    return actions


def _remove_versions(edit: types.WorkspaceEdit) -> types.WorkspaceEdit:
    return types.WorkspaceEdit(
        changes={
            change.text_document.uri: [each for each in change.edits if isinstance(each, types.TextEdit)]
            for change in edit.document_changes or ()
            if isinstance(change, types.TextDocumentEdit)
        }
    )
