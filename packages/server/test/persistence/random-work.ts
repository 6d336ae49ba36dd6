// Random work for a server that is short of room, and a model of what it has acknowledged.
// The data is in slots, each one key or one family of keys. A piece of work changes one slot, or flushes them all.
import { createCipheriv, createHash } from "node:crypto";
import { expect } from "vitest";
import { seededRandom } from "../../../engine/src/base/structures/random.js";
import { encode, type speak } from "../support/wire.js";

export interface Sizes {
  /** The longest value that is sent in one piece. */
  readonly valueBytesMax: number;
  /** About the most that one script or transaction writes, or that one piece of work adds to a value. */
  readonly unitBytesMax: number;
  /** The most commands in one script. A transaction has a tenth as many. */
  readonly unitCommandsMax: number;
}

type Client = Pick<ReturnType<typeof speak>, "write" | "read" | "send">;
type Command = (string | number)[];

/** What a slot holds: `size` keys, items or bytes, and the reply that one question about its latest write must get. */
interface Holding {
  readonly size: number;
  readonly sample?: { readonly question: Command; readonly answer: string };
}

export interface Work {
  /** For the story that a failure prints. */
  readonly name: string;
  /** Undefined if it empties every slot. */
  readonly slot: string | undefined;
  /** They are sent together. Several are always one transaction. */
  readonly commands: readonly Command[];
  /** What the slot holds, given the reply to the last command, which was no error. */
  after(reply: string): Holding;
}

/** "refused" means that some or all of it got an error, such as OOM. "in doubt" means that no reply came. */
export type Outcome = "done" | "refused" | "in doubt";

/** ONELANE_SEED=n replays one story, and ONELANE_SEEDS=n runs more of them. */
export function seedsFrom(first: number): number[] {
  const { ONELANE_SEED, ONELANE_SEEDS = 1 } = process.env;
  return ONELANE_SEED ? [Number(ONELANE_SEED)] : Array.from({ length: Number(ONELANE_SEEDS) }, (_, i) => first + i);
}

const EMPTY: Holding = { size: 0 };
const SLOTS_OF_A_KIND = 2;
const SAMPLE_BYTES = 32;
const NOISE_BYTES = 2 ** 20;
const ITEM_BYTES = [8, 8, 100, 3000, 40_000];

/** The commands that add one item to each kind of slot, ask for it, and count them, with Lua's `key`, `i` and `item`. */
const KINDS = {
  keys: { add: "'SET', key .. ':' .. i, item", ask: (key, i) => ["GET", `${key}:${i}`], count: undefined },
  list: { add: "'RPUSH', key, item", ask: (key, i) => ["LINDEX", key, i], count: "LLEN" },
  hash: { add: "'HSET', key, i, item", ask: (key, i) => ["HGET", key, i], count: "HLEN" },
  json: {
    add: `'JSON.ARRAPPEND', key, '$', '"' .. item .. '"'`,
    ask: (key, i) => ["EVAL", "return cjson.decode(redis.call('JSON.GET', KEYS[1], ARGV[1]))", 1, key, `[${i}]`],
    count: "JSON.ARRLEN",
  },
} satisfies Record<string, { add: string; ask(key: string, i: number): Command; count: string | undefined }>;
type Kind = keyof typeof KINDS;

const SINGLE_KEY_KINDS = ["text", "list", "hash", "json"] as const;

const kindOf = (slot: string) => slot.replace(/\d+$/, "") as Kind | "text";
const numberIn = (reply: string) => Number(reply.slice(1));

/** Runs `call` for each `i` from ARGV[1] up to ARGV[2] until one is refused, and returns how many were not. */
const loop = (call: string, opening = "") => `
  local key, first, item = ARGV[3], tonumber(ARGV[1]), ARGV[4]
  ${opening}
  for i = first, ARGV[2] - 1 do
    local reply = redis.pcall(${call})
    if type(reply) == 'table' and reply.err then return reply.err:find('^MISCONF') and reply or i - first end
  end
  return ARGV[2] - first`;
/** A document needs an array to append to. If the first item is then refused, that array is all it holds. */
const OPEN_DOCUMENT = "redis.call('JSON.SET', key, '$', '[]', 'NX')";

/** The data that a server has acknowledged. */
export class Model {
  private readonly slots = new Map<string, Holding>();
  private readonly doubted = new Set<string>();

  sizeOf(slot: string): number {
    return this.holding(slot).size;
  }

  holding(slot: string): Holding {
    return this.slots.get(slot) ?? EMPTY;
  }

