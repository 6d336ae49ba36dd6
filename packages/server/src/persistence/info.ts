import { type InfoFields, toByteString } from "@onelane/engine/internal";
import type { PersistenceParts } from "./commands.js";
import type { LogSession } from "./log/log-session.js";

const status = (isWell: boolean) => (isWell ? "ok" : "err");

function logFields({ progress, snapshot, storeName }: LogSession): InfoFields {
  const { accepted, written, synced } = progress;
  return {
    aof_current_size: snapshot.unpackedBytes + accepted - snapshot.position,
    aof_base_size: snapshot.unpackedBytes,
    aof_buffer_length: accepted - written,
    store: toByteString(storeName),
    store_snapshot_position: snapshot.position,
    store_accepted_position: accepted,
    store_written_position: written,
    store_synced_position: synced,
    at_risk_commands: progress.commandsAtRisk,
    at_risk_bytes: accepted - synced,
    at_risk_ms: progress.msAtRisk,
  };
}

export function persistenceFields({ context, appendLog, dumper }: PersistenceParts): InfoFields {
  const { save } = dumper;
  const { rewrite, session } = appendLog;
  const { appendonly, appendfsync } = context.lane.settings.values;
  return {
    async_loading: 0,
    rdb_changes_since_last_save: dumper.unsavedChanges,
    rdb_bgsave_in_progress: Number(save.isRunning),
    rdb_last_save_time: Math.floor(dumper.lastSaveAtMs / 1000),
    rdb_last_bgsave_status: status(save.consecutiveFailures === 0),
    rdb_last_bgsave_time_sec: save.lastSeconds,
    rdb_current_bgsave_time_sec: save.currentSeconds,
    rdb_saves: save.runs,
    aof_enabled: Number(appendonly),
    aof_rewrite_in_progress: Number(rewrite.isRunning),
    aof_rewrite_scheduled: Number(rewrite.isScheduled),
    aof_last_rewrite_time_sec: rewrite.lastSeconds,
    aof_current_rewrite_time_sec: rewrite.currentSeconds,
    aof_last_bgrewrite_status: status(rewrite.consecutiveFailures === 0),
    aof_rewrites: rewrite.runs,
    aof_rewrites_consecutive_failures: rewrite.consecutiveFailures,
    aof_last_write_status: status(session?.failure === undefined),
    appendfsync,
    ...(session && logFields(session)),
  };
}
