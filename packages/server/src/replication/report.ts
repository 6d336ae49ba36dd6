// ROLE and INFO replication, in the shapes that Sentinel and client libraries read.
import type { InfoFields, Reply, SettingValues } from "@onelane/engine/border";
import type { Replica } from "./primary/replica.js";
import type { Download } from "./replica/download.js";
import type { PrimaryLink, ReplicaParts } from "./replica/primary-link.js";
import { secondsSince } from "./wire.js";

export interface Reported extends Pick<ReplicaParts, "history" | "replicas" | "failover" | "tally"> {
  readonly link: PrimaryLink | undefined;
  /** Undefined unless `min-replicas-to-write` applies. */
  readonly goodReplicaCount: number | undefined;
}

const STATE_NAMES = { waiting: "wait_bgsave", copying: "send_bulk", loading: "send_bulk", online: "online" };

const offsetOf = ({ appliedOffset }: Replica) => Math.max(appliedOffset, 0);

export function roleReply({ history, replicas, link }: Reported): Reply {
  if (link !== undefined) {
    return ["slave", link.address.host, link.address.port, link.state, link.isUp ? history.offset : -1];
  }
  const online = replicas.online.map((one) => [one.host, `${one.replconf.port}`, `${offsetOf(one)}`]);
  return ["master", history.offset, online];
}

function progressFields({ totalBytes, receivedBytes }: Download): InfoFields {
  const isSizeKnown = totalBytes > 0;
  return {
    master_sync_total_bytes: totalBytes,
    master_sync_read_bytes: receivedBytes,
    master_sync_left_bytes: isSizeKnown ? totalBytes - receivedBytes : 0,
    master_sync_perc: (isSizeKnown ? (100 * receivedBytes) / totalBytes : 0).toFixed(2),
  };
}

function linkFields(link: PrimaryLink, { history, tally }: Reported, values: SettingValues): InfoFields {
  const { offset } = history;
  const { address, isUp, primary, download, downSinceMs } = link;
  const silentSeconds = primary === undefined ? -1 : secondsSince(primary.heardAtMs);
  return {
    master_host: address.host,
    master_port: address.port,
    master_link_status: isUp ? "up" : "down",
    master_last_io_seconds_ago: isUp ? silentSeconds : -1,
    master_sync_in_progress: Number(download !== undefined),
    slave_read_repl_offset: offset,
    slave_repl_offset: offset,
    // This node buffers nothing during a full sync: the primary holds the stream back.
    replica_full_sync_buffer_size: 0,
    replica_full_sync_buffer_peak: 0,
    master_current_sync_attempts: link.attempts,
    master_total_sync_attempts: tally.attempts,
    ...(download && { ...progressFields(download), master_sync_last_io_seconds_ago: silentSeconds }),
    ...(isUp && { master_link_up_since_seconds: secondsSince(link.upSinceMs), master_client_io_thread: 0 }),
    ...(!isUp && { master_link_down_since_seconds: downSinceMs === undefined ? -1 : secondsSince(downSinceMs) }),
    total_disconnect_time_sec: Math.floor(tally.downMs / 1000),
    slave_priority: values["replica-priority"],
    slave_read_only: 1,
    replica_announced: Number(values["replica-announced"]),
  };
}

function replicaFields(replica: Replica) {
  const { host, replconf, state, lagSeconds } = replica;
  const lag = state === "online" ? lagSeconds : 0;
  return { ip: host, port: replconf.port, state: STATE_NAMES[state], offset: offsetOf(replica), lag, "io-thread": 0 };
}

export function replicationFields(reported: Reported, values: SettingValues): InfoFields {
  const { history, replicas, link, goodReplicaCount } = reported;
  const { backlog, offset, previousIdEndOffset } = history;
  const { all } = replicas;
  return {
    role: link === undefined ? "master" : "slave",
    ...(link && linkFields(link, reported, values)),
    connected_slaves: all.length,
    ...(goodReplicaCount !== undefined && { min_slaves_good_slaves: goodReplicaCount }),
    ...Object.fromEntries(all.map((replica, index) => [`slave${index}`, replicaFields(replica)])),
    master_failover_state: reported.failover.state,
    master_replid: history.id,
    master_replid2: history.previousId,
    master_repl_offset: offset,
    second_repl_offset: previousIdEndOffset === undefined ? -1 : previousIdEndOffset + 1,
    repl_backlog_active: Number(backlog !== undefined),
    repl_backlog_size: values["repl-backlog-size"],
    repl_backlog_first_byte_offset: backlog === undefined ? 0 : offset - backlog.length + 1,
    repl_backlog_histlen: backlog?.length ?? 0,
  };
}
