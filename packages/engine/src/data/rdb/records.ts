import { clip } from "../../base/protocol/errors.js";
import { ABSENT } from "../../base/structures/dict.js";
import type { Logger } from "../../base/surroundings.js";
import type { Int64 } from "../../base/text/integers.js";
import { quoteWord } from "../../base/text/words.js";
import type { ModuleType } from "../catalog/module-value.js";
import { readShortString } from "../catalog/string.js";
import { check, LATEST_VERSION, OPCODE, RdbError, TYPE, VALKEY_VERSION_MIN } from "../codec/format.js";
import type { Input, Reading } from "../codec/input.js";
import { readModuleType, skipModuleItems } from "../codec/modules.js";
import type { Database } from "../keyspace/database.js";
import type { Keyspace } from "../keyspace/keyspace.js";
import type { Value } from "../keyspace/value.js";
import { isStateTag, type StateTag } from "./module-states.js";
import { type RecentUse, stampFor } from "./recent-use.js";
import { readValue } from "./values.js";

const AUX_FIELDS_MAX = 256;
/** The name under which RediSearch saves its indexes, which would tell a reader of the log nothing. */
const REDISEARCH_INDEXES = "ft_index0";

const shown = (key: string) => quoteWord(clip(key));

/** Where loaded data goes. */
export interface LoadTarget {
  readonly keyspace: Keyspace;
  readonly modules: {
    readonly types: readonly ModuleType[];
    stateSavedAs(tag: StateTag): { load(item: string): void } | undefined;
  };
  readonly host: Logger;
}

/** Reads records into a keyspace, unjournalled. Expired keys are kept, since a log that follows may use them. */
export class RecordLoader {
  readonly aux = new Map<string, string>();
  keyCount = 0;
  /** The RDB version from the file's header. A snapshot's chunks have no header, and use the default. */
  version: number = LATEST_VERSION;
  /** Looking for each key before adding it is a quarter of the time that loading takes. */
  checksForRepeats = true;

  private db: Database;
  private hasEnded = false;
  /** What earlier records have said of the next key. */
  private expiryMs: Int64 | undefined;
  private readonly use: RecentUse = { idleSeconds: undefined, frequency: undefined };
  /** The key whose value is being read. */
  private open: { readonly key: string; readonly type: number } | undefined;
  /** The module whose own data, which belongs to no key, is being skipped. */
  private openModule: string | undefined;

  constructor(
    private readonly target: LoadTarget,
    private readonly input: Input,
  ) {
    this.db = target.keyspace.databases[0];
  }

  /** Whether every key that has been started has also been finished. */
  get isBetweenKeys(): boolean {
    return this.open === undefined && this.expiryMs === undefined;
  }

  /** Names the key that is being read, for an error message. */
  get place(): string {
    return this.open === undefined ? "" : `, in the key ${shown(this.open.key)}`;
  }

  /** Reads up to and including the end mark. */
  *readAll(): Reading<void> {
    const step = () => this.readRecord();
    while (!this.hasEnded) {
      if (!this.input.attempt(step)) {
        yield;
      } else if (this.open !== undefined) {
        const { key, type } = this.open;
        this.store(key, yield* readValue(this.input, type, this.version, this.target.modules.types));
        this.open = undefined;
      } else if (this.openModule !== undefined) {
        yield* this.skipModuleData(this.openModule);
        this.openModule = undefined;
      }
    }
  }

  /** Reads a whole record, except for a collection or a long string, which it only opens. */
  private readRecord(): void {
    const { input } = this;
    const type = input.byte();
    if (type >= OPCODE.moduleKeyMetadata) {
      this.readInstruction(type);
      return;
    }
    const key = input.string();
    const text = type === TYPE.string ? readShortString(input) : undefined;
    if (text === undefined) this.open = { key, type };
    else this.store(key, text);
  }

  private readInstruction(opcode: number): void {
    const { input } = this;
    if (opcode === OPCODE.moduleKeyMetadata) {
      const isValkeys = this.version >= VALKEY_VERSION_MIN;
      throw new RdbError(
        isValkeys ? "it was saved while slots were being imported" : "a module has attached data to a key",
      );
    }
    check(opcode !== OPCODE.earlyLibrary, "it holds functions in the format of a pre-release of Redis 7.0");
    if (opcode === OPCODE.expiryMs) this.expiryMs = input.signed(8);
    else if (opcode === OPCODE.expirySeconds) this.expiryMs = 1000 * Number(input.signed(4));
    else if (opcode === OPCODE.idle) this.use.idleSeconds = input.length();
    else if (opcode === OPCODE.frequency) this.use.frequency = input.byte();
    else if (opcode === OPCODE.selectDb) this.select(input.length());
    else if (opcode === OPCODE.aux) this.readAux(input.string(), input.string());
    else if (opcode === OPCODE.library) this.loadState(opcode, input.string());
    else if (opcode === OPCODE.end) this.hasEnded = true;
    else if (opcode === OPCODE.moduleAux) this.openModule = readModuleType(input).name;
    // Tables here grow without a pause, so they need no hint of their size.
    else for (let hints = opcode === OPCODE.slotSizeHint ? 3 : 2; hints > 0; hints--) input.length();
  }

  /**
   * The modules that Redis 8 ships with write such a record into every file, even if unused. Their records then hold
   * only numbers. A record with strings holds real data, such as a search index, so skipping it is worth a warning.
   */
  private *skipModuleData(name: string): Reading<void> {
    const strings = yield* skipModuleItems(this.input);
    if (strings === 0) return;
    const advice = name === REDISEARCH_INDEXES ? ": RediSearch's indexes. Create them again with FT.CREATE" : "";
    this.target.host.log("warning", `Left out what the module ${name} keeps apart from keys${advice}`);
  }

  private select(index: number): void {
    const { databases } = this.target.keyspace;
    check(index < databases.length, `it uses database ${index}, and the setting databases is only ${databases.length}`);
    this.db = databases[index];
  }

  private readAux(name: string, value: string): void {
    if (isStateTag(name)) this.loadState(name, value);
    else if (this.aux.size < AUX_FIELDS_MAX) this.aux.set(name, value);
  }

  private loadState(tag: StateTag, item: string): void {
    const state = this.target.modules.stateSavedAs(tag);
    check(state !== undefined, `it holds ${shown(String(tag))}, the state of a module that this release lacks`);
    state.load(item);
  }

  private store(key: string, value: Value | undefined): void {
    const { db, use } = this;
    const { table, shared } = db;
    if (this.checksForRepeats && table.find(key) !== ABSENT) throw new RdbError(`the key ${shown(key)} is there twice`);
    if (value === undefined) {
      // Bugs in old releases of Redis left empty collections in files that are otherwise sound.
      this.target.host.log("warning", `Left out the key ${shown(key)}, which holds an empty collection`);
    } else {
      db.load(key, value, this.expiryMs, stampFor(shared.access, use), !this.checksForRepeats);
      this.keyCount++;
    }
    this.expiryMs = undefined;
    use.idleSeconds = undefined;
    use.frequency = undefined;
  }
}
