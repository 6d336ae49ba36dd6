// The writes and the steps of a story. No choice depends on what a server has done, so a seed always tells the same one.
import { DATABASES } from "./pair.js";

const RANDOM_STEPS = 11;
/** With their values, these rows fill three of a snapshot's chunks of 128 KiB. */
const TABLE_ROWS = 3000;
const ROW_BYTES = 120;
const RUN_COMMANDS = "for _, command in ipairs(cjson.decode(ARGV[1])) do redis.call(unpack(command)) end";

/** Each leaves a trace if it is lost, doubled or reordered. */
function randomCommand({ below, pick }) {
  const [key, amount] = [below(3), 1 + below(999)];
  return pick([
    ["INCRBY", `counter:${key}`, amount],
    ["RPUSH", `list:${key}`, `item${amount}`],
    ["RPUSH", `list:${key}`, `item${amount}`],
    ["LPOP", `list:${key}`],
    ["HINCRBY", `hash:${key}`, `field${below(3)}`, amount],
    ["APPEND", `row:${below(TABLE_ROWS)}`, `+${amount}`],
    ["DEL", pick([`counter:${key}`, `list:${key}`, `hash:${key}`, `row:${below(TABLE_ROWS)}`])],
  ]);
}

const show = (commands) => commands.map((words) => words.join(" ").replace("\n", " ")).join("; ");
const plain = (...commands) => ({
  commands,
  title: show(commands),
  request: (client) => Promise.all(commands.map((words) => client.call(...words))),
});
const transaction = (...commands) => ({
  commands,
  title: `MULTI ${show(commands)}`,
  request: (client) => client.multi(commands.map((words) => ["call", ...words])).exec(),
});
const script = (...commands) => ({
  commands,
  title: `EVAL ${show(commands)}`,
  request: (client) => client.eval(RUN_COMMANDS, 0, JSON.stringify(commands)),
});

function randomWrite(dice) {
  const { below, pick } = dice;
  const commands = () => Array.from({ length: 2 + below(3) }, () => randomCommand(dice));
  const name = `library${below(2)}`;
  const code = `#!lua name=${name}\nredis.register_function('${name}', function() return ${below(1000)} end)`;
  const write = dice.weighted([
    [8, () => plain(randomCommand(dice))],
    [4, () => transaction(...commands())],
    [4, () => script(...commands())],
    [2, () => plain(["FUNCTION", "LOAD", "REPLACE", code])],
    [0.5, () => plain(["FUNCTION", "FLUSH"])],
  ]);
  return { db: pick(DATABASES), ...write() };
}

async function writeSome(pair, dice, { node = pair.primary, atLeast = 0 } = {}) {
  for (let left = atLeast + dice.below(4); left > 0; left--) await pair.write(node, randomWrite(dice));
}

const flushAll = (pair) => pair.write(pair.primary, { db: 0, ...plain(["FLUSHALL"]) });
const anyNode = (pair, { pick }) => pick([pair.primary, pair.replica]);
const anySignal = ({ pick }) => pick(["SIGTERM", "SIGKILL", "SIGKILL"]);

/** Now and then a server starts with the other value of appendonly, or with no save points. */
const start = (pair, dice, node) =>
  pair.start(node, {
    appendonly: (node.model.appendonly ?? true) !== dice.chance(0.3),
    hasSavePoints: dice.chance(0.8),
  });

async function restart(pair, dice, node) {
  await pair.stop(node, anySignal(dice));
  if (node === pair.replica) await writeSome(pair, dice);
  await start(pair, dice, node);
}

/** The replica starts first, so that it shows what its own folder holds. */
async function restartBoth(pair, dice) {
  for (const node of [pair.replica, pair.primary]) await pair.stop(node, anySignal(dice));
  for (const node of [pair.replica, pair.primary]) await start(pair, dice, node);
}

/** What the old primary takes after the promotion is lost when it follows the new one. */
async function promote(pair, dice, meanwhile = async () => {}) {
  await pair.promote();
  await writeSome(pair, dice);
  if (dice.chance(0.3)) await writeSome(pair, dice, { node: pair.replica, atLeast: 1 });
  await meanwhile();
  await pair.demote();
}

/** Writes race with the job, and so may a stop. */
async function inBackground(pair, dice, command, begin) {
  const node = anyNode(pair, dice);
  await pair.send(node, command);
  begin(node.model);
  await writeSome(pair, dice);
  if (dice.chance(0.1)) await flushAll(pair);
  else if (dice.chance(0.25)) {
    await pair.catchUp();
    await (node === pair.primary ? restart(pair, dice, node) : restartBoth(pair, dice));
  }
}

/** Each step's weight and action. A restart costs as much time as ten of the others. */
const STEPS = {
  "write a table": [
    2,
    (pair, { pick, below }) => {
      const text = String(below(1000)).padEnd(ROW_BYTES, ".");
      const rows = Array.from({ length: TABLE_ROWS }, (_, i) => ["APPEND", `row:${i}`, text]);
      return pair.write(pair.primary, {
        db: pick(DATABASES),
        ...script(...rows),
        title: `EVAL of ${TABLE_ROWS} APPENDs`,
      });
    },
  ],
  "flush all": [1.5, flushAll],
  "restart the primary": [1.5, (pair, dice) => restart(pair, dice, pair.primary)],
  "restart the replica": [0.5, (pair, dice) => restart(pair, dice, pair.replica)],
  "restart both": [0.5, restartBoth],
  promote: [4, promote],
  "promote a replica that has only just synced, and restart it": [
    1,
    async (pair, dice) => {
      await restart(pair, dice, pair.replica);
      await pair.catchUp();
      await promote(pair, dice, () => restart(pair, dice, pair.primary));
    },
  ],
  compact: [4, (pair, dice) => inBackground(pair, dice, "BGREWRITEAOF", (model) => model.beginCompaction())],
  "save in the background": [3, (pair, dice) => inBackground(pair, dice, "BGSAVE", (model) => model.beginSave())],
  save: [
    3,
    async (pair, dice) => {
      const node = anyNode(pair, dice);
      await pair.send(node, "SAVE");
      node.model.save();
    },
  ],
  "switch appendonly": [6, (pair, dice) => pair.switchLog(anyNode(pair, dice))],
  reload: [2, (pair, dice) => pair.send(anyNode(pair, dice), "DEBUG", "RELOAD")],
  write: [2, (pair, dice) => writeSome(pair, dice, { atLeast: 5 })],
};

async function begin(pair, dice) {
  await pair.listen();
  await start(pair, dice, pair.primary);
  await writeSome(pair, dice, { atLeast: 5 });
  await start(pair, dice, pair.replica);
}

/** Tells a story, and compares both servers with their models after each step. */
export async function walk(pair, dice) {
  const weights = Object.entries(STEPS).map(([name, [weight]]) => [weight, name]);
  // Only a start shows what a folder holds, so without the last step the ones before it would prove little.
  const names = [...Array.from({ length: RANDOM_STEPS }, () => dice.weighted(weights)), "restart both"];
  await begin(pair, dice);
  await pair.check();
  for (const [i, name] of names.entries()) {
    pair.story.push(`Step ${i + 1}: ${name}`);
    // These give a save or a switch something to lose.
    await writeSome(pair, dice);
    await pair.catchUp();
    await STEPS[name][1](pair, dice);
    await pair.check();
  }
}
