/** Finding a function from a description. */

import * as vscode from "vscode";
import { ExecuteCommandRequest, Location } from "vscode-languageclient/node";
import { messageOf, showError } from "./messages";
import { Server } from "./server";

export async function findFunction({ client }: Server): Promise<void> {
  if (!client) return showError("rastaserver is not running.");
  const open = vscode.window.activeTextEditor?.document.uri;
  const roots = vscode.workspace.workspaceFolders?.map(({ uri }) => uri) ?? (open ? [open] : []);
  const query = await vscode.window.showInputBox({ prompt: "What does the function do?" });
  if (!query?.trim()) return;

  const uris = roots.map((uri) => client.code2ProtocolConverter.asUri(uri));
  const params = { command: "rastaserver.search", arguments: [query, ...uris] };
  const progress = { title: "Searching", location: vscode.ProgressLocation.Notification, cancellable: true };
  const found: Location[] = await vscode.window.withProgress(progress, (_, token) =>
    client.sendRequest(ExecuteCommandRequest.type, params, token).catch((error) => {
      if (!token.isCancellationRequested) void showError(messageOf(error));
      return [];
    }),
  );
  if (!found.length) return;

  const items = found.map((location) => itemOf(client.protocol2CodeConverter.asLocation(location)));
  const chosen = await vscode.window.showQuickPick(Promise.all(items), { title: query });
  if (chosen) await vscode.commands.executeCommand("vscode.open", chosen.uri, { selection: chosen.range });
}

async function itemOf({ uri, range }: vscode.Location): Promise<vscode.QuickPickItem & vscode.Location> {
  const path = vscode.workspace.asRelativePath(uri);
  if (range.isEmpty) return { label: path, uri, range }; // A closed notebook.
  const { text } = (await vscode.workspace.openTextDocument(uri)).lineAt(range.start.line);
  return { label: text.trim(), description: `${path}:${range.start.line + 1}`, uri, range };
}
