/** Naming the cause of a failed installation from the output of pip or uv. */

const MISSING_INTERPRETER = /No interpreter found|python-build-standalone|Failed to install cpython/i;
const CONNECTION_ERROR =
  /dns error|error sending request|(connect(ion)?|proxy|ssl|timeout) ?error|connection (refused|reset|broken)|timed out|certificate/i;
const RESOLVER_ERROR =
  /No solution found|No matching distribution|ResolutionImpossible|requires a different Python/i;
const MAX_DETAIL_LENGTH = 300;

/** pip also reports an unreachable index as a missing distribution, so connection errors are tested first. */
export function describeInstallError(output: string, pythonVersion: string): string {
  const lines = output.trim().split("\n");
  const detail = lines.at(-1)?.trim() ?? "";
  if (MISSING_INTERPRETER.test(output)) {
    return `uv could not find or download Python ${pythonVersion}. Install Python ${pythonVersion} from python.org or with your package manager, then try again.`;
  }
  if (CONNECTION_ERROR.test(output))
    return `The package index cannot be reached. Check the network. ${detail}`;
  const resolverLine = lines.findIndex((line) => RESOLVER_ERROR.test(line));
  if (resolverLine < 0) return detail;
  const conflict = lines.slice(resolverLine).join(" ").replace(/\s+/g, " ").slice(0, MAX_DETAIL_LENGTH);
  return `The package index has no build of a required library for Python ${pythonVersion} on ${process.platform} ${process.arch}. ${conflict}`;
}
