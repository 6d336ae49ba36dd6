// Onelane may run from its package, from inside an app's bundle, or on a thread that was started from text. This finds
// what lies beside it in each case.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { getEnvironmentData, setEnvironmentData, Worker, type WorkerOptions } from "node:worker_threads";
import callsites from "callsites";

const OWN_FILE = "onelane: own file";

/** What the build makes of `import script from "./worker.js?thread"`. */
export interface ThreadScript {
  readonly name: string;
  readonly code: string;
}

/**
 * Bundlers drop or freeze `__filename` and `import.meta.url`, but the stack always knows which file is running. In
 * development, webpack runs each module with `eval`, so the file may be that of a caller.
 */
function findOwnFile(): string {
  const [name] = callsites().flatMap((site) => site.getFileName() || []);
  return name.startsWith("file:") ? fileURLToPath(name) : name;
}

/** A thread has no file, so it takes that of the thread which started it. */
export const ownFile = (getEnvironmentData(OWN_FILE) as string | undefined) ?? findOwnFile();

/** Loads a package that is never bundled, because it is native or optional. */
export const loadPackage = <Exports>(name: string): Exports => createRequire(ownFile)(name);

/** The text that starts a thread, with its name for stack traces and its source map for debuggers. */
export function threadText({ name, code }: ThreadScript): string {
  setEnvironmentData(OWN_FILE, ownFile);
  const map = pathToFileURL(join(dirname(ownFile), `${name}.map`));
  return [code, `sourceURL=onelane-${name}`, `sourceMappingURL=${map}`].join("\n//# ");
}

export function startThread(script: ThreadScript, options: WorkerOptions): Worker {
  // The program's own flags and loaders, such as a test runner's, are not for these threads.
  return new Worker(threadText(script), { ...options, eval: true, execArgv: [] });
}
