/** Shading each word by how much it surprises the model. */

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { messageOf } from "./messages";
import { Surprise, SurpriseRequest } from "./protocol";
import { DOCUMENTS, Server } from "./server";

const LEVELS = ["Slight surprise", "Some surprise", "Much surprise", "Most surprise"];

export class Heatmap implements vscode.Disposable {
  private isOn = false;
  private readonly shades = LEVELS.map((_, index) =>
    vscode.window.createTextEditorDecorationType({
      backgroundColor: new vscode.ThemeColor(`rastaserver.surprise${index + 1}`),
      borderRadius: "2px",
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    }),
  );
  private readonly listeners: vscode.Disposable[];
  private pending = new vscode.CancellationTokenSource();

  /** After an edit it waits for the check, so that findings always come first. */
  constructor(private readonly server: Server) {
    this.listeners = [
      server.onChecked(() => this.refresh()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length && isOurs(document)) this.pending.cancel();
      }),
    ];
  }

  toggle(): void {
    this.isOn = !this.isOn;
    this.pending.cancel();
    if (!this.isOn) for (const editor of vscode.window.visibleTextEditors) this.shade(editor, []);
    this.refresh();
  }

  dispose(): void {
    this.pending.cancel();
    for (const each of [...this.listeners, ...this.shades]) each.dispose();
  }

  private refresh(): void {
    const client = this.server.client;
    if (!this.isOn || !client) return;
    this.pending.cancel();
    const { token } = (this.pending = new vscode.CancellationTokenSource());
    const progress = { location: vscode.ProgressLocation.Window, title: "Measuring surprise" };
    void vscode.window.withProgress(progress, () =>
      this.measure(client, token).catch((error) => {
        if (!token.isCancellationRequested) client.outputChannel.error(messageOf(error));
      }),
    );
  }

  private async measure(client: LanguageClient, token: vscode.CancellationToken): Promise<void> {
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => isOurs(document))) {
      const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(editor.document);
      const surprises = await client.sendRequest(SurpriseRequest, { textDocument }, token);
      if (token.isCancellationRequested) return;
      this.shade(editor, surprises ?? []);
    }
  }

  private shade(editor: vscode.TextEditor, surprises: Surprise[]): void {
    this.shades.forEach((shade, index) =>
      editor.setDecorations(shade, surprises.filter(({ level }) => level === index + 1).map(decoration)),
    );
  }
}

function isOurs(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}

function decoration({ range: { start, end }, level, bits, expected }: Surprise): vscode.DecorationOptions {
  const guess = expected.trim() ? ` The model's first guess here is “${expected.trim()}”.` : "";
  return {
    range: new vscode.Range(start.line, start.character, end.line, end.character),
    hoverMessage: new vscode.MarkdownString().appendText(
      `${LEVELS[level - 1]} (${bits.toFixed(1)} bits).${guess}`,
    ),
  };
}
