// The interface between the core and a module. The core imports no module, and is given the list by border/.
import type { Definitions } from "../../base/settings/definition.js";
import type { ModuleType } from "../../data/catalog/module-value.js";
import type { OPCODE } from "../../data/codec/format.js";
import type { Database } from "../../data/keyspace/database.js";
import type { InfoFields } from "../monitoring/info.js";
import type { GroupedSpec } from "../table/command.js";
import type { Client } from "./client.js";
import type { Lane } from "./lane.js";

/** What is known of a module without its code. The server's main thread reads the configuration with this alone. */
export interface Manifest {
  readonly name: string;
  /** Set this if Redis has the module too. MODULE LIST shows it, and `loadmodule` accepts paths that match `file`. */
  readonly listing?: { readonly name: string; readonly version: number; readonly file: RegExp };
  /** The module's own settings. Read their values with `Settings.of`. */
  readonly settings?: Definitions;
  /** The setting for each argument of `loadmodule`, in lower case, that takes a value. Other arguments are ignored. */
  readonly settingsByArgument?: ReadonlyMap<string, string>;
  /** An ACL category that the module adds, and that holds all the module's commands. */
  readonly aclCategory?: string;
}

export interface Module extends Manifest {
  readonly commands: readonly GroupedSpec<Client>[];
  readonly types?: readonly ModuleType[];
  /** The class of the module's state. Each lane makes one instance, which handlers get from `modules.stateOf`. */
  readonly state?: StateClass;
  /** The RDB opcode under which Redis saves such state. By default we use auxiliary fields, which Redis ignores. */
  readonly rdbOpcode?: typeof OPCODE.library;
  /** Fields for INFO, by section. A section that the core lacks is added. */
  readonly info?: Readonly<Record<string, (lane: Lane) => InfoFields>>;
}

export type StateClass<State extends ModuleState = ModuleState> = new (lane: Lane) => State;

/**
 * Data that belongs to no key, such as function libraries. It is saved as a list of byte strings, called items, and
 * whatever else it holds must follow from those and from the keys (see `Feeds.follow`).
 *
 * A write command that changes the state calls `SharedState.recordUndoable`. The change is then journalled, replicated
 * and rolled back like a change to a key.
 */
export interface ModuleState {
  /** An estimate of the memory that it holds, which counts towards `maxmemory`. */
  readonly bytes: number;
  /** Returns the items. A snapshot calls this as it starts, so it must be quick. */
  save(): readonly string[];
  /** Takes one item from a file, a store or a primary. Throws an RdbError if the item is unsound. */
  load(item: string): void;
  /** Replaces this state by items that another instance has saved. The keys are replaced straight afterwards. */
  replace(items: readonly string[]): void;
  /** Returns commands that install the items after a FLUSHALL. A test's reset runs them, so that it is journalled. */
  commandsToReplace(items: readonly string[]): string[][];
  /** Implement this if FLUSHDB or FLUSHALL should remove the state along with the keys. It must be undoable. */
  flushed?(db: Database): void;
}
