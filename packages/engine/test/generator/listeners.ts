import { itemsOf, show } from "./contents.js";
import { REDIS_VERSION } from "./redis-process.js";

/** What makes a second connection hear of every change. A key is invalidated exactly when it would trip a WATCH. */
const LISTEN = [
  ["HELLO", "3"],
  ["CONFIG", "SET", "notify-keyspace-events", Number(REDIS_VERSION) >= 8.8 ? "EAnocS" : "EAn"],
  ["PSUBSCRIBE", "*"],
  ["CLIENT", "TRACKING", "ON", "BCAST"],
];

/** Events keep their order. Redis groups and orders invalidations in a way of its own. */
function summarize(resp) {
  const pushes = itemsOf(`*0\r\n${resp}`).map((push) => itemsOf(`*${push.slice(1)}`));
  const events = pushes
    .filter(([kind]) => kind.includes("pmessage"))
    .map((words) => words.slice(2).map(show).join(" "));
  const keys = pushes.filter(([kind]) => kind.includes("invalidate")).flatMap(([, list]) => itemsOf(list) ?? []);
  return { events, invalidated: [...new Set(keys)].map(show).sort() };
}

// Each of these returns a function that gives what has been heard since the last call.

export function listenToEngine(player) {
  const { request, read } = player.connect("normal");
  for (const words of LISTEN) request(words);
  return () => summarize(read());
}

export async function listenToRedis(redis) {
  const { send, nextReply } = await redis.connect();
  await send(LISTEN);
  return async () => {
    let heard = "";
    for (let [reply] = await send([["PING"]]); reply !== "+PONG\r\n"; reply = await nextReply()) heard += reply;
    return summarize(heard);
  };
}
