import { ONELANE_VERSION, type Settings } from "@onelane/engine/basics";
import type { Endpoint } from "../channel/messages.js";
import { isOperatorError } from "../operator-error.js";
import { createLogger, PINO_LEVELS } from "../supervisor/logger.js";
import { Supervisor } from "../supervisor/supervisor.js";

function describe({ kind, host, port }: Endpoint): string {
  if (kind === "unix") return host;
  return `${host.includes(":") ? `[${host}]` : host}:${port}${kind === "tls" ? " (TLS)" : ""}`;
}

/** Runs a server until it is stopped. Returns the process's exit code. */
export async function serve({ values }: Settings): Promise<number> {
  // The engine's thread filters its own lines, since CONFIG SET can change the level.
  const logger = await createLogger(values.loglevel);
  const engineLogger = logger.child({}, { level: "trace" });
  const server = new Supervisor({
    settings: values,
    log: (level, message) => engineLogger[PINO_LEVELS[level]]("%s", message),
  });

  let isStopping = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      // As in Redis, a second Ctrl-C does not wait.
      if (isStopping && signal === "SIGINT") process.exit(1);
      isStopping = true;
      logger.info(`Received ${signal}, stopping`);
      server.stop().catch((error: Error) => {
        isStopping = false;
        logger.error(error.message);
      });
    });
  }

  server.ready.then(
    (endpoints) =>
      logger.info(`Onelane ${ONELANE_VERSION} is ready to accept connections on ${endpoints.map(describe).join(", ")}`),
    () => {}, // Reported below.
  );
  const error = await server.ended;
  if (error === undefined) logger.info("Stopped");
  else if (isOperatorError(error)) logger.fatal(error.message);
  else logger.fatal({ err: error }, "A thread failed, so the server stops");
  return error === undefined ? 0 : 1;
}
