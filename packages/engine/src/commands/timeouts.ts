import { err } from "../base/protocol/errors.js";
import { parseLenientDouble } from "../base/text/doubles.js";
import type { Client } from "../lane/dispatch/client.js";
import { integerArg } from "./arguments.js";

/** Turns a blocking command's time-out into a Unix time. A time-out of 0 waits for ever. */
export function deadlineArg({ lane }: Client, text: string, unit: "seconds" | "milliseconds"): number {
  const timeoutMs =
    unit === "seconds"
      ? Math.ceil(1000 * (parseLenientDouble(text) ?? Number.NaN))
      : integerArg(text, err("timeout is not an integer or out of range"));
  if (Number.isNaN(timeoutMs)) throw err("timeout is not a float or out of range");
  if (timeoutMs < 0) throw err("timeout is negative");
  if (lane.nowMs + timeoutMs >= 2 ** 63) throw err("timeout is out of range");
  return timeoutMs === 0 ? Infinity : lane.nowMs + timeoutMs;
}
