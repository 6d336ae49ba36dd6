// The entry of a thread of the piscina pool. Its one task is to compress a chunk of a snapshot.
import { packChunkSync } from "@onelane/persist/internal";
import { registerTask } from "piscina/worker";
import { noteDropped } from "./litter.js";
import { PACK_TASK } from "./protocol.js";
import { fromMessage, toMessage } from "./transfer.js";

const LITTER_BYTES_MAX = 2 * 2 ** 20;

registerTask(PACK_TASK, (chunk: DataView) => {
  noteDropped(3 * chunk.byteLength, LITTER_BYTES_MAX);
  return toMessage(packChunkSync(fromMessage(chunk)));
});
