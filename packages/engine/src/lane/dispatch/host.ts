import type { Connection } from "../../base/protocol/connection.js";
import type { Reply } from "../../base/protocol/reply.js";
import type { Clock, Logger } from "../../base/surroundings.js";
import type { MemoryProbe } from "../memory/probe.js";
import type { Wait } from "../table/wait.js";
import type { HostClient } from "./host-client.js";

interface HostFigures {
  readonly replicationOffset: number;
  readonly backlogBytes: number;
  /** The journal that is on its way to the store. */
  readonly logBytes: number;
}

/** All that the lane takes from its surroundings. */
export interface Host extends Logger {
  readonly clock: Clock;
  /** Like `Math.random`. */
  readonly random: () => number;
  /**
   * Called again and again during a long script. Once there is a `busyError`, it may hand the lane other clients' requests.
   * A host without it has nobody who could send SCRIPT KILL.
   */
  readonly serveWhileBusy?: () => void;
  /** Something has happened outside a request, so the host should tick the lane and hand on its replies. */
  readonly wake?: () => void;
  /** Gives the reply to CONFIG SET, for a host that needs time to put a setting into effect. */
  confirmSettings?(client: HostClient): Reply | Wait;
  /** FLUSHALL has run, and cannot be rolled back any more. Its request, from this connection, has yet to be answered. */
  readonly flushedAll?: (connection: Connection | undefined) => void;
  /** What only a server knows, and the engine's own commands show. */
  readonly figures?: () => HostFigures;
  readonly memory: MemoryProbe;
  /** Whether the host acts on the settings for sockets, files and the process. */
  readonly isServer: boolean;
}
