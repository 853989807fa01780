/** The entry point, and the table of commands. */

import * as vscode from "vscode";
import { runDoctor } from "./doctor";
import { PrivateEnvironment } from "./environment";
import { Heatmap } from "./heatmap";
import { offerInstall } from "./installer";
import { contributes } from "../package.json";
import { findFunction } from "./search";
import { Server } from "./server";
import { StatusItem } from "./status";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("rastaserver", { log: true });
  const doctorOutput = vscode.window.createOutputChannel("rastaserver doctor");
  const status = new StatusItem();
  const environment = new PrivateEnvironment(context.globalStorageUri.fsPath, context.asAbsolutePath("dist"));
  const running = (server = new Server(environment, status, log));
  const heatmap = new Heatmap(running);

  const commands: Record<string, () => unknown> = {
    suggestNames: () =>
      vscode.commands.executeCommand("editor.action.codeAction", { kind: "refactor.rename", apply: "never" }),
    findFunction: () => findFunction(running),
    toggleHeatmap: () => heatmap.toggle(),
    openSettings: () =>
      vscode.commands.executeCommand("workbench.action.openSettings", `@ext:${context.extension.id}`),
    restart: () => running.restart(),
    showLog: () => log.show(),
    doctor: () => runDoctor(environment, doctorOutput),
    install: () => offerInstall(environment, running, status, log),
    showMenu,
  };
  context.subscriptions.push(
    log,
    doctorOutput,
    status,
    running,
    heatmap,
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`rastaserver.${name}`, run),
    ),
  );
  await running.restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}

async function showMenu(): Promise<void> {
  const items = contributes.commands.map(({ title, command }) => ({ label: title, command }));
  const chosen = await vscode.window.showQuickPick(items, { title: "rastaserver" });
  if (chosen) await vscode.commands.executeCommand(chosen.command);
}
