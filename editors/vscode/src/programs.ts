/** Finding and running other programs: never through a shell, and never from or in the workspace. */

import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Command {
  program: string;
  args: string[];
}

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
}

export const IS_WINDOWS = process.platform === "win32";
const PROBE_MILLISECONDS = 30_000;

/** On the PATH, or where uv and pipx put programs. */
export async function findProgram(name: string): Promise<string | undefined> {
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), path.join(homedir(), ".local", "bin")];
  for (const folder of folders.filter((each) => path.isAbsolute(each))) {
    const program = await programAt(path.join(folder, name));
    if (program) return program;
  }
  return undefined;
}

export async function programAt(file: string): Promise<string | undefined> {
  const program = IS_WINDOWS && !/\.exe$/i.test(file) ? `${file}.exe` : file;
  try {
    await access(program, constants.X_OK);
    return (await stat(program)).isFile() ? program : undefined;
  } catch {
    return undefined;
  }
}

/** The path of the program `name` in the virtual environment at `directory`. */
export function getEnvironmentProgram(directory: string, name: string): string {
  return path.join(directory, ...(IS_WINDOWS ? ["Scripts", `${name}.exe`] : ["bin", name]));
}

/** Resolves to the standard output. Rejects unless the program exits with 0. */
export function run({ program, args }: Command, { onOutput, ...options }: RunOptions): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      args,
      { cwd: homedir(), windowsHide: true, maxBuffer: Infinity, ...options },
      (error, stdout) => (error ? reject(error) : resolve(stdout)),
    );
    child.stdin?.end();
    for (const stream of [child.stdout, child.stderr]) stream?.on("data", (text: string) => onOutput?.(text));
  });
}

export function succeeds(command: Command): Promise<boolean> {
  return run(command, { signal: AbortSignal.timeout(PROBE_MILLISECONDS) }).then(
    () => true,
    () => false,
  );
}
