/** `rastaserver doctor`, for students who have no terminal open. */

import * as vscode from "vscode";
import { PrivateEnvironment } from "./environment";
import { locateServer } from "./locate";
import { withCancellableProgress } from "./messages";
import { run } from "./programs";
import { serverSettings } from "./settings";

export async function runDoctor(
  environment: PrivateEnvironment,
  output: vscode.OutputChannel,
): Promise<void> {
  const server = await locateServer(environment);
  if (!server) return vscode.commands.executeCommand("rastaserver.install");
  const settings = serverSettings();
  const options = ["model", "device"].flatMap((key) => (settings[key] ? [`--${key}=${settings[key]}`] : []));
  const command = { program: server.program, args: [...server.args, "doctor", ...options] };
  output.clear();
  output.show(true);
  await withCancellableProgress("Running rastaserver doctor", (signal) =>
    run(command, { signal, onOutput: (text) => output.append(text) }).catch(
      (error: NodeJS.ErrnoException) => {
        // With an exit status, the doctor has said what is wrong.
        if (typeof error.code !== "number") output.appendLine(error.message);
      },
    ),
  );
}
