// The entry of a thread of the piscina pool. Its one task is to compress a chunk of a snapshot.
import { packChunkSync } from "@onelane/persist/internal";
import { registerTask } from "piscina/worker";
import { noteDropped } from "./litter.js";
import { PACK_TASK } from "./protocol.js";
import { fromMessage, toMessage } from "./transfer.js";

registerTask(PACK_TASK, (chunk: DataView) => {
  noteDropped(3 * chunk.byteLength);
  return toMessage(packChunkSync(fromMessage(chunk)));
});
