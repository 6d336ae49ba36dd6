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

/** The program's own flags and loaders, such as a test runner's, are not for these threads. */
const newThread = (text: string, options: WorkerOptions) => new Worker(text, { ...options, eval: true, execArgv: [] });

export const startThread = (script: ThreadScript, options: WorkerOptions) => newThread(threadText(script), options);

const STARTER = `process.getBuiltinModule("vm").runInThisContext(process.getBuiltinModule("worker_threads").workerData.text)`;

/**
 * Like `startThread`, but the script cannot use `import()`. Node parses a thread's text twice, first to see if it is an
 * ES module, which takes 25 ms for the engine's. So here it gets only one line, which runs the real text.
 */
export function startThreadQuickly(script: ThreadScript, options: WorkerOptions & { workerData: object }): Worker {
  return newThread(STARTER, { ...options, workerData: { ...options.workerData, text: threadText(script) } });
}
