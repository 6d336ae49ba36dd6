// 300 buyers race for 100 items. The check and the sale are one script, so nothing can come between them.
import { Redis } from "ioredis";

const BUY = `
  local stock, buyers, buyer = KEYS[1], KEYS[2], ARGV[1]
  if redis.call('SISMEMBER', buyers, buyer) == 1 then return 'already bought' end
  if tonumber(redis.call('GET', stock)) < 1 then return 'sold out' end
  redis.call('DECR', stock)
  redis.call('SADD', buyers, buyer)
  return 'sold'`;

// ioredis sends the script once on each connection, and only its SHA-1 after that.
const scripts = { buy: { numberOfKeys: 2, lua: BUY } };
const connections = Array.from({ length: 10 }, () => new Redis(process.env.REDIS_URL, { scripts }));
const [redis] = connections;

await redis.multi().set("example:stock", 100).del("example:buyers").exec();
const outcomes = await Promise.all(
  Array.from({ length: 300 }, (_, buyer) =>
    connections[buyer % connections.length].buy("example:stock", "example:buyers", buyer),
  ),
);

const sold = outcomes.filter((outcome) => outcome === "sold").length;
console.log(`sold ${sold}, turned away ${outcomes.length - sold}, left ${await redis.get("example:stock")}`);
for (const connection of connections) connection.disconnect();
