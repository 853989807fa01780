/** The language server's life: starting, stopping and settings. The client library restarts it after a crash. */

import { homedir } from "node:os";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { PrivateEnvironment } from "./environment";
import { locateServer } from "./locate";
import { messageOf, showError } from "./messages";
import { Command } from "./programs";
import { CheckedNotification, StatusNotification } from "./protocol";
import { PATH_SETTING, serverSettings } from "./settings";
import { StatusItem } from "./status";

const LANGUAGES = ["python", "java", "r", "rmd", "quarto", "javascript", "c", "go", "ruby", "php"];

/** Naming the schemes keeps out read-only views, such as the old side of a diff. */
export const DOCUMENTS = [
  ...["file", "untitled", "vscode-notebook-cell"].flatMap((scheme) =>
    LANGUAGES.map((language) => ({ scheme, language })),
  ),
  { scheme: "file", pattern: "**/*.{Rmd,rmd,qmd}" },
];

export class Server implements vscode.Disposable {
  private readonly checked = new vscode.EventEmitter<void>();
  readonly onChecked = this.checked.event;
  private readonly settingsListener = vscode.workspace.onDidChangeConfiguration((event) =>
    this.configure(event),
  );
  private current: lsp.LanguageClient | undefined;
  private transitions = Promise.resolve();

  constructor(
    private readonly environment: PrivateEnvironment,
    private readonly status: StatusItem,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  get client(): lsp.LanguageClient | undefined {
    return this.current?.isRunning() ? this.current : undefined;
  }

  restart(): Promise<void> {
    void this.stop();
    return this.inTurn(() => this.start());
  }

  stop(): Promise<void> {
    return this.inTurn(async () => {
      const client = this.current;
      this.current = undefined;
      await client?.dispose().catch((error) => this.log.warn(messageOf(error)));
    });
  }

  dispose(): void {
    this.settingsListener.dispose();
    this.checked.dispose();
  }

  /** One at a time, so that two quick restarts never leave two servers. */
  private inTurn(transition: () => Promise<void>): Promise<void> {
    this.transitions = this.transitions.then(transition).catch((error) => {
      this.log.error(messageOf(error));
      this.status.show("error", messageOf(error));
      void showError(`rastaserver could not start. ${messageOf(error)}`);
    });
    return this.transitions;
  }

  private async start(): Promise<void> {
    if (this.current) return;
    const command = await locateServer(this.environment);
    if (!command) {
      this.status.show("missing", "Click to install rastaserver.");
      void vscode.commands.executeCommand("rastaserver.install");
      return;
    }
    this.log.info(`Starting ${command.program}`);
    this.current = this.createClient(command);
    await this.current.start();
  }

  private createClient({ program, args }: Command): lsp.LanguageClient {
    const client = new lsp.LanguageClient(
      "rastaserver",
      { command: program, args: [...args, "serve"], options: { cwd: homedir() } },
      {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        initializationOptions: () => ({ rastaserver: serverSettings() }),
        middleware: {
          provideCodeActions: (document, range, context, token, next) =>
            next(document, range, fixesOnlyAtFindings(context), token),
        },
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (client !== this.current || newState === lsp.State.Running) return;
      if (newState === lsp.State.Starting) this.status.show("loading", "Starting the server");
      else this.status.show("error", "The server has stopped. Click to see the log or to restart it.");
    });
    client.onNotification(StatusNotification, ({ state, message, provider }) => {
      this.log.info(`${state}: ${message}`);
      this.status.show(state, message, provider);
    });
    client.onNotification(CheckedNotification, () => this.checked.fire());
    client.onNotification(lsp.ShowMessageNotification.type, ({ message }) => {
      this.log.error(message);
      void showError(message);
    });
    return client;
  }

  private async configure(event: vscode.ConfigurationChangeEvent): Promise<void> {
    if (event.affectsConfiguration(PATH_SETTING)) return this.restart();
    if (!event.affectsConfiguration("rastaserver")) return;
    await this.transitions;
    const settings = { rastaserver: serverSettings() };
    await this.client?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
  }
}

/** Otherwise the menu of fixes would wait for the model to suggest names, which have their own command. */
function fixesOnlyAtFindings(context: vscode.CodeActionContext): vscode.CodeActionContext {
  const isAtFinding = context.diagnostics.some(({ source }) => source === "rastaserver");
  return isAtFinding && !context.only ? { ...context, only: vscode.CodeActionKind.QuickFix } : context;
}
