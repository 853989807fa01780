/** The item in the status bar. */

import * as vscode from "vscode";

const LOOKS = {
  missing: { icon: "cloud-download", label: "not installed" },
  installing: { icon: "loading~spin", label: "installing" },
  preparing: { icon: "loading~spin", label: "preparing" },
  loading: { icon: "loading~spin", label: "loading" },
  ready: { icon: "mortar-board", label: "ready" },
  error: { icon: "error", label: "error" },
};

export type State = keyof typeof LOOKS;

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);

  constructor() {
    this.item.name = "rastaserver";
  }

  /** `provider` is ONNX Runtime's name for what runs the model. */
  show(state: State, message: string, provider?: string | null): void {
    const { icon, label } = LOOKS[state];
    const device = provider && (provider.startsWith("CPU") ? "CPU" : "GPU");
    const percentage = (state === "preparing" && / \(\d+%\)$/.exec(message)?.[0]) || "";
    this.item.text = `$(${icon}) rastaserver: ${device || label}${percentage}`;
    this.item.tooltip = device ? `Ready. The model (${message}) runs on the ${device}.` : message;
    this.item.command = state === "missing" ? "rastaserver.install" : "rastaserver.showMenu";
    this.item.backgroundColor =
      state === "error" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
