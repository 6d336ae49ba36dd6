import { randomBytes } from "node:crypto";
import { machine, release, type } from "node:os";
import type { EngineCore } from "@onelane/engine/host";
import type { Connections } from "./connections.js";

/** Adds what only a server knows to INFO: its process and its sockets. */
export function addProcessInfo(engine: EngineCore, connections: Connections): void {
  const { info, settings } = engine;
  const { traffic } = connections;
  const runId = randomBytes(20).toString("hex");
  info.add("server", () => ({
    os: `${type()} ${release()} ${machine()}`,
    node_version: process.versions.node,
    process_id: process.pid,
    run_id: runId,
    tcp_port: settings.values.port || settings.values["tls-port"],
    io_threads: settings.values["io-threads"],
  }));
  info.add("clients", () => ({ maxclients: settings.values.maxclients }));
  info.add("stats", () => ({
    total_connections_received: traffic.accepted,
    rejected_connections: traffic.rejected,
    total_net_input_bytes: traffic.inputBytes,
    total_net_output_bytes: traffic.outputBytes,
    evicted_clients: traffic.evictions,
    client_query_buffer_limit_disconnections: traffic.inputLimitHits,
    client_output_buffer_limit_disconnections: traffic.outputLimitHits,
  }));
  engine.onStatsReset(() => {
    for (const counter of Object.keys(traffic)) Object.assign(traffic, { [counter]: 0 });
  });
  info.add("cpu", () => {
    const { system, user } = process.cpuUsage();
    return { used_cpu_sys: (system / 1e6).toFixed(6), used_cpu_user: (user / 1e6).toFixed(6) };
  });
}
