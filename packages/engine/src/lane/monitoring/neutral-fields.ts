// Dashboards and agents fail if one of Redis's INFO fields is missing. So we also show the fields for what Onelane
// lacks or does not measure, with the value that Redis gives when it has nothing to report.
import type { Info, InfoFields } from "./info.js";

function each(names: string, value: string | number): InfoFields {
  return Object.fromEntries(Array.from(names.matchAll(/\S+/g), ([name]) => [name, value]));
}

const zeros = (names: string) => each(names, 0);

const NEUTRAL_FIELDS: Record<string, InfoFields> = {
  server: { redis_git_sha1: "00000000", redis_git_dirty: 0, redis_build_id: "0000000000000000", gcc_version: "0.0.0" },
  clients: { cluster_connections: 0 },
  memory: {
    ...zeros(`
      allocator_muzzy allocator_rss_bytes used_memory_lua used_memory_vm_eval used_memory_vm_functions
      used_memory_vm_total mem_replica_full_sync_buffer mem_clients_normal_shared
      mem_cluster_slot_migration_output_buffer mem_cluster_slot_migration_input_buffer
      mem_cluster_slot_migration_input_buffer_peak mem_cluster_links mem_overhead_db_hashtable_rehashing
      active_defrag_running lazyfreed_objects
    `),
    ...each("used_memory_lua_human used_memory_vm_total_human", "0B"),
    allocator_rss_ratio: "1.00",
  },
  persistence: {
    ...zeros(`
      current_cow_peak current_cow_size current_cow_size_age current_save_keys_processed current_save_keys_total
      rdb_last_cow_size rdb_last_load_keys_expired aof_last_cow_size module_fork_in_progress
      module_fork_last_cow_size
    `),
    current_fork_perc: "0.00",
  },
  stats: {
    ...zeros(`
      total_net_repl_input_bytes total_net_repl_output_bytes
      expired_time_cap_reached_count expire_cycle_cpu_milliseconds total_eviction_exceeded_time
      current_eviction_exceeded_time latest_fork_usec total_forks migrate_cached_sockets slave_expires_tracked_keys
      active_defrag_hits active_defrag_misses active_defrag_key_hits active_defrag_key_misses
      total_active_defrag_time current_active_defrag_time unexpected_error_replies dump_payload_sanitizations
      total_writes_processed io_threaded_writes_processed io_threaded_total_prefetch_batches
      io_threaded_total_prefetch_entries reply_buffer_shrinks reply_buffer_expands eventloop_cycles
      eventloop_duration_sum eventloop_duration_cmd_sum instantaneous_eventloop_cycles_per_sec
      instantaneous_eventloop_duration_usec eventloop_cycles_with_clients_processing total_client_processing_events
      avg_pipeline_length_sum avg_pipeline_length_cnt acl_access_denied_tls_cert
    `),
    ...each(
      "instantaneous_input_repl_kbps instantaneous_output_repl_kbps expired_stale_perc avg_pipeline_length",
      "0.00",
    ),
  },
  hotkeys: {},
  keysizes: {},
  debug: zeros(`
    eventloop_duration_aof_sum eventloop_duration_cron_sum eventloop_duration_max eventloop_cmd_per_cycle_max
    allocator_allocated_lua allocator_active_lua allocator_resident_lua allocator_frag_bytes_lua
  `),
};

/** Call it before any other source is added, so that a true value takes the place of a neutral one. */
export function addNeutralFields(info: Info): void {
  for (const [section, fields] of Object.entries(NEUTRAL_FIELDS)) info.add(section, () => fields);
}
