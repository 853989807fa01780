/** What this computer has for making a Python environment, and for running the model. */

import * as path from "node:path";
import { getPipEnvironment } from "./pipConfiguration";
import {
  Command,
  findProgram,
  getEnvironmentProgram,
  IS_WINDOWS,
  run,
  RunOptions,
  succeeds,
} from "./programs";

export interface Toolchain {
  createEnvironment(directory: string, options: RunOptions): Promise<void>;
  installPackages(directory: string, args: string[], options: RunOptions): Promise<void>;
}

/** Running it asks the user to install Apple's developer tools. */
const APPLE_PYTHON = "/usr/bin/python3";

/** uv downloads Python `version` if it is missing, so any other Python is enough: it can install uv. */
export async function findToolchain(version: string): Promise<Toolchain | undefined> {
  const uv = await findProgram("uv");
  if (uv) return createUvToolchain(uv, version);
  const matching = await findPython(version, `sys.version.startswith("${version}.")`);
  if (matching) return createPipToolchain(matching);
  const other = await findPython(version, "True");
  return other && createBootstrapToolchain(other, version);
}

export function describePythonInstallation(version: string): string {
  const uv = "[uv](https://docs.astral.sh/uv/getting-started/installation/)";
  const steps =
    process.platform === "linux"
      ? `Install ${uv}, or Python ${version} with its venv module (on Debian or Ubuntu: sudo apt install python${version}-venv)`
      : `Install ${uv}, or Python ${version} from [python.org](https://www.python.org/downloads/)`;
  return `rastaserver needs Python ${version}, whatever language you write. ${steps}. Then restart VS Code.`;
}

export async function hasNvidiaCard(): Promise<boolean> {
  if (process.arch !== "x64" || !(IS_WINDOWS || process.platform === "linux")) return false;
  const program = await findProgram("nvidia-smi");
  return program !== undefined && succeeds({ program, args: ["--list-gpus"] });
}

function createUvToolchain(program: string, version: string): Toolchain {
  return {
    async createEnvironment(directory, options) {
      await run({ program, args: ["venv", "--no-project", "--python", version, directory] }, options);
    },
    async installPackages(directory, args, options) {
      const python = getEnvironmentProgram(directory, "python");
      await run({ program, args: ["pip", "install", "--python", python, ...args] }, options);
    },
  };
}

function createPipToolchain(python: Command): Toolchain {
  return {
    async createEnvironment(directory, options) {
      await run({ ...python, args: [...python.args, "-I", "-m", "venv", "--clear", directory] }, options);
    },
    async installPackages(directory, args, options) {
      const program = getEnvironmentProgram(directory, "python");
      const env = await getPipEnvironment(program, options);
      const pip = ["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
      await run({ program, args: [...pip, ...args] }, { ...options, env });
    },
  };
}

/** Installs uv with `python`, in a sibling of the environment's directory. */
function createBootstrapToolchain(python: Command, version: string): Toolchain {
  const pip = createPipToolchain(python);
  const getUvDirectory = (directory: string) => path.join(path.dirname(directory), "uv");
  const getUv = (directory: string) =>
    createUvToolchain(getEnvironmentProgram(getUvDirectory(directory), "uv"), version);
  return {
    async createEnvironment(directory, options) {
      await pip.createEnvironment(getUvDirectory(directory), options);
      await pip.installPackages(getUvDirectory(directory), ["--only-binary", ":all:", "uv"], options);
      await getUv(directory).createEnvironment(directory, options);
    },
    installPackages: (directory, args, options) => getUv(directory).installPackages(directory, args, options),
  };
}

/** The first interpreter that has the venv module and for which the Python expression `condition` is true. */
async function findPython(version: string, condition: string): Promise<Command | undefined> {
  const probe = `import ensurepip, sys, venv; sys.exit(not ${condition})`;
  const commands = [`python${version}`, `py -${version}`, "python3", "python", "py"];
  for (const [name = "", ...args] of commands.map((command) => command.split(" "))) {
    const program = await findProgram(name);
    if (!program || (process.platform === "darwin" && program === APPLE_PYTHON)) continue;
    if (await succeeds({ program, args: [...args, "-I", "-c", probe] })) return { program, args };
  }
  return undefined;
}
