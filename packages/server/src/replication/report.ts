// ROLE and INFO replication, in the shapes that Sentinel and client libraries read.
import type { InfoFields, Reply, SettingValues } from "@onelane/engine/host";
import type { Replica } from "./primary/replica.js";
import type { Replicas } from "./primary/replicas.js";
import type { PrimaryLink } from "./replica/primary-link.js";
import type { ReplicationState } from "./state.js";
import { secondsSince } from "./wire.js";

interface Reported {
  readonly history: ReplicationState;
  readonly replicas: Replicas;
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

function linkFields(link: PrimaryLink, { offset }: ReplicationState, values: SettingValues): InfoFields {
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
    ...(download && {
      master_sync_total_bytes: download.totalBytes,
      master_sync_read_bytes: download.receivedBytes,
      master_sync_last_io_seconds_ago: silentSeconds,
    }),
    ...(!isUp && { master_link_down_since_seconds: downSinceMs === undefined ? -1 : secondsSince(downSinceMs) }),
    slave_priority: values["replica-priority"],
    slave_read_only: 1,
    replica_announced: Number(values["replica-announced"]),
  };
}

function replicaFields(replica: Replica) {
  const { host, replconf, state, lagSeconds } = replica;
  const lag = state === "online" ? lagSeconds : 0;
  return { ip: host, port: replconf.port, state: STATE_NAMES[state], offset: offsetOf(replica), lag };
}

export function replicationFields(reported: Reported, values: SettingValues): InfoFields {
  const { history, replicas, link, goodReplicaCount } = reported;
  const { backlog, offset, previousIdEndOffset } = history;
  const { all } = replicas;
  return {
    role: link === undefined ? "master" : "slave",
    ...(link && linkFields(link, history, values)),
    connected_slaves: all.length,
    ...(goodReplicaCount !== undefined && { min_slaves_good_slaves: goodReplicaCount }),
    ...Object.fromEntries(all.map((replica, index) => [`slave${index}`, replicaFields(replica)])),
    master_failover_state: "no-failover",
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
