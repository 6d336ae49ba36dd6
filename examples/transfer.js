// 20 transfers of 10 race out of an account that holds 150. WATCH makes each start again if the balance moved under it.
import { Redis } from "ioredis";

const ATTEMPTS_MAX = 50;

async function transfer(from, to, amount) {
  // A watch belongs to its connection, so transfers that overlap cannot share one.
  const connection = new Redis(process.env.REDIS_URL);
  try {
    for (let attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
      await connection.watch(from);
      if (Number(await connection.get(from)) < amount) return false;
      const replies = await connection.multi().decrby(from, amount).incrby(to, amount).exec();
      if (replies !== null) return true;
    }
    throw new Error(`${from} kept changing`);
  } finally {
    connection.disconnect();
  }
}

const redis = new Redis(process.env.REDIS_URL);
await redis.mset("example:ann", 150, "example:bo", 0);
const outcomes = await Promise.all(Array.from({ length: 20 }, () => transfer("example:ann", "example:bo", 10)));

const [ann, bo] = await redis.mget("example:ann", "example:bo");
console.log(`${outcomes.filter(Boolean).length} of ${outcomes.length} went through: ann has ${ann}, bo has ${bo}`);
redis.disconnect();
