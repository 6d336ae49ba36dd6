import type { Reply } from "../../base/protocol/reply.js";
import type { Histogram } from "../../base/structures/histogram.js";
import { type FoundKey, firstPosition, type KeySpec, locateKeys } from "./key-specs.js";
import type { Wait } from "./wait.js";

/** Redis's command flags, in the order in which COMMAND lists them. */
export const FLAG = {
  write: 1 << 0,
  readonly: 1 << 1,
  denyoom: 1 << 2,
  admin: 1 << 3,
  pubsub: 1 << 4,
  noscript: 1 << 5,
  blocking: 1 << 6,
  loading: 1 << 7,
  stale: 1 << 8,
  skip_monitor: 1 << 9,
  skip_slowlog: 1 << 10,
  fast: 1 << 11,
  no_auth: 1 << 12,
  may_replicate: 1 << 13,
  no_mandatory_keys: 1 << 14,
  no_async_loading: 1 << 15,
  no_multi: 1 << 16,
  allow_busy: 1 << 17,
} as const;

type CoreGroup = keyof typeof GROUP_CATEGORIES;

/** A module's commands may have a group of their own. */
export type Group = CoreGroup | (string & {});

/** The core's ACL categories, in the order in which ACL CAT lists them. */
export const CATEGORIES = [
  "keyspace",
  "read",
  "write",
  "set",
  "sortedset",
  "list",
  "hash",
  "string",
  "bitmap",
  "hyperloglog",
  "geo",
  "stream",
  "pubsub",
  "admin",
  "fast",
  "slow",
  "blocking",
  "dangerous",
  "connection",
  "transaction",
  "scripting",
] as const;

type Category = (typeof CATEGORIES)[number];

const GROUP_CATEGORIES = {
  string: ["string"],
  bitmap: ["bitmap"],
  hyperloglog: ["hyperloglog"],
  hash: ["hash"],
  list: ["list"],
  set: ["set"],
  "sorted-set": ["sortedset"],
  geo: ["geo"],
  stream: ["stream"],
  generic: ["keyspace"],
  pubsub: [],
  transactions: ["transaction"],
  scripting: ["scripting"],
  connection: ["connection"],
  server: [],
  cluster: [],
} satisfies Record<string, readonly Category[]>;

/**
 * A command, declared once. Dispatch, MULTI, scripts, ACL, COMMAND, the docs and the random tests all read this.
 * `Caller` is what its handler is given, about which the table need know nothing.
 */
export interface Spec<Caller> {
  /** In lower case. A subcommand is "container|name". */
  readonly name: string;
  readonly summary: string;
  /**
   * The arguments: `TOKEN`, `placeholder`, `[optional]`, `<this | that>`, and `...` to repeat the item before it,
   * as in `key [NX | XX] <score member>...`. A command without arguments leaves it out.
   */
  readonly syntax?: string;
  /** The number of words, including the name and any subcommand's name. A negative arity means "at least". */
  readonly arity: number;
  readonly flags: readonly (keyof typeof FLAG)[];
  readonly keys?: readonly KeySpec[];
  /** Which arguments name shard channels. They are not keys, but a cluster routes by them as it does by keys. */
  readonly shardChannels?: "first" | "all";
  /** ACL categories in place of the group's own. Those that follow from the flags are always added. */
  readonly categories?: readonly Category[];
  /** Whether the command may run in work that can roll back. By default, only write and readonly commands may. */
  readonly isReversible?: boolean;
  /** Whether the command runs at once inside MULTI, without being queued. */
  readonly isNeverQueued?: boolean;
  /** Whether a RESP2 client may run the command while subscribed. */
  readonly isAllowedWhileSubscribed?: boolean;
  /** Whether the command needs a lasting connection. By default, the groups "connection" and "transactions" do. */
  readonly needsConnection?: boolean;
  /** Whether the command makes the server a primary or a replica. */
  readonly changesRole?: boolean;
  /** Says whether a call may block, for a command that is flagged blocking but blocks only with some arguments. */
  readonly blocksWith?: (args: readonly string[]) => boolean;
  /** Which arguments logs must hide. A subcommand's name is the first of `args`. */
  readonly isSecret?: (args: readonly string[], index: number) => boolean;
  /** The FLAG bits of one call, where they depend on what it will run, as they do for EXEC and scripts. */
  readonly flagsFor?: (client: Caller, args: readonly string[], declared: number) => number;
  /** Called when a request is refused before it could run or be queued. `args` are as for `run`. */
  readonly onRefused?: (client: Caller, args: readonly string[]) => void;
  /** `args` follow the name, or the subcommand's name. Parse and check first, and only then write. */
  readonly run: (client: Caller, args: string[]) => Reply | Wait;
}

