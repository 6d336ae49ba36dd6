// Runs under Jest, whose fake timers take in `process.nextTick`, `queueMicrotask` and `setImmediate`.
jest.mock("ioredis", () => require("onelane/ioredis"));
const { Queue, Worker } = require("bullmq");
const Redis = require("ioredis");
const { explore } = require("onelane/testing");

beforeEach(() => jest.useFakeTimers());

test("the mock is a class that has all of ioredis's exports", async () => {
  expect(Object.keys(Redis)).toEqual(expect.arrayContaining(Object.keys(jest.requireActual("ioredis"))));
  expect([Redis.default, Redis.Redis]).toEqual([Redis, Redis]);
  await expect(new Redis({ data: { k: "text" } }).incr("k")).rejects.toBeInstanceOf(Redis.ReplyError);
});

test("a BullMQ job that is delayed by an hour runs without a wait", async () => {
  const connection = { host: "queue.invalid" };
  const queue = new Queue("mail", { connection });
  const worker = new Worker("mail", async () => "sent", { connection });
  await queue.add("welcome", {}, { delay: 3_600_000 });
  await jest.advanceTimersByTimeAsync(3_599_000);
  expect(await queue.getCompletedCount()).toBe(0);
  await jest.advanceTimersByTimeAsync(2000);
  expect(await queue.getCompletedCount()).toBe(1);
  await Promise.all([worker.close(), queue.close()]);
});

test("explore finds a lost update", async () => {
  const add = async (redis) => redis.set("n", Number(await redis.get("n")) + 1);
  const check = async (redis) => expect(await redis.get("n")).toBe("2");
  const slowly = (redis) => new Promise((resolve) => setTimeout(resolve, 60_000)).then(() => add(redis));
  await expect(explore({ clients: [add, slowly], check })).rejects.toThrow(/both read n.*mocked\.test\.cjs:\d+/s);
});
