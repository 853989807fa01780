/** The extension's own Python environment, which holds the wheel that the extension carries. */

import { readFileSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import { lock } from "proper-lockfile";
import { Command, getEnvironmentProgram, programAt, run, RunOptions } from "./programs";
import { Toolchain } from "./toolchain";

export type Runtime = "cpu" | "nvidia";

/** `server.json`, which build.py writes beside the wheel. */
interface Carried {
  wheel: string;
  sha256: string;
  pythonVersion: string;
  cpuRequirements: string[];
}

/** These would bring the student's own packages in. */
const REDIRECTIONS = /^(PYTHONPATH|PYTHONHOME)$/i;
/** An installer's exit status does not prove that it wrote to this environment. */
const VERIFICATION = `
import importlib.util, sys
if not all(map(importlib.util.find_spec, ("rastaserver", "onnxruntime"))):
    sys.exit("The packages were installed elsewhere. Remove target and prefix from the installer's configuration.")`;
const LOCK_STALE_MILLISECONDS = 60_000;

export class PrivateEnvironment {
  readonly carried: Carried;
  private readonly folder: string;
  private readonly python: string;
  /** Written last, so that an interrupted install counts as none. */
  private readonly receipt: string;

  constructor(
    private readonly storage: string,
    private readonly carriedFolder: string,
  ) {
    this.carried = JSON.parse(readFileSync(path.join(carriedFolder, "server.json"), "utf8")) as Carried;
    this.folder = path.join(storage, "env");
    this.python = getEnvironmentProgram(this.folder, "python");
    this.receipt = path.join(this.folder, "wheel.sha256");
  }

  get server(): Command {
    return { program: this.python, args: ["-I", "-m", "rastaserver"] };
  }

  /** False too after an update of the extension, or when the Python behind the environment has gone. */
  async isCurrent(): Promise<boolean> {
    const installed = await readFile(this.receipt, "utf8").catch(() => undefined);
    return installed === this.carried.sha256 && (await programAt(this.python)) !== undefined;
  }

  /** Always from nothing, because the two runtimes overwrite each other's files. */
  async install(tools: Toolchain, runtime: Runtime, options: RunOptions, onStep: (step: string) => void) {
    await mkdir(this.storage, { recursive: true });
    const release = await lock(this.folder, { realpath: false, stale: LOCK_STALE_MILLISECONDS }).catch(
      (error) => {
        throw error.code === "ELOCKED"
          ? new Error("Another window is installing it; try again in a minute.")
          : error;
      },
    );
    try {
      await rm(this.receipt, { force: true });
      await rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
      const env = Object.fromEntries(
        Object.entries(process.env).filter(([name]) => !REDIRECTIONS.test(name)),
      );
      await this.runSteps(tools, runtime, { ...options, env, cwd: this.storage }, onStep);
      await writeFile(this.receipt, this.carried.sha256);
    } finally {
      await release();
    }
  }

  private async runSteps(
    tools: Toolchain,
    runtime: Runtime,
    options: RunOptions,
    onStep: (step: string) => void,
  ) {
    const wheel = path.join(this.carriedFolder, this.carried.wheel);
    const install = (...args: string[]) =>
      tools.installPackages(this.folder, ["--only-binary", ":all:", ...args], options);
    onStep("preparing Python");
    await tools.createEnvironment(this.folder, options);
    onStep("downloading libraries");
    if (runtime === "nvidia") {
      await install(`${wheel}[cuda]`);
    } else {
      await install(...this.carried.cpuRequirements);
      await install("--no-deps", wheel);
    }
    onStep("checking the installation");
    await run({ program: this.python, args: ["-I", "-c", VERIFICATION] }, options);
  }
}
