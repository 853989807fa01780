/** Notifications. */

import * as vscode from "vscode";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A message may quote a project's file, and a notification would turn `[a](command:b)` in it into a link. */
export async function showError(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(message.replaceAll("](", "] ("), "Show Log")) {
    await vscode.commands.executeCommand("rastaserver.showLog");
  }
}

export async function withCancellableProgress(
  title: string,
  work: (signal: AbortSignal, report: (message: string) => void) => Promise<unknown>,
): Promise<void> {
  const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
  await vscode.window.withProgress(options, (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    return work(controller.signal, (message) => progress.report({ message }));
  });
}
