import { randomBytes } from "node:crypto";
import { machine, release, type } from "node:os";
import { type EngineCore, type InfoFields, type SettingValues, toByteString } from "@onelane/engine/border";
import type { Connections } from "./connections.js";
import type { Rate } from "./rate.js";

/** What libuv waits with. */
const MULTIPLEXING_API = { linux: "epoll", win32: "iocp" }[process.platform as string] ?? "kqueue";

const kilobytesPerSecond = ({ perSecond }: Rate) => (perSecond / 1024).toFixed(2);
const seconds = (micros: number) => (micros / 1e6).toFixed(6);

/** Redis numbers these by kind, whichever of the kinds are in use. */
function listenerFields({ bind, port, unixsocket, "tls-port": tlsPort }: SettingValues): InfoFields {
  const addresses = bind.map((address) => `bind=${address}`).join(",");
  return {
    ...(port !== 0 && { listener0: `name=tcp,${addresses},port=${port}` }),
    ...(unixsocket !== "" && { listener1: `name=unix,bind=${unixsocket}` }),
    ...(tlsPort !== 0 && { listener2: `name=tls,${addresses},port=${tlsPort}` }),
  };
}

function trafficFields({ traffic, inputRate, outputRate, threads }: Connections): InfoFields {
  const reads = threads.reduce((sum, thread) => sum + thread.reads, 0);
  return {
    total_connections_received: traffic.accepted,
    rejected_connections: traffic.rejected,
    total_net_input_bytes: traffic.inputBytes,
    total_net_output_bytes: traffic.outputBytes,
    instantaneous_input_kbps: kilobytesPerSecond(inputRate),
    instantaneous_output_kbps: kilobytesPerSecond(outputRate),
    total_reads_processed: reads,
    io_threaded_reads_processed: reads,
    evicted_clients: traffic.evictions,
    client_query_buffer_limit_disconnections: traffic.inputLimitHits,
    client_output_buffer_limit_disconnections: traffic.outputLimitHits,
  };
}

/** There are no child processes, and Node 20 cannot tell one thread's time from another's. */
function cpuFields(): InfoFields {
  const { system, user } = process.cpuUsage();
  return {
    used_cpu_sys: seconds(system),
    used_cpu_user: seconds(user),
    used_cpu_sys_children: seconds(0),
    used_cpu_user_children: seconds(0),
    used_cpu_sys_main_thread: seconds(0),
    used_cpu_user_main_thread: seconds(0),
  };
}

/** Adds what only a server knows to INFO: its process and its sockets. */
export function addProcessInfo(engine: EngineCore, connections: Connections): void {
  const { info, settings } = engine;
  const runId = randomBytes(20).toString("hex");
  info.add("server", () => ({
    os: `${type()} ${release()} ${machine()}`,
    node_version: process.versions.node,
    monotonic_clock: "performance.now",
    multiplexing_api: MULTIPLEXING_API,
    atomicvar_api: "Atomics",
    process_id: process.pid,
    process_supervised: settings.values.supervised,
    run_id: runId,
    tcp_port: settings.values.port || settings.values["tls-port"],
    executable: toByteString(process.execPath),
    io_threads: settings.values["io-threads"],
    io_threads_active: 1,
    ...listenerFields(settings.values),
  }));
  info.add("clients", () => ({ maxclients: settings.values.maxclients }));
  info.add("threads", () =>
    Object.fromEntries(connections.threads.map((thread, index) => [`io_thread_${index}`, { ...thread, writes: 0 }])),
  );
  info.add("stats", () => trafficFields(connections));
  info.add("cpu", cpuFields);
  engine.onStatsReset(() => connections.resetCounts());
}