export interface GroupedSpec<Caller> extends Spec<Caller> {
  readonly group: Group;
}

/**
 * A command as one lane holds it: its spec in the form that dispatch reads, and the lane's statistics for it. Code that
 * only inspects a command takes a `Command` without a type argument, and so cannot run it.
 */
export class Command<Caller = never> {
  readonly name: string;
  /** The first word of the name, as it is journalled. */
  readonly wireName: string;
  readonly flags: number;
  readonly isSubcommand: boolean;
  readonly isReversible: boolean;
  readonly isNeverQueued: boolean;
  /** Where among the arguments its first key is likely to be, if it has keys. */
  readonly firstKeyIndex: number | undefined;
  /** Whether its look-ups count as keyspace hits and misses. They do if it is read-only, or has a read-only key. */
  readonly countsLookups: boolean;
  readonly flagsFor: Spec<Caller>["flagsFor"];
  readonly run: Spec<Caller>["run"];
  private readonly arity: number;
  subcommands: Map<string, Command<Caller>> | undefined;

  calls = 0;
  totalMicros = 0;
  rejectedCalls = 0;
  failedCalls = 0;
  histogram: Histogram | undefined;
  /** Its first word as last sent, in whatever letter case, for MONITOR and SLOWLOG. */
  spelling: string;

  constructor(
    readonly spec: GroupedSpec<Caller>,
    private readonly moduleCategory?: string,
  ) {
    this.name = spec.name;
    this.wireName = spec.name.split("|")[0].toUpperCase();
    this.flags = spec.flags.reduce((bits, name) => bits | FLAG[name], 0);
    this.isSubcommand = spec.name.includes("|");
    this.isReversible = spec.isReversible ?? this.has(FLAG.write | FLAG.readonly);
    this.isNeverQueued = spec.isNeverQueued ?? false;
    this.countsLookups = this.has(FLAG.readonly) || (spec.keys ?? []).some(({ use }) => use.startsWith("RO"));
    this.flagsFor = spec.flagsFor;
    this.firstKeyIndex = spec.keys?.length ? firstPosition(spec.keys[0]) - 1 : undefined;
    this.run = spec.run;
    this.arity = spec.arity;
    this.spelling = this.wireName;
  }

  resetCounts(): void {
    this.calls = 0;
    this.totalMicros = 0;
    this.rejectedCalls = 0;
    this.failedCalls = 0;
    this.histogram = undefined;
  }

  /** Whether it has any of these FLAG bits. */
  has(bits: number): boolean {
    return (this.flags & bits) !== 0;
  }

  /** Here and below, `args` are all the words after the first, so a subcommand's name is among them. */
  accepts(args: readonly string[]): boolean {
    return this.arity < 0 ? args.length + 1 >= -this.arity : args.length + 1 === this.arity;
  }

  mayBlock(args: readonly string[]): boolean {
    return this.has(FLAG.blocking) && (this.spec.blocksWith?.(args) ?? true);
  }

  get needsConnection(): boolean {
    const { needsConnection, group } = this.spec;
    return needsConnection ?? (group === "connection" || group === "transactions");
  }

  findKeys(args: readonly string[]): FoundKey[] {
    return this.spec.keys?.flatMap((spec) => locateKeys(spec, args)) ?? [];
  }

  get categories(): ReadonlySet<string> {
    const categories = new Set<string>(this.spec.categories ?? GROUP_CATEGORIES[this.spec.group as CoreGroup]);
    if (this.moduleCategory !== undefined) categories.add(this.moduleCategory);
    if (this.has(FLAG.write)) categories.add("write");
    if (this.has(FLAG.readonly) && !categories.has("scripting")) categories.add("read");
    if (this.has(FLAG.admin)) categories.add("admin").add("dangerous");
    if (this.has(FLAG.pubsub)) categories.add("pubsub");
    if (this.has(FLAG.blocking)) categories.add("blocking");
    return categories.add(this.has(FLAG.fast) ? "fast" : "slow");
  }
}
