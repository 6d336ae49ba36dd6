import { addressOf, parseTarget } from "../../../base/addresses.js";
import type { Baseline, KeyContent, Tracer } from "../../../border/index.js";
import type { Controller } from "../../engine/driver.js";
import { standIns } from "../../stand-ins/registry.js";
import { StandIn } from "../../stand-ins/stand-in.js";

const DEFAULT_ADDRESS = addressOf({});

/** An engine that the search has taken over. */
export interface Server {
  readonly standIn: StandIn;
  readonly tracer: Tracer;
  readonly baseline: Baseline;
  restoreData(): void;
}

/** The engines of one search. A stand-in joins when a function first uses it, and gets its own data back at the end. */
export class Servers {
  readonly all = new Map<StandIn, Server>();
  /** The engine of the connections that the functions are given. */
  readonly main: StandIn;
  /** The addresses to which the functions have sent commands, in the order of first use. */
  readonly usedAddresses = new Set<string>();

  /** Without an address, the given connections have an engine of their own. */
  constructor(readonly address: string | undefined) {
    this.main = address === undefined ? new StandIn(DEFAULT_ADDRESS) : standIns().at(parseTarget(address) ?? {});
  }

  /** The given connections should find the data of the app's own clients, whatever address those have. */
  get wantedAddress(): string | undefined {
    const { usedAddresses, address } = this;
    return usedAddresses.has(DEFAULT_ADDRESS) ? DEFAULT_ADDRESS : (address ?? usedAddresses.values().next().value);
  }

  /** The time at which a key next expires, or a blocked command times out. */
  get nextTickMs(): number {
    let soonestMs = Infinity;
    for (const { core } of this.all.keys()) soonestMs = Math.min(soonestMs, core.testing.nextDueMs);
    return soonestMs;
  }

  enlist(standIn: StandIn, controller: Controller): void {
    const { testing } = standIn.core;
    const server = this.all.get(standIn) ?? {
      standIn,
      restoreData: testing.setDataAside(),
      baseline: testing.takeBaseline(),
      tracer: testing.startTracing(),
    };
    this.all.set(standIn, server);
    standIns().searched.add(standIn);
    standIn.controller = controller;
    standIn.reset(server.baseline);
    server.tracer.take();
  }

  contents(): (KeyContent & { readonly address: string })[] {
    return [...this.all.keys()].flatMap(({ address, core }) =>
      core.testing.contents().map((key) => ({ ...key, address })),
    );
  }

  release(): void {
    for (const { standIn, baseline, restoreData } of this.all.values()) {
      standIn.core.testing.stopTracing();
      standIn.reset(baseline);
      standIn.controller = undefined;
      standIns().searched.delete(standIn);
      restoreData();
      standIn.renewTimer();
    }
  }
}
