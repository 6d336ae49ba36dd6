import type { EngineCore, SettingValues } from "@onelane/engine/border";

/** As in Redis, the limit has a minimum, so that a tiny one cannot lock out the client that would raise it. */
const LIMIT_BYTES_MIN = 128 * 1024;
/** The most that one byte of traffic can add to what a client holds, as it does in a list of short channel names. */
const HELD_PER_TRAFFIC_BYTE = 40;
/** Clients are added up again only after this much traffic for each, which keeps the cost in proportion. */
const TRAFFIC_BYTES_PER_COUNTED_CLIENT = 256;

export interface MemoryHolder {
  readonly heldBytes: number;
  readonly isEvictable: boolean;
  cut(reason: string): void;
}

function limitOf({ maxmemory, "maxmemory-clients": limit }: SettingValues, defaultBytes: number): number {
  const bytes = "bytes" in limit ? limit.bytes : (maxmemory * limit.percentage) / 100;
  return bytes === 0 ? defaultBytes : Math.max(bytes, LIMIT_BYTES_MIN);
}

/** Limits the memory that all clients hold together, by dropping those that hold most. */
export class ClientMemory {
  private limitBytes = Infinity;
  /** The traffic that may pass before the total can have reached the limit. */
  private creditBytes = 0;

  constructor(
    { settings, memory }: Pick<EngineCore, "settings" | "memory">,
    private readonly holders: () => MemoryHolder[],
    private readonly traffic: { evictions: number },
  ) {
    for (const name of ["maxmemory", "maxmemory-clients"] as const) {
      settings.watch(name, () => {
        this.limitBytes = limitOf(settings.values, memory.clientBytesMax);
        this.creditBytes = 0;
      });
    }
  }

  /** Call it after bytes have come from a client, or gone towards one. */
  count(trafficBytes: number): void {
    this.creditBytes -= trafficBytes;
    if (this.creditBytes < 0) this.enforceLimit();
  }

  enforceLimit(): void {
    const holders = this.holders();
    let roomBytes = holders.reduce((room, { heldBytes }) => room - heldBytes, this.limitBytes);
    if (roomBytes < 0) {
      const candidates = holders.filter(({ isEvictable, heldBytes }) => isEvictable && heldBytes > 0);
      for (const holder of candidates.sort((a, b) => b.heldBytes - a.heldBytes)) {
        roomBytes += holder.heldBytes;
        holder.cut("it held the most memory when all clients together passed maxmemory-clients");
        this.traffic.evictions++;
        if (roomBytes >= 0) break;
      }
    }
    this.creditBytes = Math.max(roomBytes / HELD_PER_TRAFFIC_BYTE, holders.length * TRAFFIC_BYTES_PER_COUNTED_CLIENT);
  }
}