  /** Sends the work and notes what came of it. */
  async perform(client: Client, work: Work): Promise<Outcome> {
    client.write(work.commands.map((command) => encode(...command)).join(""));
    let reply = "";
    for (let left = work.commands.length; left > 0 && reply !== "closed"; left--) reply = await client.read();
    if (reply === "closed") {
      for (const slot of work.slot === undefined ? this.slots.keys() : [work.slot]) this.doubted.add(slot);
      return "in doubt";
    }
    if (reply.startsWith("-")) {
      expect(reply).toMatch(/OOM|MISCONF|EXECABORT/);
      return "refused";
    }
    if (work.slot === undefined) this.slots.clear();
    else this.slots.set(work.slot, work.after(reply));
    return /-OOM/.test(reply) || isCutShort(work, reply) ? "refused" : "done";
  }

  /** Checks that the server holds all that it has acknowledged. A slot that is in doubt is passed over. */
  async verify({ send }: Client): Promise<void> {
    const keysIn = "return #redis.call('KEYS', ARGV[1] .. ':*')";
    for (const [slot, { size, sample }] of this.slots) {
      if (this.doubted.has(slot)) continue;
      const kind = kindOf(slot);
      const count = kind === "text" ? "STRLEN" : KINDS[kind].count;
      const reply = await (count === undefined ? send("EVAL", keysIn, 0, slot) : send(count, slot));
      expect(reply === "nil" ? ":0" : reply, `the size of ${slot}`).toBe(`:${size}`);
      if (sample !== undefined) expect(await send(...sample.question), `a sample of ${slot}`).toBe(sample.answer);
    }
  }

  /** Empties the slots that are in doubt, so that work on them can go on. False if the server does not take that. */
  async settle({ send }: Client): Promise<boolean> {
    const deleteAll = "for _, key in ipairs(redis.call('KEYS', ARGV[1] .. '*')) do redis.call('DEL', key) end return 1";
    for (const slot of this.doubted) {
      if ((await send("EVAL", deleteAll, 0, slot)) !== ":1") return false;
      this.slots.delete(slot);
    }
    this.doubted.clear();
    return true;
  }
}

function isCutShort({ commands: [[name, , , first, end]] }: Work, reply: string): boolean {
  return name === "EVAL" && numberIn(reply) < Number(end) - Number(first);
}

/** Makes up work that suits what the model holds. The same seed and the same replies give the same work. */
export class WorkMaker {
  /** Like `Math.random`. The story may use it too. */
  readonly random: () => number;
  /** Base64, which needs no escapes in JSON or in a reply, and which a snapshot does not compress. */
  private readonly noise: string;

  constructor(
    seed: number,
    private readonly sizes: Sizes,
    private readonly model: Model,
  ) {
    this.random = seededRandom(seed);
    const key = createHash("sha256").update(String(seed)).digest();
    const cipher = createCipheriv("aes-256-ctr", key, Buffer.alloc(16));
    this.noise = cipher.update(Buffer.alloc((NOISE_BYTES / 4) * 3)).toString("base64");
  }

  /** Work that adds data, or replaces some. */
  growth(): Work {
    return this.pick([
      () => this.addByScript("keys"),
      () => this.addByScript(this.pick(["keys", "list", "hash", "json"])),
      () => this.addByScript("json"),
      () => this.addByTransaction(),
      () => this.addLargeItem(),
      () => this.setText(),
      () => this.extendText(),
      () => this.extendText(),
    ])();
  }

  /** Work that frees room, or that writes much and keeps nothing. */
  shrinkage(): Work {
    return this.pick([
      () => this.deleteByScript(),
      () => this.churn(),
      () => this.churn(),
      () => this.deleteKey(),
      () => (this.random() < 0.3 ? FLUSH : this.deleteKey()),
    ])();
  }

  private addByScript(kind: Kind): Work {
    const { slot, size } = this.slot(kind);
    const item = this.text(this.pick(ITEM_BYTES));
    const count = this.count(this.sizes.unitCommandsMax, item);
    const script = loop(KINDS[kind].add, kind === "json" ? OPEN_DOCUMENT : "");
    return {
      name: `a script adds ${count} items of ${item.length} bytes to ${slot}`,
      slot,
      commands: [["EVAL", script, 0, size, size + count, slot, item]],
      after: (reply) => this.withItems(slot, numberIn(reply), item),
    };
  }

