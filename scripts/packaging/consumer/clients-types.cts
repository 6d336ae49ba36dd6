import "onelane/register";
import { Engine } from "onelane/engine";
import { Cluster, Redis } from "onelane/ioredis";
import { createClient, createCluster } from "onelane/redis";
import { allow, type Fault, inject, record, reset } from "onelane/testing";

// @ts-expect-error An outage takes no other option.
export const wrong = () => inject({ unreachable: true, times: 1 });

async function main() {
  const engine = new Engine();
  const first: number = await new Redis({ engine }).incr("n");
  const client = createClient({ engine });
  await client.connect();
  const second: number = await client.incr("n");
  await client.json.set("doc", "$", { first });

  allow("localhost:1").remove();
  const fault: Fault = inject({ command: ["get", "set"], skip: 1, error: "ERR no" });
  const recording = record();
  await new Cluster([7000], { redisOptions: { data: { k: "v" } } }).ping();
  const cluster = createCluster({ rootNodes: [{ url: "redis://localhost:7000" }] });
  await cluster.connect();
  const value: string | null = await cluster.get("k");
  console.log(
    first,
    second,
    recording.commands.filter(({ name }) => name === "get" && value === "v").length + fault.hits,
  );
  reset();
}
void main();
