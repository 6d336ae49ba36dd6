import type { EngineCore, HostClient, Reply } from "@onelane/engine/border";
import { err, Wait } from "@onelane/engine/kit";
import type { DurableLog } from "@onelane/persist/internal";

const ON_REPLICA = err(
  "WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.",
);
const LOG_IS_OFF = err("WAITAOF cannot be used when numlocal is set but appendonly is disabled.");

export interface SyncRequest {
  readonly local: number;
  readonly replicas: number;
  readonly deadlineMs: number;
}

interface Waiter extends SyncRequest {
  /** The position in the journal feed that must be synced. */
  readonly position: number;
  readonly countReplicas: () => number;
}

/** The clients in WAITAOF. */
export class SyncWaiters {
  private readonly waiters = new Map<HostClient, Waiter & { readonly wait: Wait }>();

  constructor(
    private readonly engine: EngineCore,
    private readonly log: DurableLog,
    /** What it returns counts the replicas that have synced every write made before the call. */
    private readonly watchReplicas: () => () => number,
  ) {}

  /** Syncs at once, whatever the policy, every write that has been accepted from any client. */
  add(client: HostClient, request: SyncRequest): Reply | Wait {
    const { life, journal } = this.engine;
    if (life.isReplica) throw ON_REPLICA;
    journal.flush();
    const waiter = { ...request, position: journal.position, countReplicas: this.watchReplicas() };
    const outcome = this.outcome(waiter);
    if (outcome !== undefined) return outcome;
    const wait = new Wait({ deadlineMs: request.deadlineMs, onTimeout: () => this.counts(waiter) });
    this.waiters.set(client, { ...waiter, wait });
    if (request.local > 0) this.log.session?.requestSync();
    return wait;
  }

  /** Answers those who need wait no longer. Call it between requests. */
  serve(): void {
    if (this.waiters.size === 0) return;
    this.log.session?.awaitSyncs(true);
    for (const [client, waiter] of this.waiters) {
      const outcome = this.outcome(waiter);
      if (outcome !== undefined) this.engine.unblock(client, waiter.wait, outcome);
      if (!this.engine.isBlocked(client, waiter.wait)) this.waiters.delete(client);
    }
    if (this.waiters.size === 0) this.log.session?.awaitSyncs(false);
  }

  private outcome(waiter: Waiter): Reply | undefined {
    if (waiter.local > 0 && !this.engine.settings.values.appendonly) return LOG_IS_OFF;
    const [local, replicas] = this.counts(waiter);
    return local >= waiter.local && replicas >= waiter.replicas ? [local, replicas] : undefined;
  }

  /** How many local logs and replicas have synced that far. */
  private counts({ position, countReplicas }: Waiter): [local: number, replicas: number] {
    return [this.log.session?.isSynced(position) ? 1 : 0, countReplicas()];
  }
}
