import { isDeepStrictEqual } from "node:util";
import type { SettingValues } from "../../base/settings/table.js";
import { LATEST_VERSION } from "../../data/codec/format.js";
import type { SavedStates } from "../../data/rdb/module-states.js";
import { User } from "../../lane/access/user.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import { restoreCommands } from "../restore-commands.js";
import { runUnrefused } from "./unrefused.js";

/** What an engine held at first. It is plain data, so that it can outlast the engine. */
export interface StartingData {
  readonly states: SavedStates;
  /** The commands that put the keys back. */
  readonly commands: readonly (readonly string[])[];
}

/** Larger starting data is not copied: that would slow programs that never reset, and make each reset slow. */
export const STARTING_BYTES_MAX = 4 * 2 ** 20;

/**
 * The commands that clear state other than the data. The scripts stay, because clients that stay connected remember which
 * ones they have loaded, and inside a transaction they cannot recover from NOSCRIPT.
 */
const CLEARINGS = ["ACL LOG RESET", "SLOWLOG RESET", "FAILLOG RESET", "LATENCY RESET", "CONFIG RESETSTAT"];

/** Remembers an engine's settings and users, so that a reset can restore them. */
export class Baseline {
  private readonly settings: SettingValues;
  private readonly users: User[];

  constructor(private readonly lane: Lane) {
    this.settings = { ...lane.settings.values };
    this.users = this.copyUsers(lane.access.all());
  }

  /** Copies the present data. Returns undefined if there is more than `STARTING_BYTES_MAX`. */
  copyData(): StartingData | undefined {
    const { keyspace, modules } = this.lane;
    if (keyspace.bytes > STARTING_BYTES_MAX) return undefined;
    return { states: modules.save(), commands: [...restoreCommands(keyspace, LATEST_VERSION)] };
  }

  /** Call it between requests. Without starting data, the engine is left empty. A replica keeps its data. */
  restore({ states, commands }: StartingData = { states: new Map(), commands: [] }): void {
    const { settings, access, life, modules } = this.lane;
    const changed = settings.table.names.filter(
      (name) =>
        !settings.table.describe(name).isImmutable && !isDeepStrictEqual(settings.values[name], this.settings[name]),
    );
    const refusal = settings.change(new Map(changed.map((name) => [name, this.settings[name]])));
    if (refusal !== undefined) throw new Error(`Cannot put ${refusal.name} back: ${refusal.reason}`);
    access.replaceAll(this.copyUsers(this.users));
    this.lane.expiresActively = true;
    // The data is replaced in one transaction, so that the store and the replicas get all of it or none.
    const transaction = [["MULTI"], ["FLUSHALL"], ...modules.commandsToReplace(states), ...commands, ["EXEC"]];
    if (!life.isReplica) runUnrefused(this.lane, transaction);
    runUnrefused(
      this.lane,
      CLEARINGS.map((line) => line.split(" ")),
    );
    // A watch from before would make the next test's transaction fail.
    for (const client of this.lane.clients.values()) if (client.link === undefined) this.lane.endTransaction(client);
  }

  private copyUsers(users: readonly User[]): User[] {
    return users.map((user) => new User(user.name, this.lane.access).copyFrom(user));
  }
}
