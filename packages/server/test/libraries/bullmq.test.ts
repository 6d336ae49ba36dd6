import { FlowProducer, Queue, QueueEvents, Worker } from "bullmq";
import { expect, onTestFinished, test } from "vitest";
import { sharedServer } from "./shared-server.js";

const server = sharedServer();
const options = () => ({ connection: { host: "127.0.0.1", port: server.port } });

async function open(resource) {
  onTestFinished(() => resource.close());
  await resource.waitUntilReady();
  return resource;
}

async function openQueue(name) {
  const queue = await open(new Queue(name, options()));
  const events = await open(new QueueEvents(name, { ...options(), lastEventId: "0" }));
  return {
    queue,
    events,
    startWorker: (processor) => open(new Worker(name, processor, options())),
    resultOf: (job) => job.waitUntilFinished(events),
  };
}

test("a waiting worker gets a job's data, and its progress and result arrive as events", async () => {
  const { queue, events, startWorker, resultOf } = await openQueue("events");
  const seen = [];
  for (const name of ["waiting", "active", "progress", "completed"]) events.on(name, () => seen.push(name));
  await startWorker(async (job) => {
    await job.updateProgress(50);
    return job.data;
  });
  const data = { text: "héllo ✓", at: 1798688451878, nested: [1.5, null] };
  expect(await resultOf(await queue.add("echo", data))).toEqual(data);
  await expect.poll(() => seen).toEqual(["waiting", "active", "progress", "completed"]);
});

test("a delayed job waits for its time, which keeps every digit", async () => {
  const { queue, startWorker, resultOf } = await openQueue("delays");
  const distant = await queue.add("distant", {}, { delay: 3_600_000 });
  const near = await queue.add("near", {}, { delay: 100 });
  await startWorker(async (job) => job.name);
  expect(await resultOf(near)).toBe("near");
  expect(await distant.getState()).toBe("delayed");
  const score = await server.ioredis().zscore("bull:delays:delayed", distant.id);
  expect(Math.floor(Number(score) / 0x1000)).toBe(distant.timestamp + 3_600_000);
});

test("jobs run by priority, and in order of arrival within one", async () => {
  const { queue, startWorker, resultOf } = await openQueue("priorities");
  const jobs = await queue.addBulk(
    Object.entries({ last: 2 ** 21 - 1, second: 5, third: 5, first: 1 }).map(([name, priority]) => ({
      name,
      opts: { priority },
    })),
  );
  const order = [];
  await startWorker(async (job) => order.push(job.name));
  await Promise.all(jobs.map(resultOf));
  expect(order).toEqual(["first", "second", "third", "last"]);
});

test("a failing job is retried with backoff until it succeeds or runs out of attempts", async () => {
  const { queue, startWorker, resultOf } = await openQueue("retries");
  await startWorker(async ({ attemptsMade }) => {
    if (attemptsMade < 2) throw new Error("not yet");
    return attemptsMade;
  });
  const backoff = { type: "exponential", delay: 10 };
  expect(await resultOf(await queue.add("enough", {}, { attempts: 3, backoff }))).toBe(2);
  await expect(resultOf(await queue.add("too few", {}, { attempts: 2, backoff }))).rejects.toThrow("not yet");
  expect(await queue.getJobCounts("completed", "failed")).toEqual({ completed: 1, failed: 1 });
});

test("a flow's parent runs after its children, with their results", async () => {
  const { startWorker, resultOf } = await openQueue("flows");
  const flows = await open(new FlowProducer(options()));
  const children = [1, 2, 3].map((n) => ({ name: "square", queueName: "flows", data: { n } }));
  const { job: parent } = await flows.add({ name: "sum", queueName: "flows", children });
  await startWorker(async (job) =>
    job.name === "square" ? job.data.n ** 2 : Object.values(await job.getChildrenValues()).reduce((a, b) => a + b),
  );
  expect(await resultOf(parent)).toBe(14);
});
