import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { allowancesOf, CLOCK_SLACK_MS } from "./allowances.js";
import { itemsOf, READ_WHOLE, show } from "./contents.js";
import { listenToEngine, listenToRedis } from "./listeners.js";
import { fieldExpiriesOf, Player } from "./player.js";
import { REDIS_VERSION, startRedis } from "./redis-process.js";
import { requestsOf, runs, SEED, sequences, showStep, stepOf, TIMEOUT_MS } from "./sequences.js";
import { DATABASES } from "./words.js";

/** Redis tells no watcher when BITFIELD lengthens a key and then fails to write to it. */
const mayGrowSilently = (words) => /^bitfield .* fail /is.test(words.join(" "));

const plain = (...words) => stepOf("plain", [words]);

/** Gives the same steps to an engine and to Redis. */
class Comparison {
  player = new Player(Date.now());

  constructor(redis, hearRedis, allowances, counts) {
    this.allowancesFor = ([name]) => allowances.filter(({ commands }) => commands.test(name));
    this.redis = redis;
    this.counts = counts;
    this.hearRedis = hearRedis;
    this.hearEngine = listenToEngine(this.player);
  }

  async begin(protocol) {
    const requests = [["RESET"], ["FLUSHALL"], ["HELLO", protocol]];
    requests.map(this.player.session.request);
    await this.redis.send(requests);
    await this.hear();
  }

  async run({ kind, calls: generated }) {
    const kept = generated.filter((words) => !this.isSkipped(words, kind));
    this.counts.skipped += generated.length - kept.length;
    const calls = kept.flatMap((words) => [
      ...this.allowancesFor(words).flatMap(({ prepare }) => prepare?.(words) ?? []),
      words,
    ]);
    if (kind === "plain") for (const words of calls) await this.exchange(plain(...words));
    else if (calls.length > 0) await this.exchange(stepOf(kind, calls));
  }

  async exchange(step) {
    this.counts.compared += step.calls.length;
    const theirs = (await this.redis.send(requestsOf(step))).at(-1);
    const ours = this.answer(step);
    const [ourItems, theirItems] = step.kind === "plain" ? [] : [itemsOf(ours), itemsOf(theirs)];
    if (ourItems === undefined || ourItems.length !== theirItems?.length)
      this.compare(step, step.calls[0], ours, theirs);
    else for (const [at, item] of ourItems.entries()) this.compare(step, step.calls[at], item, theirItems[at]);
    const [ourNews, theirNews] = await this.hear();
    if (!step.calls.some(mayGrowSilently)) expect(ourNews, `${showStep(step)}\n`).toEqual(theirNews);
    await this.dropFleetingKeys();
  }

  async compareData() {
    // Earlier releases digest a score by its 17 digits, and any may hold -0 where this holds 0.
    const hasZero = ({ type, value }) =>
      type === "zset" && value.size > 100 && value.slice().some(({ score }) => score === 0);
    if (Number(REDIS_VERSION) >= 7.2 && !this.player.keys().some(hasZero))
      await this.exchange(plain("DEBUG", "DIGEST"));
    for (const db of DATABASES) {
      await this.run(plain("SELECT", String(db)));
      await this.run(plain("KEYS", "*"));
      for (const { key, type } of this.player.keys().filter((row) => row.db === db)) {
        await this.run(plain(...READ_WHOLE[type](key)));
        await this.run(plain("PEXPIRETIME", key));
        if (type === "hash") await this.run(plain("HPEXPIRETIME", key, "FIELDS", "7", ..."abcd123"));
      }
    }
  }

  answer(step) {
    const { player } = this;
    player.nowMs = Math.max(player.nowMs, Date.now());
    const reply = requestsOf(step).map(player.session.request).at(-1);
    if (!player.session.client.isWaiting) return reply;
    player.pass(2, true);
    return player.session.read();
  }

  async hear() {
    return [this.hearEngine(), await this.hearRedis()];
  }

  isSkipped(words, kind) {
    const { db } = this.player.session.client;
    const peek = (key = "", part) => (part === "expiry" ? db.expiryOf(key) : db.peek(key));
    return this.allowancesFor(words).some(({ skips }) => skips?.(words, kind === "plain" ? peek : undefined, kind));
  }

  compare(step, words, ...replies) {
    const allowances = this.allowancesFor(words);
    const [ours, theirs] = replies.map((resp) =>
      allowances.reduce((text, { rewrite }) => rewrite?.(text) ?? text, resp),
    );
    if (ours === theirs || allowances.some(({ agree }) => agree?.(ours, theirs, words))) return;
    expect(show(ours), `${showStep(stepOf(step.kind, [words]))}\n`).toBe(show(theirs));
  }

  /** The two sides would see such keys and fields expire at different steps. */
  async dropFleetingKeys() {
    const { player } = this;
    const isFleeting = (atMs) => atMs < player.nowMs + CLOCK_SLACK_MS;
    const deletions = player.keys().flatMap((row) => {
      const fields = fieldExpiriesOf(row).flatMap(([field, atMs]) => (isFleeting(atMs) ? [field] : []));
      if (!isFleeting(row.expiry) && fields.length === 0) return [];
      return [["SELECT", String(row.db)], isFleeting(row.expiry) ? ["DEL", row.key] : ["HDEL", row.key, ...fields]];
    });
    if (deletions.length === 0) return;
    const requests = [...deletions, ["SELECT", String(player.session.client.db.index)]];
    requests.map(player.session.request);
    await this.redis.send(requests);
    await this.hear();
  }
}

describe.skipIf(REDIS_VERSION === undefined)(`beside Redis ${REDIS_VERSION} (ONELANE_SEED=${SEED})`, () => {
  test.each(["2", "3"])("replies, news and data are equal in RESP%s", { timeout: TIMEOUT_MS }, async (protocol) => {
    const redis = await startRedis(["--enable-debug-command", "yes"]);
    onTestFinished(redis.stop);
    // Otherwise Redis could expire a fleeting key, and tell of that, before the comparison has dropped it.
    await redis.send([["DEBUG", "SET-ACTIVE-EXPIRE", "0"]]);
    const allowances = await allowancesOf(redis, REDIS_VERSION);
    const hearRedis = await listenToRedis(redis);
    const counts = { compared: 0, skipped: 0 };
    const property = fc.asyncProperty(sequences, async (steps) => {
      const comparison = new Comparison(redis, hearRedis, allowances, counts);
      await comparison.begin(protocol);
      for (const step of steps) await comparison.run(step);
      await comparison.compareData();
    });
    await fc.assert(property, runs(60, SEED + Number(protocol)));
    console.info(
      `Redis ${REDIS_VERSION}, RESP${protocol}, ONELANE_SEED=${SEED}: ${counts.compared} calls compared, ${counts.skipped} skipped`,
    );
  });
});
