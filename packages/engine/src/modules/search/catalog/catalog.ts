import { ReplyError } from "../../../base/protocol/reply.js";
import { detach } from "../../../base/text/bytes.js";
import { quoteWord, splitWords } from "../../../base/text/words.js";
import { RdbError } from "../../../data/codec/format.js";
import type { Database } from "../../../data/keyspace/database.js";
import type { Lane } from "../../../lane/dispatch/lane.js";
import type { ModuleState } from "../../../lane/dispatch/module.js";
import { failure } from "../errors.js";
import { SearchIndex } from "../index/search-index.js";
import { ALIASES_MAX, ALL_PREFIXES_MAX, INDEXES_MAX } from "../limits.js";
import { parseSchema, withFields } from "../schema/parse.js";
import type { Schema } from "../schema/schema.js";
import { Cursors } from "./cursors.js";

const CREATE = "FT.CREATE";
const ALTER = "FT.ALTER";
const ALIAS = "FT.ALIASADD";

const itemOf = (command: readonly string[]) => command.map(quoteWord).join(" ");

/** The indexes and their aliases. Each is saved as the commands that make it, and its contents follow from the keys. */
export class Catalog implements ModuleState {
  readonly cursors: Cursors;
  /** Both maps are replaced and never changed, so that a rollback need only put the old ones back. */
  private indexes: ReadonlyMap<string, SearchIndex> = new Map();
  /** The name of the index that each alias stands for. */
  private aliases: ReadonlyMap<string, string> = new Map();

  constructor(private readonly lane: Lane) {
    this.cursors = new Cursors(lane);
  }

  get bytes(): number {
    if (this.indexes.size === 0) return 0;
    let { bytes } = this.cursors;
    for (const index of this.indexes.values()) bytes += index.bytes;
    return bytes;
  }

  all(): SearchIndex[] {
    return [...this.indexes.values()];
  }

  find(nameOrAlias: string): SearchIndex | undefined {
    return this.indexes.get(nameOrAlias) ?? this.indexes.get(this.aliases.get(nameOrAlias) ?? nameOrAlias);
  }

  /** Makes an index, in place of any that has the same name. */
  define(schema: Schema): SearchIndex {
    const former = this.indexes.get(schema.name);
    if (former === undefined && this.indexes.size === INDEXES_MAX) {
      throw failure(`Maximum number of indexes (${INDEXES_MAX}) reached`);
    }
    const prefixCount = this.all().reduce((sum, other) => sum + other.schema.prefixes.length, schema.prefixes.length);
    if (former === undefined && prefixCount > ALL_PREFIXES_MAX)
      throw failure(`All indexes may have ${ALL_PREFIXES_MAX} prefixes`);
    const index = new SearchIndex(schema, this.lane);
    if (former !== undefined) this.unfollow(former);
    this.change(new Map(this.indexes).set(schema.name, index), this.aliases);
    return index;
  }

  drop(index: SearchIndex): void {
    const { name } = index.schema;
    this.unfollow(index);
    this.cursors.closeAllOf(name);
    this.change(
      new Map([...this.indexes].filter(([own]) => own !== name)),
      new Map([...this.aliases].filter(([, target]) => target !== name)),
    );
  }

  setAlias(alias: string, indexName: string, mayReplace: boolean): void {
    const index = this.indexes.get(indexName);
    if (index === undefined) throw failure("Unknown index name (or name is an alias itself)");
    if (this.indexes.has(alias)) throw failure("Alias conflicts with an existing index name");
    if (this.aliases.has(alias) && !mayReplace) throw failure("Alias already exists");
    if (!this.aliases.has(alias) && this.aliases.size === ALIASES_MAX)
      throw failure(`There may be ${ALIASES_MAX} aliases`);
    this.change(this.indexes, new Map(this.aliases).set(detach(alias), index.schema.name));
  }

  deleteAlias(alias: string): void {
    const aliases = new Map(this.aliases);
    if (!aliases.delete(alias)) throw failure("Alias does not exist");
    this.change(this.indexes, aliases);
  }

  save(): string[] {
    const definitions = this.all().flatMap(({ schema: { name, definition } }) =>
      definition.map((words, at) => (at === 0 ? [CREATE, ...words] : [ALTER, name, "SCHEMA", "ADD", ...words])),
    );
    return [...definitions, ...Array.from(this.aliases, (names) => [ALIAS, ...names])].map(itemOf);
  }

  load(item: string): void {
    const [command, ...args] = splitWords(item) ?? [];
    const named = this.indexes.get(args[0]);
    try {
      if (command === CREATE) this.define(parseSchema(args));
      else if (command === ALTER && named !== undefined) this.define(withFields(named.schema, args.slice(3)));
      else if (command === ALIAS && args.length === 2) this.setAlias(args[0], args[1], false);
      else throw failure("it is no definition");
    } catch (error) {
      throw error instanceof ReplyError ? new RdbError(`a search index does not load (${error.message})`) : error;
    }
  }

  replace(items: readonly string[]): void {
    for (const index of this.all()) this.drop(index);
    for (const item of items) this.load(item);
  }

  commandsToReplace(items: readonly string[]): string[][] {
    return items.map((item) => splitWords(item) as string[]);
  }

  /** As in Redis, a flush drops the indexes with their keys. */
  flushed(db: Database): void {
    if (db.index === 0) this.replace([]);
  }

  private unfollow({ feed }: SearchIndex): void {
    this.lane.keyspace.databases[0].feeds.unfollow(feed);
  }

  private change(indexes: Catalog["indexes"], aliases: Catalog["aliases"]): void {
    const before = { indexes: this.indexes, aliases: this.aliases };
    this.indexes = indexes;
    this.aliases = aliases;
    this.lane.shared.recordUndoable(() => {
      for (const name of this.indexes.keys()) if (!before.indexes.has(name)) this.cursors.closeAllOf(name);
      ({ indexes: this.indexes, aliases: this.aliases } = before);
    });
  }
}
