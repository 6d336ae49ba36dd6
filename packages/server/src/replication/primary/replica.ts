import type { HostClient } from "@onelane/engine/border";
import type { RemoteConnection } from "../../serving/remote-connection.js";
import { describeNeeds, type Needs } from "../needs.js";
import { secondsSince } from "../wire.js";

/** What a peer has said of itself with REPLCONF. */
export class Replconf {
  port = 0;
  host: string | undefined;
  /** It can take an RDB that ends with a mark instead of starting with its size. */
  readsEndMark = false;
  /** It understands that a stream can continue under a new replication ID. */
  followsNewId = false;
  /** It has named a capability that came with Redis 8.0. */
  isRedis8 = false;
  /** The needs that it meets, judging by its capabilities and version. */
  abilities: Needs = 0;
  wantsOnlyRdb = false;
  /** What its RDB is to hold. `redis-cli --functions-rdb` asks for the libraries alone. */
  content: "all" | "libraries" | "nothing" = "all";
}

/**
 * A replica is "waiting" for its snapshot to start, then "copying" it, "loading" it, and "online". It looks for the end
 * mark only at the end of what it has read, so nothing more may be sent while it is loading.
 */
type ReplicaState = "waiting" | "copying" | "loading" | "online";

/** Each piece counts this much extra, so that many small ones cannot take more memory than the limit allows. */
const PIECE_OVERHEAD_BYTES = 128;

/** One replica, as its primary sees it. */
export class Replica {
  state: ReplicaState = "waiting";
  /** How far it has applied the stream, and how far it has synced it to disk. */
  appliedOffset = -1;
  syncedOffset = -1;
  heardAtMs = performance.now();
  /** The needs that loading its last full sync proves. It applies none of the stream before that load succeeds. */
  proven: Needs = 0;
  readonly connection: RemoteConnection;

  /** The stream since the replica's snapshot began, kept until it is online. */
  private withheld: Uint8Array[] = [];

  /** `gatePosition` gives the journal position that must be stored before bytes sent now may leave. */
  constructor(
    readonly client: HostClient,
    readonly replconf: Replconf,
    readonly usesPsync: boolean,
    private readonly gatePosition: () => number,
  ) {
    this.connection = client.connection as RemoteConnection;
    client.becomeReplica();
  }

  get host(): string {
    return this.replconf.host ?? this.connection.address.replace(/^\[?(.*?)\]?:\d+$/, "$1");
  }

  get lagSeconds(): number {
    return secondsSince(this.heardAtMs);
  }

  get hasAcknowledged(): boolean {
    return this.appliedOffset >= 0;
  }

  send(bytes: Uint8Array): void {
    this.connection.sendBytes(bytes, this.gatePosition());
  }

  sendLine(text: string): void {
    this.send(Buffer.from(`${text}\r\n`));
  }

  /** Which of these needs the replica may not meet. A tool that sends SYNC only reads the stream, and lacks none. */
  lacking(needs: Needs): Needs {
    return this.usesPsync ? needs & ~(this.proven | this.replconf.abilities) : 0;
  }

  /** Sends the next bytes of the stream. A replica that might skip a command is dropped, to force a full sync. */
  stream(bytes: Uint8Array, needs: Needs): void {
    if (this.state === "waiting" || this.client.isClosing) return;
    if (this.replconf.wantsOnlyRdb && this.state !== "online") return;
    const lacking = this.lacking(needs);
    if (lacking !== 0) {
      this.drop(`a write needs ${describeNeeds(lacking)}, which its last full sync did not. It must sync again`);
    } else if (this.state === "online") {
      this.send(bytes);
    } else {
      this.withheld.push(new Uint8Array(bytes));
      this.charge(bytes.length + PIECE_OVERHEAD_BYTES);
    }
  }

  /** Counts bytes that are kept for this replica towards its output limit. */
  charge(byteCount: number): void {
    this.connection.withheldBytes += byteCount;
    this.connection.enforceOutputLimit();
  }

  goOnline(): void {
    this.state = "online";
    this.heardAtMs = performance.now();
    this.connection.withheldBytes = 0;
    for (const bytes of this.withheld) this.send(bytes);
    this.withheld = [];
  }

  drop(reason: string): void {
    if (!this.client.isClosing) this.connection.cut(`a replica, because ${reason}`);
  }
}
