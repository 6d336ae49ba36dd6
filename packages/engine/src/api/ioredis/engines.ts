// The engines behind the stand-in: one for each address that a client has named.
import type { RedisOptions } from "ioredis";
import type { Baseline } from "../../border/testing/baseline.js";
import { Driver } from "../engine/driver.js";
import { LocalConnector } from "./connector.js";
import { loneServerCommands } from "./lone-server.js";

const engines = new Map<string, { readonly driver: Driver; readonly baseline: Baseline }>();

/**
 * Returns the engine with this name, and creates it on first use.
 * @internal
 */
export function engineNamed(name: string, isCluster = false): Driver {
  const found = engines.get(name);
  if (found !== undefined) return found.driver;
  const driver = new Driver({ settings: { "cluster-enabled": isCluster } }, "when-noticed");
  driver.core.commands.add(loneServerCommands(driver.core));
  engines.set(name, { driver, baseline: driver.core.testing.takeBaseline() });
  return driver;
}

/** Empties every engine, restores its scripts, settings and users, and ends its faults. Clients stay connected. */
export function reset(): void {
  for (const [name, { driver, baseline }] of engines) {
    if (driver.core.life.state !== "serving") {
      engines.delete(name);
      continue;
    }
    for (let isHeldBack = true; isHeldBack; ) {
      driver.core.testing.release();
      const waiting = [...driver.connections].filter(({ inbox }) => !inbox.isEmpty);
      for (const connection of waiting) connection.run();
      // The requests that just ran may have blocked on keys again. Another release cannot end other waits, like WAIT.
      isHeldBack = waiting.length > 0 && driver.core.testing.hasKeyWaits;
    }
    baseline.restore();
    driver.renewTimer();
  }
}

function nameOf({ sentinels, name, path, host, port }: RedisOptions): string {
  return sentinels ? `sentinels of ${name}` : path || `${host}:${port}`;
}

/** @internal */
export class AddressConnector extends LocalConnector {
  get driver(): Driver {
    return engineNamed(nameOf(this.options));
  }
}
