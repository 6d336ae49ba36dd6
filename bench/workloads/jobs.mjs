import { Queue, Worker } from "bullmq";
import { elapsedMs } from "../servers.mjs";

/** Adds empty jobs one by one, and then works them off four at a time. Gives the time that this took. */
export async function runJobs(connection, name, count) {
  const options = { connection, concurrency: 4 };
  const queue = new Queue(name, options);
  let worker;
  const ms = await elapsedMs(async () => {
    for (let i = 0; i < count; i++) await queue.add("job", { i });
    worker = new Worker(name, async () => {}, options);
    let left = count;
    await new Promise((resolve) => worker.on("completed", () => --left === 0 && resolve()));
  });
  await Promise.all([worker.close(), queue.close()]);
  return ms;
}
