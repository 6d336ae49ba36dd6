// `onelane run`: a server that lives as long as one command.

import { ALLOW_VARIABLE, fromByteString, type LogLevel, listWith, type SettingValues } from "@onelane/engine/border";
import { reachableAddress, reachableHost } from "../address.js";
import type { Endpoint } from "../channel/messages.js";
import { Configuration } from "../config/configuration.js";
import { isOperatorError, OperatorError } from "../operator-error.js";
import { restAccessOf, turnRestOn } from "../rest/access.js";
import { fitClientsToDescriptors } from "../supervisor/descriptors.js";
import { createLogger, openLogfile, PINO_LEVELS } from "../supervisor/logger.js";
import { THREAD_SCRIPTS } from "../supervisor/scripts.js";
import { keepsData, Supervisor } from "../supervisor/supervisor.js";
import { runChild } from "./child.js";
import { RUN_USAGE } from "./help.js";
import { divideArguments, REST_FLAG } from "./run-arguments.js";

type Log = (level: LogLevel, message: string) => void;

/** What storing the data may take beyond `shutdown-timeout`. It covers a script that must first run out of time. */
const STOP_MARGIN_MS = 10_000;
const STOP_MS_MAX = 3_600_000;

/** Standard output is the command's. Each line is marked, since the command writes to standard error too. */
const say = (message: string) => console.error("%s", message.replace(/^/gm, "onelane: "));

/** Replaces the defaults of a server that is meant to last. Whatever was given stays. */
function applyDefaults({ settings, given }: Configuration): void {
  const { values } = settings;
  if (!given.has("bind")) settings.set("bind", ["127.0.0.1"]);
  if (!given.has("port")) settings.set("port", 0);
  if (!given.has("loglevel") && values.logfile === "") settings.set("loglevel", "warning");
  if (given.has("dir")) return;
  settings.set("dir", "");
  if (!given.has("appendonly")) settings.set("appendonly", values.store !== "");
  if (!given.has("save")) settings.set("save", []);
}

/** The engine's thread filters its own lines, since CONFIG SET can change the level. */
function openLog({ logfile }: SettingValues): Log {
  if (logfile === "") return (_level, message) => say(message);
  const logger = createLogger("debug", openLogfile(fromByteString(logfile)));
  return (level, message) => logger[PINO_LEVELS[level]]("%s", message);
}

async function startServer(configuration: Configuration): Promise<Supervisor> {
  applyDefaults(configuration);
  const { settings, source } = configuration;
  const log = openLog(settings.values);
  const warn = (message: string) => settings.values.loglevel !== "nothing" && log("warning", message);
  // Several I/O threads can only end with their process, and this one must outlive a server that stops early.
  if (settings.values["io-threads"] > 1) warn("io-threads is lowered to 1, which is all that onelane run has");
  settings.set("io-threads", 1);
  const clientsMax = fitClientsToDescriptors(settings, warn);
  // CONFIG REWRITE would put this run's port and its empty dir into the file.
  const config = { ...source, file: undefined };
  return new Supervisor({
    scripts: THREAD_SCRIPTS,
    settings: settings.values,
    config,
    clientsMax,
    log,
    picksFreePort: true,
  });
}

/** A password is bytes that need not be UTF-8, which `encodeURIComponent` cannot write. */
const percentEncode = (bytes: string) =>
  bytes.replace(/[^\w.~-]/g, (byte) => `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`);

/** All that the command gets beyond our own environment. */
function variablesFor(endpoints: readonly Endpoint[], values: SettingValues): Record<string, string> {
  const { requirepass } = values;
  const tcp = endpoints.find(({ kind }) => kind === "tcp");
  if (tcp === undefined) throw new OperatorError("REDIS_URL needs a TCP port, and bind has no address for one");
  const credentials = requirepass === "" ? "" : `default:${percentEncode(requirepass)}@`;
  const rest = restAccessOf(endpoints, values);
  return {
    REDIS_URL: `redis://${credentials}${reachableAddress(tcp.host, tcp.port)}`,
    REDIS_HOST: reachableHost(tcp.host),
    REDIS_PORT: String(tcp.port),
    ...(requirepass !== "" && { REDIS_PASSWORD: fromByteString(requirepass) }),
    [ALLOW_VARIABLE]: listWith(tcp),
    ...(rest && { UPSTASH_REDIS_REST_URL: rest.url, UPSTASH_REDIS_REST_TOKEN: rest.token }),
    ...(rest && { KV_REST_API_URL: rest.url, KV_REST_API_TOKEN: rest.token }),
  };
}

function describeEnd(error: Error | undefined): string {
  if (error === undefined) return "It was told to shut down";
  const { message, stack = message } = error;
  return isOperatorError(error) ? message : stack;
}

/** Stops a server that keeps data. Resolves to why that may not all be stored, if there is a doubt. */
async function storeData(server: Supervisor, values: SettingValues): Promise<string | undefined> {
  const limitMs = Math.min(1000 * values["shutdown-timeout"] + STOP_MARGIN_MS, STOP_MS_MAX);
  try {
    if (!(await server.stopWithin(limitMs))) return `It was still busy after ${limitMs} ms`;
  } catch {
    return "The log says why";
  }
  const error = await server.ended;
  return error && describeEnd(error);
}

/** Takes the arguments after `run`. Returns the process's exit code. */
export async function run(argv: readonly string[]): Promise<number> {
  const { flags, command: words } = divideArguments(argv);
  const [command, ...args] = words;
  if (!command) throw new OperatorError(`Usage: ${RUN_USAGE}`);
  const configuration = new Configuration(process.cwd()).readArguments(flags.filter((flag) => flag !== REST_FLAG));
  const { values } = configuration.settings;
  if (flags.includes(REST_FLAG) || values["rest-port"] !== 0) turnRestOn(configuration.settings);
  const server = await startServer(configuration);
  try {
    const env = { ...process.env, ...variablesFor(await server.ready, values) };
    const exited = runChild(command, args, env, say);
    const early = await Promise.race([exited.then(() => undefined), server.ended.then((error) => ({ error }))]);
    if (early !== undefined) {
      say(`The server has stopped while the command is running. ${describeEnd(early.error)}`);
      // This frees the port, so that the command's clients are refused and do not hang.
      await server.terminate();
      return await exited;
    }
    const failure = keepsData(values) ? await storeData(server, values) : undefined;
    if (failure !== undefined) say(`The server could not store its data. ${failure}`);
    return (await exited) || Number(failure !== undefined);
  } finally {
    await server.terminate();
  }
}
