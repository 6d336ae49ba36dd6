// Times in expressions are Unix seconds, and are read and written in UTC.
import librarySource from "#d3-time-format";
import { loadedOnUse } from "../../../base/libraries.js";

interface TimeFormats {
  utcFormat(format: string): (date: Date) => string;
  utcParse(format: string): (text: string) => Date | null;
}

const library = loadedOnUse<TimeFormats>("d3-time-format", librarySource);

/** Redis gives no result for a longer one either. */
const FORMAT_BYTES_MAX = 1024;
const DAY_MS = 86_400_000;

/** The directives of C's `strftime` that the library lacks or reads otherwise, in terms of those that it has. */
const DIRECTIVES: Record<string, string> = {
  "%c": "%a %b %e %H:%M:%S %Y",
  "%D": "%m/%d/%y",
  "%F": "%Y-%m-%d",
  "%h": "%b",
  "%k": "%_H",
  "%l": "%_I",
  "%n": "\n",
  "%R": "%H:%M",
  "%r": "%I:%M:%S %p",
  "%T": "%H:%M:%S",
  "%t": "\t",
  "%X": "%H:%M:%S",
  "%x": "%m/%d/%y",
  "%Z": "GMT",
  "%z": "%Z",
};

const translated = (format: string) => format.replace(/%./gs, (directive) => DIRECTIVES[directive] ?? directive);

export function formatTime(seconds: number | undefined, format: string): string | null {
  const date = new Date(Math.trunc(seconds ?? Number.NaN) * 1000);
  if (Number.isNaN(date.getTime()) || format === "" || format.length > FORMAT_BYTES_MAX) return null;
  return library().utcFormat(translated(format))(date);
}

export function parseTime(text: string, format: string): number | null {
  const date = format.length > FORMAT_BYTES_MAX ? null : library().utcParse(translated(format))(text);
  return date === null ? null : Math.floor(date.getTime() / 1000);
}

const startOf = (periodMs: number) => (date: Date) => (Math.floor(date.getTime() / periodMs) * periodMs) / 1000;

/** The first four round a time down, and the others give a part of its date. */
export const TIME_PARTS: Record<string, (date: Date) => number> = {
  minute: startOf(60_000),
  hour: startOf(3_600_000),
  day: startOf(DAY_MS),
  month: (date) => Date.UTC(date.getUTCFullYear(), date.getUTCMonth()) / 1000,
  dayofweek: (date) => date.getUTCDay(),
  dayofmonth: (date) => date.getUTCDate(),
  dayofyear: (date) => Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear(), 0)) / DAY_MS),
  monthofyear: (date) => date.getUTCMonth(),
  year: (date) => date.getUTCFullYear(),
};
