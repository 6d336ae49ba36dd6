import type { Lane } from "../lane/lane.js";
import { Replayer } from "../lane/replayer.js";
import { LoadRoom } from "../memory/load-room.js";
import { loadSnapshotChunk, RdbLoader } from "../rdb/loaders.js";
import { Settings } from "../settings/settings.js";
import { createLane } from "./create-lane.js";

/**
 * Data that is being loaded, apart from what is served. Nobody sees it until `EngineCore.replaceData` takes all of it,
 * so a load that fails changes nothing. Each method throws if the data is bad, or the heap nearly full.
 */
export class Staging {
  private readonly room: LoadRoom;
  private parts: { readonly lane: Lane; readonly replayer: Replayer } | undefined;

  constructor(private readonly served: Lane) {
    this.room = new LoadRoom(served.memory.guard.probe);
  }

  /** What has been loaded, if anything. */
  get lane(): Lane | undefined {
    return this.parts?.lane;
  }

  /** Whether the last command belongs to a MULTI that no EXEC has closed yet. It has no effect until one does. */
  get isInTransaction(): boolean {
    return this.parts?.replayer.isInTransaction ?? false;
  }

  replay(command: readonly string[]): void {
    this.room.checkFor(command);
    this.open().replayer.apply(command);
  }

  loadSnapshotChunk(chunk: Uint8Array): void {
    loadSnapshotChunk(this.open().lane, chunk, this.room.check);
  }

  /** Takes a whole RDB file, piece by piece. */
  loadRdb(): Pick<RdbLoader, "feed" | "finish"> {
    const loader = new RdbLoader(this.open().lane);
    return {
      feed: (piece) => {
        this.room.check();
        return loader.feed(piece);
      },
      finish: () => loader.finish(),
    };
  }

  /** The lane is made on first use, since most servers in tests start with nothing to load. */
  private open(): NonNullable<Staging["parts"]> {
    if (this.parts !== undefined) return this.parts;
    const { clock, random, log, memory } = this.served.host;
    const settings = new Settings({ ...this.served.settings.values, maxmemory: 0 });
    const lane = createLane({ clock, random, log, memory, isServer: false }, settings);
    this.parts = { lane, replayer: new Replayer(lane) };
    return this.parts;
  }
}
