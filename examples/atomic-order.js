// One item is in stock and three orders come in. The script has a fault: it records the order before it checks the
// stock. In plain mode, as in Redis, a refused order stays recorded. In atomic mode it is rolled back.
import { Redis } from "ioredis";

const ORDER = `
  local stock, orders = KEYS[1], KEYS[2]
  redis.call('RPUSH', orders, ARGV[1])
  if redis.call('DECR', stock) < 0 then return redis.error_reply('SOLDOUT none left') end
  return redis.status_reply('OK')`;

const redis = new Redis(process.env.REDIS_URL);

for (const mode of ["OFF", "ON"]) {
  await redis.call("CLIENT", "ATOMIC", mode);
  await redis.multi().set("example:stock", 1).del("example:orders").exec();
  await Promise.allSettled(
    ["ann", "bo", "cy"].map((buyer) => redis.eval(ORDER, 2, "example:stock", "example:orders", buyer)),
  );
  const orders = await redis.lrange("example:orders", 0, -1);
  console.log(`atomic ${mode}: shipping to ${orders.join(", ")}; stock ${await redis.get("example:stock")}`);
}
redis.disconnect();
