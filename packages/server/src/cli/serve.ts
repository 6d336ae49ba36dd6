import { mkdirSync } from "node:fs";
import { fromByteString, ONELANE_VERSION, SETTING_TABLE, showAddress } from "@onelane/engine/border";
import type { Endpoint } from "../channel/messages.js";
import type { Configuration } from "../config/configuration.js";
import { isOperatorError, OperatorError } from "../operator-error.js";
import { USES_PUBLIC_APIS_ONLY } from "../runtime.js";
import { fitClientsToDescriptors } from "../supervisor/descriptors.js";
import { createLogger, openLogfile, PINO_LEVELS } from "../supervisor/logger.js";
import { THREAD_SCRIPTS } from "../supervisor/scripts.js";
import { Supervisor } from "../supervisor/supervisor.js";
import { lowerBackgroundThreads } from "../v8-tuning.js";
import { announceReady, tellStarter } from "./daemon.js";

/** Windows has no SIGTERM. It raises SIGHUP when the console is closed, and ends the process a few seconds later. */
const STOP_SIGNALS = process.platform === "win32" ? ["SIGINT", "SIGBREAK", "SIGHUP"] : ["SIGINT", "SIGTERM"];

const REENTRY_MS = 1000;

/** Launchers wait for Redis's words, in its letter case. Like Redis, this gives a line for each kind of listener. */
function readyLines(endpoints: readonly Endpoint[]): string[] {
  return [...new Set(endpoints.map(({ kind }) => kind))].map((kind) => {
    const places = endpoints
      .filter((endpoint) => endpoint.kind === kind)
      .map(({ host, port }) => (kind === "unix" ? host : showAddress(host, port)));
    return `Ready to accept connections ${kind} on ${places.join(", ")} (Onelane ${ONELANE_VERSION})`;
  });
}

/** As in Redis, relative paths in settings start from `dir`. */
function enter(dir: string): void {
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    process.chdir(dir);
  } catch (error) {
    throw new OperatorError(`Cannot use ${dir} as dir: ${(error as Error).message}`);
  }
  // If the folder is removed, the store makes another, and the process would be left in the old one.
  setInterval(() => reenter(dir), REENTRY_MS).unref();
}

function reenter(dir: string): void {
  try {
    process.chdir(dir);
  } catch {
    // It has not been made again yet.
  }
}

/** Runs a server until it is stopped. Returns the process's exit code. */
export async function serve({ settings, given, source }: Configuration): Promise<number> {
  const { values } = settings;
  if (!USES_PUBLIC_APIS_ONLY) lowerBackgroundThreads();
  enter(fromByteString(values.dir));
  const logfile = openLogfile(fromByteString(values.logfile));
  const warnings: string[] = [];
  const clientsMax = fitClientsToDescriptors(settings, (message) => warnings.push(message));
  const server = new Supervisor({
    scripts: THREAD_SCRIPTS,
    settings: values,
    config: source,
    clientsMax,
    log: (level, message) => engineLogger[PINO_LEVELS[level]]("%s", message),
  });

  // The logger is loaded while the threads start. The supervisor logs nothing until the event loop has turned.
  const logger = createLogger(values.loglevel, logfile);
  // The engine's thread filters its own lines, since CONFIG SET can change the level.
  const engineLogger = logger.child({}, { level: "trace" });
  const inert = [...given].filter((name) => SETTING_TABLE.describe(name).isInert);
  if (inert.length > 0)
    logger.info(`These settings tune Redis's internals, and have no effect here: ${inert.join(", ")}`);
  for (const warning of warnings) logger.warn(warning);

  // A terminal that closes must not end the server, even under nohup, and a file that is too large only fails its write.
  for (const signal of ["SIGHUP", "SIGXFSZ"]) process.on(signal, () => {});
  let isStopping = false;
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      // As in Redis, a second Ctrl-C does not wait.
      if (isStopping && signal === "SIGINT") process.exit(1);
      isStopping = true;
      logger.info(`Received ${signal}, stopping`);
      server.stop(signal === "SIGINT" ? signal : "SIGTERM").catch((error: Error) => {
        isStopping = false;
        logger.error(error.message);
      });
    });
  }

  server.ready.then(
    (endpoints) => {
      for (const line of readyLines(endpoints)) logger.info(line);
      announceReady(values, (message) => logger.warn(message));
    },
    () => {}, // Reported below.
  );
  const error = await server.ended;
  if (error === undefined) logger.info("Stopped");
  else if (isOperatorError(error)) logger.fatal(error.message);
  else logger.fatal({ err: error }, "A thread failed, so the server stops");
  if (error !== undefined) tellStarter({ failure: error.message });
  return error === undefined ? 0 : 1;
}
