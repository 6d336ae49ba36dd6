// The entry of the process that serves a folder. `launch.ts` starts it, and gives it `start`.
import { writeSync } from "node:fs";
import { ONELANE_VERSION, toByteString } from "@onelane/engine/border";
import { messageOf } from "@onelane/persist/internal";
import { USES_PUBLIC_APIS_ONLY } from "../runtime.js";
import { fitClientsToDescriptors } from "../supervisor/descriptors.js";
import { Supervisor } from "../supervisor/supervisor.js";
import { lowerBackgroundThreads } from "../v8-tuning.js";
import { Door } from "./door.js";
import { openLog } from "./log-file.js";
import { type Start, type Started, toLine } from "./messages.js";
import { folderIdOf, LOOPBACK, type Notice, readNotice, writeNotice } from "./notice.js";
import { settingsFrom } from "./settings.js";

declare const start: Start;

const LOOK_EVERY_MS = 200;
/** What storing the data may take beyond `shutdown-timeout`. It covers a script that must first run out of time. */
const STOP_MARGIN_MS = 10_000;
const STOP_MS_MAX = 3_600_000;

const { dir, access, scripts } = start;
const settings = settingsFrom(start.settings);
const door = new Door(start);
const { writeLog, hasOwnLog } = openLog(dir);
/** Several processes may be racing for the store. Only the winner's lines belong in the log. */
let earlyLines: Parameters<typeof writeLog>[] | undefined = [];
const log: typeof writeLog = (...line) => void (earlyLines?.push(line) ?? writeLog(...line));

function report(started: Started): void {
  if (started.refusal?.code !== "in-use") for (const line of earlyLines ?? []) writeLog(...line);
  earlyLines = undefined;
  try {
    writeSync(1, toLine(started));
  } catch {
    // The starter has gone, and others may still want the server.
  }
}

function startServer(): Supervisor {
  if (!USES_PUBLIC_APIS_ONLY) lowerBackgroundThreads();
  settings.set("dir", toByteString(dir));
  settings.set("bind", [LOOPBACK]);
  settings.set("port", access.port);
  settings.set("requirepass", access.password);
  const clientsMax = fitClientsToDescriptors(settings, (message) => log("warning", message));
  const config = { file: undefined, startDir: dir, users: [], renames: [], isOpened: true };
  return new Supervisor({ scripts, settings: settings.values, config, clientsMax, log, picksFreePort: true });
}

/** Acknowledged writes are in the store or its AOF already, so a server that cannot stop in good order just ends. */
async function stop(server: Supervisor, why: string): Promise<void> {
  door.close();
  log("notice", `Stopping, since ${why}`);
  const limitMs = Math.min(1000 * settings.values["shutdown-timeout"] + STOP_MARGIN_MS, STOP_MS_MAX);
  if (await server.stopWithin(limitMs).catch(() => false)) return;
  log("warning", "The server could not stop in good order, and ends as if it had crashed");
  process.exit(1);
}

/** Puts the notice back if it is removed. If the log has gone too, the folder has, and its data is no longer wanted. */
function watchFolder(notice: Notice): NodeJS.Timeout {
  let wasMissing = false;
  return setInterval(() => {
    try {
      const pid = readNotice(dir)?.pid;
      // Another server's notice means that the folder has been removed and made again.
      if (pid !== process.pid && (pid !== undefined || !hasOwnLog())) process.exit(0);
      // It waits for a second look, since a new file would make a removal that is under way fail.
      if (pid === undefined && wasMissing) writeNotice(dir, notice);
      wasMissing = pid === undefined;
    } catch {
      // The disk is full, say. The next look tries again.
    }
  }, LOOK_EVERY_MS);
}

async function serve(): Promise<void> {
  const server = startServer();
  const [{ port }] = await server.ready;
  const lasting = { port, password: access.password, folderId: folderIdOf(dir) };
  const lastPid = readNotice(dir)?.pid;
  if (lastPid !== undefined) log("warning", `The last server, process ${lastPid}, ended while the folder was open`);
  const notice = { ...lasting, doorPort: await door.open(), pid: process.pid };
  writeNotice(dir, notice);
  log("notice", `Ready to accept connections on ${LOOPBACK}:${port} (Onelane ${ONELANE_VERSION})`);
  report({});

  const watching = watchFolder(notice);
  door.once("unwanted", () => {
    clearInterval(watching);
    if (readNotice(dir)?.pid === process.pid) writeNotice(dir, { ...lasting, stoppingPid: process.pid });
    void stop(server, "no program has the folder open");
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void stop(server, `it has received ${signal}`));
  const error = await server.ended;
  if (error !== undefined) throw error;
  // Another process may come to have this id, and nobody must wait for that one.
  if (readNotice(dir)?.stoppingPid === process.pid) writeNotice(dir, lasting);
  log("notice", "Stopped");
}

// A terminal that closes must not end the server, and a file that is too large only fails its write.
for (const signal of ["SIGHUP", "SIGXFSZ"]) process.on(signal, () => {});
process.on("uncaughtExceptionMonitor", (error) => log("warning", error.stack ?? messageOf(error)));
serve().then(
  () => process.exit(0),
  (error) => {
    const message = messageOf(error);
    log("warning", message);
    if (earlyLines !== undefined) report({ refusal: { code: error?.code ?? "refused", message } });
    process.exit(1);
  },
);