  /** Once one of its commands is refused, a later one may still fit. In a list of equal items that leaves no gap. */
  private addByTransaction(): Work {
    const { slot } = this.slot("list");
    const item = this.text(this.pick(ITEM_BYTES));
    const count = this.count(this.sizes.unitCommandsMax / 10, item);
    return {
      name: `a transaction adds ${count} items of ${item.length} bytes to ${slot}`,
      slot,
      commands: [["MULTI"], ...Array.from({ length: count }, () => ["RPUSH", slot, item]), ["EXEC"]],
      after: (reply) => this.withItems(slot, reply.match(/[[ ]:\d/g)?.length ?? 0, item),
    };
  }

  private addLargeItem(): Work {
    const { slot, size } = this.slot("hash");
    const item = this.text(this.upTo(this.sizes.valueBytesMax));
    return {
      name: `a field of ${item.length} bytes is added to ${slot}`,
      slot,
      commands: [["HSET", slot, size, item]],
      after: () => ({ size: size + 1, sample: { question: ["HSTRLEN", slot, size], answer: `:${item.length}` } }),
    };
  }

  private setText(): Work {
    const { slot } = this.slot("text");
    const text = this.text(this.upTo(this.sizes.valueBytesMax));
    return {
      name: `${slot} is set to ${text.length} bytes`,
      slot,
      commands: [["SET", slot, text]],
      after: () => endingIn(slot, text.length, text),
    };
  }

  /** A string grows by a few bytes, which may fit in its spare room, or by a long stretch of zeros. */
  private extendText(): Work {
    const { slot, size } = this.slot("text");
    const text = this.text(SAMPLE_BYTES);
    const gap = this.pick([0, this.upTo(this.sizes.unitBytesMax)]);
    return {
      name: `${slot} grows by ${gap + text.length} bytes`,
      slot,
      commands: [gap === 0 ? ["APPEND", slot, text] : ["SETRANGE", slot, size + gap, text]],
      after: () => endingIn(slot, size + gap + text.length, text),
    };
  }

  private deleteByScript(): Work {
    const { slot, size } = this.filledSlot(["keys"]);
    return {
      name: `a script deletes the ${size} keys of ${slot}`,
      slot,
      commands: [["EVAL", loop("'DEL', key .. ':' .. i"), 0, 0, size, slot]],
      after: () => EMPTY,
    };
  }

  /** Deleting is never refused, so this is the longest unit that a full server takes. */
  private churn(): Work {
    const { slot } = this.filledSlot(SINGLE_KEY_KINDS);
    const count = this.upTo(this.sizes.unitCommandsMax);
    return {
      name: `a script sets the expiry time of ${slot} ${count} times, and deletes it`,
      slot,
      commands: [
        ["EVAL", loop("unpack(i < ARGV[2] - 1 and {'EXPIRE', key, 9999} or {'DEL', key})"), 0, 0, count, slot],
      ],
      after: () => EMPTY,
    };
  }

  private deleteKey(): Work {
    const { slot } = this.filledSlot(SINGLE_KEY_KINDS);
    return { name: `${slot} is deleted`, slot, commands: [["DEL", slot]], after: () => EMPTY };
  }

  private withItems(slot: string, count: number, item: string): Holding {
    const before = this.model.holding(slot);
    const size = before.size + count;
    const question = KINDS[kindOf(slot) as Kind].ask(slot, size - 1);
    return count === 0 ? before : { size, sample: { question, answer: `"${item}"` } };
  }

  private slot(kind: Kind | "text"): { slot: string; size: number } {
    const slot = `${kind}${Math.floor(this.random() * SLOTS_OF_A_KIND)}`;
    return { slot, size: this.model.sizeOf(slot) };
  }

  /** One that holds something, if any does. */
  private filledSlot(kinds: readonly (Kind | "text")[]): { slot: string; size: number } {
    const slots = kinds.flatMap((kind) => Array.from({ length: SLOTS_OF_A_KIND }, (_, at) => `${kind}${at}`));
    const slot = this.pick(slots.filter((name) => this.model.sizeOf(name) > 0)) ?? slots[0];
    return { slot, size: this.model.sizeOf(slot) };
  }

  private count(countMax: number, item: string): number {
    return this.upTo(Math.min(countMax, this.sizes.unitBytesMax / item.length));
  }

  /** In the upper half, since it is large work that finds faults. */
  private upTo(limit: number): number {
    return Math.ceil((limit * (1 + this.random())) / 2);
  }

  private text(length: number): string {
    return this.noise
      .slice(Math.floor(this.random() * NOISE_BYTES))
      .padEnd(length, this.noise)
      .slice(0, length);
  }

  private pick<const Choice>(choices: readonly Choice[]): Choice {
    return choices[Math.floor(this.random() * choices.length)];
  }
}

const FLUSH: Work = { name: "FLUSHALL", slot: undefined, commands: [["FLUSHALL"]], after: () => EMPTY };

function endingIn(slot: string, size: number, text: string): Holding {
  const end = text.slice(-SAMPLE_BYTES);
  return { size, sample: { question: ["GETRANGE", slot, -end.length, -1], answer: `"${end}"` } };
}
