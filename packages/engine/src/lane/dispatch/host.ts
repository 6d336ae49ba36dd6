import type { Connection } from "../../base/protocol/connection.js";
import type { Reply } from "../../base/protocol/reply.js";
import type { Clock, Logger } from "../../base/surroundings.js";
import type { MemoryProbe } from "../memory/probe.js";
import type { Wait } from "../table/wait.js";
import type { HostClient } from "./host-client.js";

interface HostFigures {
  readonly replicationOffset: number;
  readonly backlogBytes: number;
  /** The size of the journal that is still on its way to the store. */
  readonly logBytes: number;
}

/** The program that drives an engine. It supplies everything that the lane needs from its surroundings. */
export interface Host extends Logger {
  readonly clock: Clock;
  /** Like `Math.random`. */
  readonly random: () => number;
  /**
   * The lane calls this repeatedly during a long script. Once there is a `busyError`, the host may use it to execute
   * other clients' requests. If a host lacks this hook, nobody can send SCRIPT KILL.
   */
  readonly serveWhileBusy?: () => void;
  /** Tells the host that something has happened outside a request, so it should tick the lane and send replies. */
  readonly wake?: () => void;
  /** Gives the reply to CONFIG SET, for a host that needs time to put a setting into effect. */
  confirmSettings?(client: HostClient): Reply | Wait;
  /** Called once a FLUSHALL can no longer be rolled back, and before the connection that sent it is answered. */
  readonly flushedAll?: (connection: Connection | undefined) => void;
  /** Returns figures that only a server has, for the engine's own commands, such as INFO, to show. */
  readonly figures?: () => HostFigures;
  readonly memory: MemoryProbe;
  /** Whether the host acts on the settings for sockets, files and the process. */
  readonly isServer: boolean;
}
