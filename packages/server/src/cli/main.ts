#!/usr/bin/env node
// The `onelane` binary.

import { ONELANE_VERSION, REDIS_VERSION } from "@onelane/engine/border";
import { Configuration } from "../config/configuration.js";
import { isOperatorError, OperatorError } from "../operator-error.js";
import { daemonize, shouldDaemonize, tellStarter } from "./daemon.js";
import { helpText } from "./help.js";
import { serve } from "./serve.js";
import { isSubcommand } from "./subcommands.js";
import { urlIn } from "./url.js";

/** Launchers take the first dotted number, or the one after `v=`, for Redis's version. */
const VERSION_LINE = `Redis server v=${REDIS_VERSION} compatible: Onelane ${ONELANE_VERSION}`;

async function start(args: readonly string[]): Promise<number> {
  const configuration = new Configuration(process.cwd()).readArguments(args);
  if (!shouldDaemonize(configuration.settings.values)) return serve(configuration);
  if (args[0] === "-") throw new OperatorError("daemonize needs the configuration in a file, not on standard input");
  await daemonize();
  return 0;
}

async function main(argv: string[]): Promise<void> {
  if (argv[0] === "--help" || argv[0] === "-h") console.log(helpText());
  else if (argv[0] === "--version" || argv[0] === "-v") console.log(VERSION_LINE);
  else if (argv[0] === "url") console.log(await urlIn(argv.slice(1)));
  else if (argv[0] === "run") process.exit(await (await import("./run.js")).run(argv.slice(1)));
  else if (isSubcommand(argv[0])) await (await import("./store-tools/run.js")).runSubcommand(argv[0], argv.slice(1));
  else process.exit(await start(argv));
}

main(process.argv.slice(2)).catch((error) => {
  if (!isOperatorError(error)) throw error;
  console.error(`onelane: ${error.message}`);
  tellStarter({ failure: error.message });
  process.exitCode = 1;
});
