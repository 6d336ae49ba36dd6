import { parseArgs } from "node:util";
import { matchesGlob, splitWords, toByteString } from "@onelane/engine/border";
import type { RestorePoint } from "@onelane/persist";
import { OperatorError } from "../../operator-error.js";

const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/i;
const TIME_AGO = /^(\d{1,6})([smhd])$/;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const readArguments = (args: string[]) =>
  parseArgs({
    args,
    allowPositionals: true,
    options: {
      time: { type: "string" },
      position: { type: "string" },
      since: { type: "string" },
      until: { type: "string" },
      key: { type: "string", multiple: true },
      db: { type: "string" },
      follow: { type: "boolean", short: "f" },
      "no-expiry": { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });

export type Options = ReturnType<typeof readArguments>["values"];

export const showTime = (timeMs: number) => new Date(timeMs).toISOString();

export function timeOption(options: Options, name: "time" | "since" | "until"): number | undefined {
  const text = options[name];
  if (text === undefined) return undefined;
  const ago = TIME_AGO.exec(text);
  if (ago !== null) return Date.now() - Number(ago[1]) * UNIT_MS[ago[2]];
  const timeMs = Date.parse(ISO_TIME.test(text) ? text : "");
  if (!Number.isNaN(timeMs)) return timeMs;
  throw new OperatorError(
    `--${name} takes a time with its zone, such as 2030-01-31T14:05:00Z, or how long ago, such as 90s or 10m, not '${text}'`,
  );
}

function numberOption(options: Options, name: "position" | "db"): number | undefined {
  const text = options[name];
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new OperatorError(`--${name} takes a number that "onelane log" prints, not '${text}'`);
}

export const pointOf = (options: Options): RestorePoint => ({
  position: numberOption(options, "position"),
  timeMs: timeOption(options, "time"),
});

/** A key can be given as the log shows it, with escapes such as `\xff` and `\n`. Each stands for that very byte. */
const toGlob = (text: string) =>
  toByteString(text).replace(/\\(?:x[\da-f]{2}|.)/gis, (escaped) => `\\${splitWords(`"${escaped}"`)?.[0]}`);

/** What `--db` and `--key` select. An option that was not given selects everything. */
export class Selection {
  readonly db: number | undefined;
  readonly globs: readonly string[] | undefined;

  constructor(options: Options) {
    this.db = numberOption(options, "db");
    this.globs = options.key?.map(toGlob);
  }

  hasDb(db: number): boolean {
    return this.db === undefined || this.db === db;
  }

  hasKey(key: string): boolean {
    return this.globs?.some((glob) => matchesGlob(glob, key)) ?? true;
  }
}
