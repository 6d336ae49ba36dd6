// The entry of the engine's thread: how the server is put together, and the order in which it starts.
import { setTimeout as sleep } from "node:timers/promises";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { EngineCore, newSettings, seededRandom, warmUp } from "@onelane/engine/border";
import { protectedModeRefusal } from "../access/protected-mode.js";
import { aclFileCommands, loadUsers } from "../access/users.js";
import { Doorbell } from "../channel/doorbell.js";
import type { EngineStart } from "../channel/messages.js";
import { runThread } from "../channel/thread.js";
import { receiveWiring, type Wiring } from "../channel/wiring.js";
import { addConfigFile, fixOpenSettings, renameCommands } from "../config/setup.js";
import { TlsReloader } from "../io/tls-reloader.js";
import { migrationCommands } from "../migration/command.js";
import { Targets } from "../migration/targets.js";
import { Persistence } from "../persistence/service.js";
import { Replication } from "../replication/service.js";
import { admitRestClient } from "../rest/commands.js";
import { USES_PUBLIC_APIS_ONLY } from "../runtime.js";
import { Connections } from "../serving/connections.js";
import { Loop } from "../serving/loop.js";
import { serverProbe } from "../serving/memory-probe.js";
import { addProcessInfo } from "../serving/process-info.js";
import { ServerClock } from "../serving/server-clock.js";
import { parseStopOptions, Shutdown, shutdownCommands } from "../serving/shutdown.js";
import { TestOrders } from "../testing/test-orders.js";
import { allowV8Tuning, boundGarbage, COLLECTOR_BY_FLAG, tuneV8 } from "../v8-tuning.js";
import { MainThread } from "./main-thread.js";

const SWEEP_INTERVAL_MS = 1000;
/** With little or nothing to load, the first client waits this long at most, instead of getting LOADING. */
const QUIET_START_MS = 500;

const start: EngineStart = workerData;
const settings = newSettings(start.settings);
if (start.config?.isOpened) fixOpenSettings(settings);
const main = new MainThread(parentPort as MessagePort, start.orders, start.unreadLogs, settings);
const clock = new ServerClock(start.testing?.clock);
const newRandom = () => (start.seed === undefined ? Math.random : seededRandom(start.seed));
/** A server inside another program has no configuration of its own, and leaves the process's flags alone. */
const isEmbedded = start.config === undefined;
const setsFlags = !isEmbedded && !USES_PUBLIC_APIS_ONLY;
if (setsFlags) allowV8Tuning();
const memory = serverProbe(setsFlags ? COLLECTOR_BY_FLAG : undefined);
const isTerminated = () => Atomics.load(start.isTerminated, 0) === 1;

/** Makes every part, and starts none. */
function assemble(wiring: Wiring) {
  const doorbell = new Doorbell(wiring.engineDoorbell);
  let random = newRandom();
  const { replicaof: firstPrimary } = settings.values;
  const engine: EngineCore = new EngineCore(
    {
      clock,
      random: () => random(),
      log: (level, message) => main.log(level, message),
      wake: () => doorbell.ring(),
      confirmSettings: (client) => persistence.confirmSettings(client),
      flushedAll: (connection) => persistence.saveFlush(connection),
      serveWhileBusy() {
        if (isTerminated()) loop.abandonScript();
        // A program is always heard. A signal waits until the script is over its time and can be abandoned.
        if (isEmbedded || (engine.busyError !== undefined && shutdown.mayAbandonScript)) main.poll();
        tests?.poll();
        shutdown.hurryScript();
        loop.serveWhileBusy();
      },
      figures: () => ({
        replicationOffset: replication.history.offset,
        backlogBytes: replication.history.backlog?.length ?? 0,
        logBytes: persistence.unwrittenBytes,
      }),
      memory,
      isServer: true,
    },
    settings,
  );
  const connections = new Connections(engine, wiring, (connection, { token }) =>
    token === undefined ? protectedModeRefusal(engine, connection) : admitRestClient(engine, connection.client, token),
  );
  const persistence: Persistence = new Persistence(
    engine,
    wiring,
    () => replication.watchReplicas("syncedOffset"),
    start.config?.isOpened === true,
  );
  const tls = new TlsReloader(engine, start.ioPorts.slice(0, wiring.io.length));
  const replication: Replication = new Replication(engine, persistence, tls);
  const targets = new Targets(engine, tls, () => isTerminated() || main.isStopWaiting());
  // Replication stops first, so that the store gets all that it has applied.
  const services = [targets, persistence, replication];
  const loop: Loop = new Loop(engine, connections, services, clock, doorbell, () => tests?.poll());
  const shutdown: Shutdown = new Shutdown(engine, loop, services, (type) => main.tell({ type }));
  const tests: TestOrders | undefined =
    start.testing &&
    new TestOrders(start.testing, {
      engine,
      clock,
      tick: () => loop.tick("all"),
      hasWork: () => connections.hasWork,
      rewind() {
        random = newRandom();
        replication.follow(firstPrimary);
      },
      settle: () => persistence.settle(),
    });

  engine.commands.add([
    ...shutdownCommands(engine, shutdown),
    ...aclFileCommands(engine),
    ...migrationCommands(engine, targets),
  ]);
  addProcessInfo(engine, connections);
  addConfigFile(engine, start.config);
  if (start.clientsMax !== undefined) connections.capMaxclients(start.clientsMax);
  // These name commands, so they come after all that declares any.
  loadUsers(engine, start.config?.users ?? []);
  renameCommands(engine, start.config);
  return { engine, connections, persistence, replication, targets, loop, shutdown, tests };
}

/** Resolves to the server's port, once the I/O threads are listening. */
function obeyMainThread(shutdown: Shutdown): Promise<number> {
  return new Promise((resolve) => {
    main.listen((message) => {
      if (message.type === "listening") {
        resolve(message.port);
      } else {
        const options = settings.values[message.signal === "SIGINT" ? "shutdown-on-sigint" : "shutdown-on-sigterm"];
        shutdown.request(parseStopOptions(options.filter((word) => word !== "default")));
      }
    });
  });
}

/** This thread has nothing else to do while the persister's starts, so that is when it warms up. */
async function prepareV8(persisterStarted: Promise<void> | undefined): Promise<void> {
  if (persisterStarted !== undefined) warmUp({ clock, memory });
  await persisterStarted;
  tuneV8();
}

async function startUp(): Promise<void> {
  const wiring = await receiveWiring(start.wiring, start.ioPorts);
  settings.set("io-threads", wiring.io.length);
  const { engine, connections, persistence, replication, targets, loop, shutdown, tests } = assemble(wiring);
  engine.beginLoading();
  replication.takeRole();

  // The data is opened only once the ports are ours, so a server that cannot start touches nothing.
  settings.set("port", await obeyMainThread(shutdown));
  const loading = persistence.load();
  if (setsFlags) void prepareV8(persistence.threadStarted);
  const looping = Promise.race([loading, sleep(QUIET_START_MS)]).then(() => loop.run());
  if (!(await Promise.race([loading, looping]))) return looping; // It was told to stop meanwhile.

  if (setsFlags) boundGarbage();
  engine.serve();
  persistence.start();
  replication.start();
  tests?.begin();
  setInterval(() => {
    clock.synchronize();
    loop.tick();
    connections.sweep();
    replication.sweep();
    targets.sweep();
  }, SWEEP_INTERVAL_MS);
  main.tell({ type: "ready" });
  await looping;
}

runThread(startUp);
