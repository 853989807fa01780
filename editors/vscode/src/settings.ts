/** What the user has set. Defaults are never sent, because they would override a course's own file. */

import * as vscode from "vscode";
import { contributes } from "../package.json";

const DECLARED: Record<string, { type: unknown; scope?: string }> = contributes.configuration.properties;
export const PATH_SETTING = "rastaserver.path";

export function configuredPath(): string | undefined {
  return valueSetFor<string>(PATH_SETTING)?.trim() || undefined;
}

/** Under the server's own keys: `rastaserver.keepNames` becomes `keep-names`. */
export function serverSettings(): Record<string, unknown> {
  return Object.fromEntries(
    Object.keys(DECLARED)
      .filter((name) => name !== PATH_SETTING)
      .map((name) => [serverKey(name), valueSetFor(name) ?? null]),
  );
}

/** A setting of the machine's scope, such as the program or the model, never comes from a workspace. */
function valueSetFor<T>(name: string): T | undefined {
  const values = vscode.workspace.getConfiguration().inspect<T>(name);
  const fromWorkspace = DECLARED[name]?.scope === "machine" ? undefined : values?.workspaceValue;
  return fromWorkspace ?? values?.globalValue;
}

function serverKey(name: string): string {
  return name.replace("rastaserver.", "").replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}
