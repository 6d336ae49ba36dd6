// The entry of the persister's thread.
import { once } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import {
  Gauge,
  Gauges,
  locateStore,
  messageOf,
  openSpec,
  type StoreCalls,
  StoreOwner,
} from "@onelane/persist/internal";
import { Doorbell } from "../../channel/doorbell.js";
import { ReplyGate } from "../../channel/reply-gate.js";
import { type RecordHandler, RingReader } from "../../channel/ring.js";
import { runThread } from "../../channel/thread.js";
import { noteDropped } from "./litter.js";
import { Packer } from "./packer.js";
import { type FromStore, LOOK_AGAIN_MS, type StoreThreadStart, ToStore } from "./protocol.js";
import { Slabs } from "./slabs.js";
import { fromMessage, ownedMemory, toMessage } from "./transfer.js";

/** Under load the thread sleeps on the doorbell alone, which wakes faster. Its event loop then runs this often. */
const SLICE_MS = 1;
const LITTER_BYTES_MAX = 6 * 2 ** 20;

const start: StoreThreadStart = workerData;
const port = parentPort as MessagePort;
const doorbell = new Doorbell(start.doorbell);
const engineDoorbell = new Doorbell(start.wiring.engineDoorbell);
const ring = new RingReader<ToStore>(start.ring, engineDoorbell);
const gate = new ReplyGate(start.wiring);
const gauges = new Gauges(start.gauges);
const tell = (message: FromStore, transferred: ArrayBuffer[] = []) => port.postMessage(message, transferred);

let fetchedBytes = 0;

const owner = new StoreOwner(
  {
    openStore: (readOnly) => openSpec(start.spec, { readOnly, address: start.address }),
    pack: new Packer().pack,
    async fetchChunks() {
      tell({ type: "chunks-wanted" });
      // The last ones have been packed and stored by now, each through one more buffer.
      noteDropped(2 * fetchedBytes, LITTER_BYTES_MAX);
      const [chunks]: (DataView[] | null)[] = await once(port, "message");
      fetchedBytes = chunks?.reduce((bytes, { byteLength }) => bytes + byteLength, 0) ?? 0;
      return chunks?.map(fromMessage) ?? null;
    },
    noteDropped: (bytes) => noteDropped(bytes, LITTER_BYTES_MAX),
    tell: (news) => tell({ type: "news", news }),
    progressed(released, abandoned) {
      gate.noteStored(gauges.toFeedPosition(released), gauges.toFeedPosition(abandoned));
      if (gauges.get(Gauge.IsWatched) === 1) engineDoorbell.ring();
    },
  },
  gauges,
);

const parts: Uint8Array[] = [];
let isCommitDue = false;
let partBytes = 0;
// A store that someone else has written may keep the records that it is given.
const slabs = new Slabs(locateStore(start.spec).kind !== "module");

async function answer(id: number, [name, ...args]: [keyof StoreCalls, ...unknown[]]): Promise<void> {
  try {
    const value = await Reflect.apply(owner[name], owner, args);
    const data = name === "read" && value !== undefined ? toMessage(value.data) : undefined;
    const result: FromStore = { type: "result", id, value: data ? { ...value, data: undefined } : value, data };
    noteDropped(data?.byteLength ?? 0, LITTER_BYTES_MAX);
    tell(result, data ? ownedMemory(data) : []);
  } catch (error) {
    tell({ type: "error", id, message: messageOf(error), code: (error as NodeJS.ErrnoException)?.code });
  }
}

const handler: RecordHandler<ToStore> = {
  handleRecord(kind, id, value, bytes, from, to) {
    if (kind === ToStore.Call) void answer(id, JSON.parse(bytes.toString("utf8", from, to)));
    else parts.push(slabs.copy(bytes, from, to));
    if (kind !== ToStore.Call) partBytes = kind === ToStore.Part ? partBytes + to - from : 0;
    if (kind !== ToStore.Batch && kind !== ToStore.UrgentBatch) return;
    owner.accept({ chunks: parts.splice(0), commands: id }, value, kind === ToStore.UrgentBatch);
    isCommitDue ||= kind === ToStore.UrgentBatch;
  },
};

const lookAgain = setTimeout(() => doorbell.ring(), LOOK_AGAIN_MS);

/** True if there was something to commit. */
function pass(): boolean {
  doorbell.clear();
  isCommitDue = false;
  if (!ring.isEmpty) lookAgain.refresh();
  noteDropped(slabs.release(owner.heldBytes + partBytes), LITTER_BYTES_MAX);
  ring.drain(handler);
  if (isCommitDue) owner.commit();
  return isCommitDue;
}

// Waiting on the doorbell does not keep a thread alive, and a listener does.
port.on("message", () => {});

async function run(): Promise<never> {
  for (;;) {
    const endMs = performance.now() + SLICE_MS;
    while (pass() && !owner.isBusy && performance.now() < endMs && doorbell.waitSync(SLICE_MS));
    await doorbell.wait();
  }
}

runThread(run);
