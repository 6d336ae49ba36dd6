require("onelane/register");

console.log(typeof Object.getOwnPropertyDescriptor(process, "nextTick").value);

const url = `rediss://localhost:${process.env.REAL_PORT}`;
const [Redis, { createClient }] = [require("ioredis"), require("redis")];

async function main() {
  const clients = [new Redis(url), await createClient({ url }).connect(), new Redis(url.replace("ss:", "s:"))];
  const counts = [];
  for (const client of clients) counts.push(await client.incr("n"));
  console.log(counts.join(" "));
}
void main();
