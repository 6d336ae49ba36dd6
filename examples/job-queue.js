// A producer and a worker, as two programs that share a folder. Run them in either order, or at the same time:
//   node examples/job-queue.js add ann bo
//   node examples/job-queue.js work
import { Queue, Worker } from "bullmq";
import { open } from "onelane";

const [role, ...names] = process.argv.slice(2);
const { url } = await open(process.env.QUEUE_DIR ?? "./queue-data");
const connection = { url };

if (role === "add") {
  const queue = new Queue("mail", { connection });
  await queue.addBulk(names.map((name) => ({ name: "welcome", data: { name } })));
  console.log(`queued ${names.length} jobs`);
  await queue.close();
} else {
  const worker = new Worker("mail", async ({ data }) => console.log(`welcomed ${data.name}`), { connection });
  // A real worker would go on waiting.
  worker.once("drained", () => worker.close());
}
