/** Isolating pip from the user's configuration, except for the keys that say how to reach a package index. */

import { IS_WINDOWS, run, RunOptions } from "./programs";

const NETWORK_KEYS = new Set([
  ...["index-url", "extra-index-url", "no-index", "find-links", "trusted-host", "keyring-provider"],
  ...["proxy", "cert", "client-cert", "timeout", "default-timeout", "retries", "cache-dir", "no-cache-dir"],
]);
/** In pip's order of precedence, lowest first. `:env:` holds the PIP_* variables. */
const SECTIONS = ["global", "install", ":env:"];
/** pip reads no configuration file if PIP_CONFIG_FILE equals Python's `os.devnull`. */
const NULL_DEVICE = IS_WINDOWS ? "nul" : "/dev/null";

/** Keys such as `target`, `root` and `dry-run` would make pip succeed without filling the environment. */
export async function getPipEnvironment(python: string, options: RunOptions): Promise<NodeJS.ProcessEnv> {
  // The output is not logged, because an index URL may contain a password.
  const listing = await run(
    { program: python, args: ["-I", "-m", "pip", "config", "list"] },
    // A configured `quiet` would hide the listing.
    { ...options, env: { ...options.env, PIP_QUIET: "0" }, onOutput: undefined },
  );
  const env = Object.fromEntries(Object.entries(options.env ?? {}).filter(([name]) => !/^PIP_/i.test(name)));
  for (const section of SECTIONS) {
    for (const [, key = "", value = ""] of listing.matchAll(
      RegExp(`^${section}\\.([\\w-]+)=.(.*)['"]`, "gm"),
    )) {
      if (NETWORK_KEYS.has(key)) env[`PIP_${key.replaceAll("-", "_").toUpperCase()}`] = unescapeRepr(value);
    }
  }
  return { ...env, PIP_CONFIG_FILE: NULL_DEVICE };
}

/** pip lists values as Python string literals, and separates the items of a list by any whitespace. */
function unescapeRepr(value: string): string {
  return value.replace(/\\(.)/g, (_, character: string) => ("nt".includes(character) ? " " : character));
}
