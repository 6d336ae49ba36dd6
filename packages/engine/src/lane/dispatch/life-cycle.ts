import type { ReplyError } from "../../base/protocol/reply.js";

/**
 * - "loading": stored data is being read. Clients get LOADING, and nothing expires.
 * - "serving": commands run, as the role allows.
 * - "broken": loading failed, or a command was broken off halfway. The data must be neither served nor saved.
 * - "closed": for good.
 */
type DataState = "loading" | "serving" | "broken" | "closed";

export type Role =
  /** A primary lacks replicas while fewer than `min-replicas-to-write` are in touch. */
  | { readonly name: "primary"; readonly lacksReplicas: boolean }
  /** A replica is stale while it has lost its primary and is not allowed to serve the data that it has. */
  | { readonly name: "replica"; readonly isStale: boolean };

/** The two places where data is stored: the log and `dump.rdb`. While either is failing, writes are refused. */
export type Keeper = "log" | "dump";

const NEXT_STATES: Readonly<Record<DataState, readonly DataState[]>> = {
  loading: ["serving", "broken", "closed"],
  serving: ["loading", "broken", "closed"],
  broken: ["loading", "closed"],
  closed: [],
};

/** What the rest of the engine may know of the life cycle. */
export type Life = Readonly<Omit<LifeCycle, "enter" | "setRole" | "setWriteError">>;

/** The state of the data, and the role in which it is served. Only `EngineCore` changes them. */
export class LifeCycle {
  state: DataState = "serving";
  /** The error that put the data into the "broken" state. */
  failure: unknown;
  /** Only the primary's commands change a replica's data. Keys past their time are hidden until it deletes them. */
  isReplica = false;
  isStale = false;
  lacksReplicas = false;
  /** The error that writes get while they could not be stored. */
  writeError: ReplyError | undefined;

  private readonly writeErrors: Partial<Record<Keeper, ReplyError>> = {};

  enter(state: DataState, failure?: unknown): void {
    if (!NEXT_STATES[this.state].includes(state)) throw new Error(`Data that is ${this.state} cannot become ${state}`);
    this.state = state;
    this.failure = failure;
  }

  setRole(role: Role): void {
    this.isReplica = role.name === "replica";
    this.isStale = role.name === "replica" && role.isStale;
    this.lacksReplicas = role.name === "primary" && role.lacksReplicas;
  }

  setWriteError(keeper: Keeper, error: ReplyError | undefined): void {
    this.writeErrors[keeper] = error;
    this.writeError = this.writeErrors.log ?? this.writeErrors.dump;
  }
}
