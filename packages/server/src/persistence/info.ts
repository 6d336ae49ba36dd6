import { type InfoFields, toByteString } from "@onelane/engine/border";
import type { LogSession } from "@onelane/persist/internal";
import type { PersistenceParts } from "./commands.js";

const status = (isWell: boolean) => (isWell ? "ok" : "err");

function logFields(session: LogSession): InfoFields {
  const { accepted, written, synced, snapshot, atRisk, earliest, historyBytes } = session.status();
  return {
    aof_current_size: snapshot.unpackedBytes + accepted - snapshot.position,
    aof_base_size: snapshot.unpackedBytes,
    aof_buffer_length: accepted - written,
    store: toByteString(session.storeName),
    store_snapshot_position: snapshot.position,
    store_accepted_position: accepted,
    store_written_position: written,
    store_synced_position: synced,
    store_earliest_time: earliest ? new Date(earliest.timeMs).toISOString() : "",
    store_earliest_position: earliest?.position ?? 0,
    store_history_bytes: historyBytes,
    at_risk_commands: atRisk.commands,
    at_risk_bytes: atRisk.bytes,
    at_risk_ms: atRisk.ms,
  };
}

export function persistenceFields({ engine, log, dumper, loadedKeyCount }: PersistenceParts): InfoFields {
  const { save } = dumper;
  const { compaction: rewrite, session } = log;
  const { appendonly, appendfsync } = engine.settings.values;
  const isScheduled = rewrite.isScheduled || (!rewrite.isRunning && session?.isCompactionPutOff === true);
  return {
    async_loading: 0,
    rdb_changes_since_last_save: dumper.unsavedChanges,
    rdb_bgsave_in_progress: Number(save.isRunning),
    rdb_last_save_time: Math.floor(dumper.lastSaveAtMs / 1000),
    rdb_last_bgsave_status: status(save.consecutiveFailures === 0),
    rdb_last_bgsave_time_sec: save.lastSeconds,
    rdb_current_bgsave_time_sec: save.currentSeconds,
    rdb_saves: save.runs,
    rdb_saves_consecutive_failures: save.consecutiveFailures,
    rdb_last_load_keys_loaded: loadedKeyCount,
    aof_enabled: Number(appendonly),
    aof_rewrite_in_progress: Number(rewrite.isRunning),
    aof_rewrite_scheduled: Number(isScheduled),
    aof_last_rewrite_time_sec: rewrite.lastSeconds,
    aof_current_rewrite_time_sec: rewrite.currentSeconds,
    aof_last_bgrewrite_status: status(rewrite.consecutiveFailures === 0),
    aof_rewrites: rewrite.runs,
    aof_rewrites_consecutive_failures: rewrite.consecutiveFailures,
    aof_last_write_status: status(session?.failure === undefined),
    appendfsync,
    ...(appendonly && {
      aof_pending_rewrite: Number(isScheduled),
      aof_pending_bio_fsync: 0,
      aof_delayed_fsync: 0,
    }),
    ...(session && logFields(session)),
  };
}
