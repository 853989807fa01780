/** The first run, as the student sees it: one question, then progress. */

import * as vscode from "vscode";
import { PrivateEnvironment, Runtime } from "./environment";
import { describeInstallError } from "./installErrors";
import { messageOf, showError, withCancellableProgress } from "./messages";
import { Server } from "./server";
import { StatusItem } from "./status";
import { describePythonInstallation, findToolchain, hasNvidiaCard } from "./toolchain";

const CPU_DOWNLOAD = "about 700 MB";
const NVIDIA_DOWNLOAD = "about 2.1 GB";
const PROMISES = "Your code stays on this computer, and your own Python is not changed.";

let isInstalling = false;

export async function offerInstall(
  environment: PrivateEnvironment,
  server: Server,
  status: StatusItem,
  log: vscode.LogOutputChannel,
): Promise<void> {
  const { pythonVersion } = environment.carried;
  const tools = await findToolchain(pythonVersion);
  if (!tools) {
    void vscode.window.showWarningMessage(describePythonInstallation(pythonVersion), "OK");
    return;
  }
  const runtime = await askForConsent();
  if (!runtime || isInstalling) return;
  isInstalling = true;
  try {
    await server.stop();
    status.show("installing", "Installing rastaserver");
    await withCancellableProgress("Installing rastaserver", (signal, report) =>
      environment.install(tools, runtime, { signal, onOutput: (text) => log.info(text.trimEnd()) }, report),
    );
    await server.restart();
  } catch (error) {
    status.show("missing", "The installation did not finish. Click to try again.");
    if (error instanceof Error && error.name === "AbortError") return;
    log.error(messageOf(error));
    void showError(
      `rastaserver could not be installed. ${describeInstallError(messageOf(error), pythonVersion)}`,
    );
  } finally {
    isInstalling = false;
  }
}

async function askForConsent(): Promise<Runtime | undefined> {
  const hasCard = await hasNvidiaCard();
  const size = hasCard
    ? `${NVIDIA_DOWNLOAD} to use your NVIDIA card, or ${CPU_DOWNLOAD} without`
    : CPU_DOWNLOAD;
  const choices: { title: string; runtime?: Runtime }[] = hasCard
    ? [
        { title: "Install", runtime: "nvidia" },
        { title: "Install Without GPU", runtime: "cpu" },
      ]
    : [{ title: "Install", runtime: "cpu" }];
  const question = `To give feedback on your code, rastaserver needs to download its model and libraries (${size}). ${PROMISES}`;
  return (await vscode.window.showInformationMessage(question, ...choices, { title: "Not Now" }))?.runtime;
}
