import { err, foundKeys, integerArg, keyword, SYNTAX } from "@onelane/engine/kit";

/** Where MIGRATE's arguments are. */
const KEY_AT = 2;
const OPTIONS_AT = 5;

const CREDENTIAL_COUNTS = new Map([
  ["auth", 1],
  ["auth2", 2],
]);
const DEFAULT_TIMEOUT_MS = 1000;
const KEY_NOT_EMPTY = err("When using MIGRATE KEYS option, the key argument must be set to the empty string");

export interface Destination {
  readonly host: string;
  readonly port: number;
  readonly dbIndex: string;
  /** AUTH's arguments, or none. */
  readonly credentials: readonly string[];
  readonly timeoutMs: number;
}

export interface Migration {
  readonly destination: Destination;
  readonly keys: readonly string[];
  readonly keepsKeys: boolean;
  readonly mayReplace: boolean;
}

/** Where the word KEYS is, or the end. A password may be that word too. */
function endOfOptions(args: readonly string[]): number {
  let at = OPTIONS_AT;
  while (at < args.length && keyword(args[at]) !== "keys") at += 1 + (CREDENTIAL_COUNTS.get(keyword(args[at])) ?? 0);
  return Math.min(at, args.length);
}

/** The ACLs and the command itself both go by this, so no key can move that was not checked. */
function keyIndexes(args: readonly string[]): number[] {
  const first = endOfOptions(args) + 1;
  if (first >= args.length) return [KEY_AT];
  return args[KEY_AT] === "" ? Array.from({ length: args.length - first }, (_, index) => first + index) : [];
}

const USE = "RW access delete";
const keysWhere = (isWanted: (index: number) => boolean) => (args: readonly string[]) =>
  keyIndexes(args)
    .filter(isWanted)
    .map((index) => ({ position: index + 1, use: USE }) as const);

/** COMMAND shows the single key and those after KEYS apart, and clients route by the position of the first. */
export const MIGRATE_KEYS = [
  foundKeys(
    USE,
    keysWhere((index) => index === KEY_AT),
    KEY_AT + 1,
  ),
  foundKeys(
    USE,
    keysWhere((index) => index > KEY_AT),
  ),
];

export function parseMigration(args: readonly string[]): Migration {
  const [host, port, key, dbIndex, timeout] = args;
  const end = endOfOptions(args);
  const flags = new Set<string>();
  let credentials: string[] = [];
  for (let at = OPTIONS_AT; at < end; ) {
    const option = keyword(args[at++]);
    const count = CREDENTIAL_COUNTS.get(option);
    if (option === "copy" || option === "replace") {
      flags.add(option);
    } else if (count !== undefined && at + count <= end) {
      credentials = args.slice(at, at + count);
      at += count;
    } else {
      throw SYNTAX;
    }
  }
  if (end < args.length && key !== "") throw KEY_NOT_EMPTY;
  const timeoutMs = integerArg(timeout);
  integerArg(dbIndex);
  return {
    destination: {
      host,
      // As in Redis, a port that is no number is not a syntax error. It fails when it is connected to.
      port: /^\d{1,5}$/.test(port) ? Number(port) : 0,
      dbIndex,
      credentials,
      timeoutMs: timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS,
    },
    keys: end === args.length - 1 ? [] : keyIndexes(args).map((index) => args[index]),
    keepsKeys: flags.has("copy"),
    mayReplace: flags.has("replace"),
  };
}
