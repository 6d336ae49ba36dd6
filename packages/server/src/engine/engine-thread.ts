// The entry of the engine's thread.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { createLane, type Lane, Settings, seededRandom } from "@onelane/engine/internal";
import { protectedModeRefusal } from "../access/protected-mode.js";
import { aclFileCommands, loadUsers } from "../access/users.js";
import { Doorbell } from "../channel/doorbell.js";
import type { EngineStart } from "../channel/messages.js";
import { runThread } from "../channel/thread.js";
import { receiveWiring } from "../channel/wiring.js";
import { addConfigFile, renameCommands } from "../config/setup.js";
import { USES_PUBLIC_APIS_ONLY } from "../runtime.js";
import { Connections } from "./connections.js";
import { JournalFeed } from "./journal-feed.js";
import { Loop } from "./loop.js";
import { MainThread } from "./main-thread.js";
import { ServerClock } from "./server-clock.js";
import type { ServiceContext } from "./service.js";
import { createServices } from "./services.js";
import { parseStopOptions, Shutdown, shutdownCommands } from "./shutdown.js";
import { SnapshotQueue } from "./snapshot-queue.js";
import { boundHeapGrowth, inlineMore } from "./v8-flags.js";

const SWEEP_INTERVAL_MS = 1000;
const QUIET_START_MS = 500;

runThread(async () => {
  const start: EngineStart = workerData;
  const settings = new Settings(start.settings);
  const main = new MainThread(parentPort as MessagePort, start.orders, start.unreadLogs, settings);
  // A server inside another program has no configuration of its own, and leaves the process's flags alone.
  const isEmbedded = start.config === undefined;
  if (!isEmbedded && !USES_PUBLIC_APIS_ONLY) {
    boundHeapGrowth(settings);
    inlineMore();
  }
  const clock = new ServerClock(start.clockOffsetMs);
  const wiring = await receiveWiring(start.wiring, start.ioPorts);
  const doorbell = new Doorbell(wiring.engineDoorbell);

  const lane: Lane = createLane(
    {
      clock,
      random: start.seed === undefined ? Math.random : seededRandom(start.seed),
      log: (level, message) => main.log(level, message),
      serveWhileBusy() {
        const isTerminated = Atomics.load(start.isTerminated, 0) === 1;
        if (isTerminated) loop.abandonScript();
        // A program is always heard. A signal waits until the script is over its time and can be abandoned.
        if (isEmbedded || (lane.conditions.busyError !== undefined && shutdown.mayAbandonScript)) main.poll();
        shutdown.hurryScript();
        if (isTerminated || lane.conditions.busyError !== undefined) loop.serveWhileBusy();
      },
      isServer: true,
    },
    settings,
  );
  const feed = new JournalFeed(lane);
  const connections = new Connections(lane, feed, wiring);
  const wake = () => doorbell.ring();
  const snapshots = new SnapshotQueue(lane, wake);
  const context: ServiceContext = { lane, feed, connections, snapshots, wiring, wake };
  const loop = new Loop(context, doorbell);
  const shutdown = new Shutdown(context, loop, (type) => main.tell({ type }));
  lane.commands.add(shutdownCommands(shutdown));
  lane.commands.add(aclFileCommands);
  addConfigFile(lane, start.config);
  if (start.clientsMax !== undefined) connections.capMaxclients(start.clientsMax);
  connections.doorChecks.push(({ client }) => protectedModeRefusal(client));
  loop.services.push(...createServices(context));
  // These name commands, so they come after all that declares any.
  loadUsers(lane, start.config?.users ?? []);
  renameCommands(lane, start.config);

  const listening = new Promise<void>((resolve) => {
    main.listen((message) => {
      if (message.type === "listening") {
        settings.set("port", message.port);
        settings.set("io-threads", wiring.io.length);
        resolve();
      } else if (message.type === "stop") {
        const options = settings.values[message.signal === "SIGINT" ? "shutdown-on-sigint" : "shutdown-on-sigterm"];
        shutdown.request(parseStopOptions(options.filter((word) => word !== "default")));
      } else {
        clock.offsetMs += message.ms;
        loop.tick("all");
        main.tell({ type: "clock-advanced" });
      }
    });
  });

  setInterval(() => {
    clock.synchronize();
    loop.tick();
    connections.sweep();
  }, SWEEP_INTERVAL_MS);

  // The data is opened only once the ports are ours, so a server that cannot start touches nothing.
  await listening;
  lane.conditions.isLoading = true;
  const starting = (async () => {
    for (const service of loop.services) await service.start?.();
    lane.conditions.isLoading = false;
    doorbell.ring();
    main.tell({ type: "ready" });
  })();
  // With little or nothing to load, the first client waits for it instead of getting LOADING.
  await Promise.race([starting, new Promise((resolve) => setTimeout(resolve, QUIET_START_MS))]);
  await Promise.all([starting, loop.run()]);
});
