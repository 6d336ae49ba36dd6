import type { ReplyError } from "../base/protocol/reply.js";
import { Settings } from "../base/settings/settings.js";
import type { LoadingRoom } from "../data/codec/input.js";
import { checkSnapshotEnd, loadSnapshotChunk, RdbLoader } from "../data/rdb/loaders.js";
import type { Lane } from "../lane/dispatch/lane.js";
import { Replayer } from "../lane/dispatch/replayer.js";
import { createLane } from "./create-lane.js";

/** The room reserved for each command beyond its length, since a short command can store much more. */
const COMMAND_BYTES = 4096;

/** `otherBytes` says how much data must fit beside what the lane holds. */
function roomIn(lane: Lane, otherBytes: (lane: Lane) => number = () => 0): LoadingRoom {
  const { policy } = lane.memory;
  return {
    make: (bytes) => policy.makeRoomToLoad(bytes),
    claim(bytes) {
      policy.checkAccountToLoad(otherBytes(lane) + bytes);
      policy.makeRoomToLoad(bytes);
      policy.checkRoomToLoad();
    },
  };
}

/**
 * Holds data that is being loaded, apart from the data being served. Clients see none of it until
 * `EngineCore.replaceData`, so a failed load changes nothing. Methods throw on bad data or a nearly full heap.
 */
export class Staging {
  private parts: { readonly lane: Lane; readonly replayer: Replayer } | undefined;

  constructor(private readonly served: Lane) {}

  /** What has been loaded, if anything. Throws if a snapshot has ended in the middle of a key. */
  get lane(): Lane | undefined {
    if (this.parts !== undefined) checkSnapshotEnd(this.parts.lane);
    return this.parts?.lane;
  }

  /**
   * Applies a command. With `onFailure`, a known command that fails is reported and skipped. A transaction's commands
   * take effect one by one, so the caller must discard the data if the commands end inside a transaction.
   */
  replay(command: readonly string[], onFailure?: (name: string, error: ReplyError) => void): void {
    const { lane, replayer } = this.open();
    lane.memory.policy.reserveToLoad(command.reduce((bytes, word) => bytes + word.length, COMMAND_BYTES));
    replayer.apply(command, onFailure);
  }

  /** Makes room before a reader allocates this much for a command. It may collect garbage, and never throws. */
  makeRoom(bytes: number): void {
    this.open().lane.memory.policy.makeRoomToLoad(bytes);
  }

  loadSnapshotChunk(chunk: Uint8Array): void {
    const { lane } = this.open();
    loadSnapshotChunk(lane, chunk, roomIn(lane));
  }

  /** Takes a whole RDB file, piece by piece. */
  loadRdb(): Pick<RdbLoader, "feed" | "finish"> {
    return this.readRdb(() => this.served.keyspace.bytes);
  }

  /** Like `loadRdb`, but keeps no keys. It throws if the file is bad, or would not fit even in an empty engine. */
  tryRdb(): Pick<RdbLoader, "feed" | "finish"> {
    let droppedBytes = 0;
    return this.readRdb(({ keyspace }) => {
      for (const db of keyspace.databases) if (db.table.size > 0) droppedBytes += db.takeTable().bytes;
      return droppedBytes;
    });
  }

  /** After each piece, `otherBytes` says how much data must fit beside what the lane holds. */
  private readRdb(otherBytes: (lane: Lane) => number): Pick<RdbLoader, "feed" | "finish"> {
    const { lane } = this.open();
    const loader = new RdbLoader(lane, roomIn(lane, otherBytes));
    return {
      feed(piece) {
        lane.memory.policy.checkRoomToLoad();
        const summary = loader.feed(piece);
        lane.memory.policy.checkAccountToLoad(otherBytes(lane));
        return summary;
      },
      finish: () => loader.finish(),
    };
  }

  /** The lane is made on first use, since most servers in tests start with nothing to load. */
  private open(): NonNullable<Staging["parts"]> {
    if (this.parts !== undefined) return this.parts;
    const { clock, random, log, memory } = this.served.host;
    const { table, values } = this.served.settings;
    const settings = new Settings(table, { ...values, maxmemory: 0 });
    const lane = createLane({ clock, random, log, memory, isServer: false }, settings, this.served.modules.all);
    this.parts = { lane, replayer: new Replayer(lane) };
    return this.parts;
  }
}
