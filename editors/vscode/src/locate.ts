/** Choosing which rastaserver to run. */

import { homedir } from "node:os";
import * as path from "node:path";
import { PrivateEnvironment } from "./environment";
import { Command, findProgram, programAt } from "./programs";
import { configuredPath, PATH_SETTING } from "./settings";

/** The configured one, the extension's own, or one on the PATH. Throws if the configured one is missing. */
export async function locateServer(environment: PrivateEnvironment): Promise<Command | undefined> {
  const configured = configuredPath();
  if (configured) return { program: await checkedPath(configured), args: [] };
  if (await environment.isCurrent()) return environment.server;
  const program = await findProgram("rastaserver");
  return program ? { program, args: [] } : undefined;
}

async function checkedPath(configured: string): Promise<string> {
  const file = configured.replace(/^~(?=[\\/])/, homedir);
  const program = path.isAbsolute(file) ? await programAt(file) : undefined;
  if (program) return program;
  throw new Error(
    `The setting ${PATH_SETTING} is not the full path of a program: ${configured}. Correct or clear it.`,
  );
}
