/** What rastaserver adds to the Language Server Protocol. */

import { NotificationType, Range, RequestType, TextDocumentIdentifier } from "vscode-languageclient/node";

export interface Status {
  state: "loading" | "preparing" | "ready" | "error";
  message: string;
  provider: string | null;
}

export interface Surprise {
  range: Range;
  bits: number;
  /** From 0, unremarkable, to 4. */
  level: number;
  expected: string;
}

export const StatusNotification = new NotificationType<Status>("rastaserver/status");
export const CheckedNotification = new NotificationType<{ uri: string; version: number }>(
  "rastaserver/checked",
);
export const SurpriseRequest = new RequestType<
  { textDocument: TextDocumentIdentifier },
  Surprise[] | null,
  void
>("rastaserver/surprise");
