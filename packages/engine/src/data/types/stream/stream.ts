import { type ReadonlySortedMap, SortedMap } from "../../../base/structures/sorted-map.js";
import { stringBytes } from "../../../base/text/bytes.js";
import { addInt64, INT64_MAX, type Int64 } from "../../../base/text/integers.js";
import type { Database } from "../../keyspace/database.js";
import type { Container } from "../../keyspace/value.js";
import type { Group, ReadonlyGroup } from "./group.js";
import { ID_MIN, type StreamId } from "./id.js";
import type { Entry, StreamNode } from "./node.js";
import type { Producers, ReadonlyProducers } from "./producers.js";

const STREAM_BYTES = 700;
const NODE_BYTES = 400;
const ENTRY_BYTES = 112;

/** What a stream remembers of entries that may be gone. */
export interface StreamHistory {
  readonly lastId: StreamId;
  /** The greatest ID that XDEL has removed. */
  readonly maxDeletedId: StreamId;
  readonly entriesAdded: Int64;
}

export interface ReadonlyStream {
  readonly size: number;
  readonly history: StreamHistory;
  readonly nodeCount: number;
  readonly firstEntry: Entry | undefined;
  readonly lastEntry: Entry | undefined;
  readonly groups: ReadonlySortedMap<string, ReadonlyGroup>;
  /** Undefined until the stream meets an idempotent producer or XCFGSET. */
  readonly producers: ReadonlyProducers | undefined;
  get(id: StreamId): Entry | undefined;
  /** The first `count` entries from `start` to `end`, both included. */
  range(start: StreamId, end: StreamId, count: number): Entry[];
  /** The last `count` entries from `start` to `end`, latest first. */
  reverseRange(start: StreamId, end: StreamId, count: number): Entry[];
}

/** Clients can set a stream's counters to any 64-bit value, so a sum stops at INT64_MAX instead of overflowing. */
export const addToCounter = (counter: Int64, amount: Int64) => addInt64(counter, amount) ?? INT64_MAX;

/** Field names that an entry shares with its node are left out, since `bytesOfNode` counts them. */
function bytesOfEntries({ fields }: StreamNode, entries: readonly Entry[]): number {
  let bytes = entries.length * ENTRY_BYTES;
  for (const { pairs } of entries) {
    for (let at = 0; at < pairs.length; at += 2) {
      bytes += 16 + stringBytes(pairs[at + 1]) + (pairs[at] === fields[at >> 1] ? 0 : stringBytes(pairs[at]));
    }
  }
  return bytes;
}

const bytesOfNode = ({ fields }: StreamNode) => fields.reduce((sum, field) => sum + 8 + stringBytes(field), NODE_BYTES);

export class Stream implements Container, ReadonlyStream {
  readonly type = "stream";
  readonly encoding = "stream";
  readonly isExhausted = false;
  /** The nodes by their `baseId`. No node is empty. */
  readonly nodes = new SortedMap<StreamId, StreamNode>();
  readonly groups = new SortedMap<string, Group>();
  history: StreamHistory = { lastId: ID_MIN, maxDeletedId: ID_MIN, entriesAdded: 0 };
  size = 0;
  bytes = STREAM_BYTES;
  producers: Producers | undefined;
  /** The total `nackedCount` of all the groups. */
  private nackedCount = 0;

  get rdbVersion(): 13 | 14 | undefined {
    if (this.nackedCount > 0) return 14;
    return this.producers === undefined || this.producers.isBlank ? undefined : 13;
  }

  get nextExpiryMs(): number | undefined {
    return this.producers?.nextExpiryMs;
  }

  get nodeCount(): number {
    return this.nodes.size;
  }

  get firstEntry(): Entry | undefined {
    return this.nodes.first?.entries[0];
  }

  get lastEntry(): Entry | undefined {
    return this.nodes.last?.entries.at(-1);
  }

  clone(): Stream {
    const copy = new Stream();
    for (const node of this.nodes.ascending()) copy.nodes.set(node.baseId, node.clone());
    for (const group of this.groups.ascending()) copy.groups.set(group.name, group.clone());
    const { history, size, bytes, nackedCount } = this;
    return Object.assign(copy, { history, size, bytes, nackedCount, producers: this.producers?.clone() });
  }

  get(id: StreamId): Entry | undefined {
    const node = this.nodes.floor(id);
    const entry = node?.entries[node.countBelow(id)];
    return entry?.id === id ? entry : undefined;
  }

  range(start: StreamId, end: StreamId, count: number): Entry[] {
    const found: Entry[] = [];
    for (const node of this.nodes.ascending(this.nodes.floor(start)?.baseId)) {
      for (let at = node.countBelow(start); at < node.entries.length; at++) {
        if (found.length >= count || node.entries[at].id > end) return found;
        found.push(node.entries[at]);
      }
    }
    return found;
  }

  reverseRange(start: StreamId, end: StreamId, count: number): Entry[] {
    const found: Entry[] = [];
    for (let node = this.nodes.floor(end); node !== undefined; node = this.nodes.floor(node.baseId - 1n)) {
      for (let at = node.countBelow(end + 1n) - 1; at >= 0; at--) {
        if (found.length >= count || node.entries[at].id < start) return found;
        found.push(node.entries[at]);
      }
    }
    return found;
  }

  /** Puts entries into a node, and the node into the stream if it was empty. */
  insertAt(node: StreamNode, at: number, entries: readonly Entry[]): void {
    if (node.entries.length === 0) {
      this.nodes.set(node.baseId, node);
      this.bytes += bytesOfNode(node);
    }
    if (at === node.entries.length) for (const entry of entries) node.entries.push(entry);
    else node.entries = node.entries.slice(0, at).concat(entries, node.entries.slice(at));
    this.size += entries.length;
    this.bytes += bytesOfEntries(node, entries);
  }

  /** The inverse of `insertAt`. */
  removeAt(node: StreamNode, at: number, count: number): Entry[] {
    const entries = node.entries.slice(at, at + count);
    node.entries = node.entries.toSpliced(at, count);
    if (node.entries.length === 0) {
      this.nodes.delete(node.baseId);
      this.bytes -= bytesOfNode(node);
    }
    this.size -= count;
    this.bytes -= bytesOfEntries(node, entries);
    return entries;
  }

  addGroup(group: Group): void {
    this.groups.set(group.name, group);
    this.count(group, 1);
  }

  removeGroup(group: Group): void {
    this.groups.delete(group.name);
    this.count(group, -1);
  }

  changeGroup<T>(group: Group, change: (group: Group) => T): T {
    this.count(group, -1);
    const result = change(group);
    this.count(group, 1);
    return result;
  }

  setProducers(producers: Producers | undefined): void {
    this.bytes += (producers?.bytes ?? 0) - (this.producers?.bytes ?? 0);
    this.producers = producers;
  }

  /** The stream must have producers. */
  changeProducers(change: (producers: Producers) => void): void {
    const producers = this.producers as Producers;
    this.bytes -= producers.bytes;
    change(producers);
    this.bytes += producers.bytes;
  }

  private count(group: Group, sign: 1 | -1): void {
    this.bytes += sign * group.bytes;
    this.nackedCount += sign * group.nackedCount;
  }
}

export function readStream(db: Database, key: string): ReadonlyStream | undefined {
  return db.getContainer(key, Stream);
}
