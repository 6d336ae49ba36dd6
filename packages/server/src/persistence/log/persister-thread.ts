// The entry of the persister's thread.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { messageOf } from "@onelane/persist/internal";
import { Doorbell } from "../../channel/doorbell.js";
import { type RecordHandler, RingReader } from "../../channel/ring.js";
import { runThread } from "../../channel/thread.js";
import { type FromStore, type StoreCalls, type StoreThreadStart, ToStore } from "./protocol.js";
import { StoreKeeper } from "./store-keeper.js";
import { ownedMemory, toMessage } from "./transfer.js";

/** Under load the thread sleeps on the doorbell alone, which wakes faster. Its event loop then runs this often. */
const SLICE_MS = 1;

const start: StoreThreadStart = workerData;
const port = parentPort as MessagePort;
const doorbell = new Doorbell(start.doorbell);
const ring = new RingReader<ToStore>(start.ring, new Doorbell(start.wiring.engineDoorbell));
const keeper = new StoreKeeper(port, start);

const parts: Uint8Array[] = [];
let hasBatches = false;

async function answer(id: number, [name, ...args]: [keyof StoreCalls, ...unknown[]]): Promise<void> {
  try {
    const value = await Reflect.apply(keeper[name], keeper, args);
    const data = name === "read" && value !== undefined ? toMessage(value.data) : undefined;
    const result: FromStore = { type: "result", id, value: data ? { ...value, data: undefined } : value, data };
    port.postMessage(result, ownedMemory(data ? [data] : []));
  } catch (error) {
    port.postMessage({ type: "error", id, message: messageOf(error) } satisfies FromStore);
  }
}

const handler: RecordHandler<ToStore> = {
  handleRecord(kind, id, value, bytes, from, to) {
    if (kind === ToStore.Call) void answer(id, JSON.parse(bytes.toString("utf8", from, to)));
    else if (kind === ToStore.Sync) keeper.requestSync();
    else parts.push(Buffer.from(bytes.subarray(from, to)));
    if (kind !== ToStore.Batch) return;
    keeper.accept(parts.splice(0), value);
    hasBatches = true;
  },
};

/** True if there was something to commit. */
function pass(): boolean {
  doorbell.clear();
  hasBatches = false;
  ring.drain(handler);
  if (hasBatches) keeper.commit();
  return hasBatches;
}

// Waiting on the doorbell does not keep a thread alive, and a listener does.
port.on("message", () => {});

async function run(): Promise<never> {
  for (;;) {
    const endMs = performance.now() + SLICE_MS;
    while (pass() && !keeper.needsEventLoop && performance.now() < endMs && doorbell.waitSync(SLICE_MS));
    await doorbell.wait();
  }
}

runThread(run);
