// ROLE and INFO replication, in the shapes that Sentinel and client libraries read.
import type { InfoFields, Reply, SettingValues } from "@onelane/engine/internal";
import type { History } from "./history.js";
import type { Follower } from "./primary/follower.js";
import type { Followers } from "./primary/followers.js";
import type { PrimaryLink } from "./replica/primary-link.js";
import { secondsSince } from "./wire.js";

interface Reported {
  readonly history: History;
  readonly followers: Followers;
  readonly link: PrimaryLink | undefined;
  /** Undefined unless `min-replicas-to-write` applies. */
  readonly goodReplicaCount: number | undefined;
}

const STATE_NAMES = { waiting: "wait_bgsave", copying: "send_bulk", loading: "send_bulk", online: "online" };

const offsetOf = ({ appliedOffset }: Follower) => Math.max(appliedOffset, 0);

export function roleReply({ history, followers, link }: Reported): Reply {
  if (link !== undefined) {
    return ["slave", link.address.host, link.address.port, link.state, link.isUp ? history.offset : -1];
  }
  const replicas = followers.online.map((one) => [one.host, `${one.greeting.port}`, `${offsetOf(one)}`]);
  return ["master", history.offset, replicas];
}

function replicaFields(link: PrimaryLink, { offset }: History, values: SettingValues): InfoFields {
  const { address, isUp, line, download, downSinceMs } = link;
  const silentSeconds = line === undefined ? -1 : secondsSince(line.heardAtMs);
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

function followerFields(follower: Follower) {
  const { host, greeting, state, lagSeconds } = follower;
  const lag = state === "online" ? lagSeconds : 0;
  return { ip: host, port: greeting.port, state: STATE_NAMES[state], offset: offsetOf(follower), lag };
}

export function replicationFields(reported: Reported, values: SettingValues): InfoFields {
  const { history, followers, link, goodReplicaCount } = reported;
  const { backlog, offset, forkOffset } = history;
  const { all } = followers;
  return {
    role: link === undefined ? "master" : "slave",
    ...(link && replicaFields(link, history, values)),
    connected_slaves: all.length,
    ...(goodReplicaCount !== undefined && { min_slaves_good_slaves: goodReplicaCount }),
    ...Object.fromEntries(all.map((follower, index) => [`slave${index}`, followerFields(follower)])),
    master_failover_state: "no-failover",
    master_replid: history.id,
    master_replid2: history.formerId,
    master_repl_offset: offset,
    second_repl_offset: forkOffset === undefined ? -1 : forkOffset + 1,
    repl_backlog_active: Number(backlog !== undefined),
    repl_backlog_size: values["repl-backlog-size"],
    repl_backlog_first_byte_offset: backlog === undefined ? 0 : offset - backlog.length + 1,
    repl_backlog_histlen: backlog?.length ?? 0,
  };
}
