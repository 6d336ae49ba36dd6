import { err, SYNTAX } from "../../base/protocol/errors.js";
import { OK, ReplyError } from "../../base/protocol/reply.js";
import { STRING_BYTES_MAX } from "../../base/text/bytes.js";
import { PORTABLE_VERSION, RdbError, UnknownRdbType } from "../../data/codec/format.js";
import { bytesOf, type Value } from "../../data/keyspace/value.js";
import { dumpValue, restoreValue } from "../../data/rdb/payload.js";
import { type RecentUse, stampFor } from "../../data/rdb/recent-use.js";
import { Stream } from "../../data/types/stream/stream.js";
import type { Client } from "../../lane/dispatch/client.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { int64Arg, integerArg, Options } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { invalidExpiry, toExpiryMs } from "../expiry-times.js";
import { deleteKey } from "../storing.js";

const FREQUENCY_MAX = 255;

/** RDB version 10 lacks the time at which a consumer was last active, so streams with consumers need this one. */
const CONSUMER_TIMES_VERSION = 11;
const hasConsumers = (value: Value) =>
  value instanceof Stream && value.groups.toArray().some(({ consumers }) => consumers.size > 0);

function parseOptions(args: string[]) {
  const options = new Options(args, 3);
  const use: RecentUse = {};
  let mayReplace = false;
  let isAbsolute = false;
  while (options.remaining > 0) {
    if (options.accept("replace")) {
      mayReplace = true;
    } else if (options.accept("absttl")) {
      isAbsolute = true;
    } else if (use.frequency === undefined && options.accept("idletime")) {
      use.idleSeconds = integerArg(options.next());
      if (use.idleSeconds < 0) throw err("Invalid IDLETIME value, must be >= 0");
    } else if (use.idleSeconds === undefined && options.accept("freq")) {
      use.frequency = integerArg(options.next());
      if (use.frequency < 0 || use.frequency > FREQUENCY_MAX) throw err("Invalid FREQ value, must be >= 0 and <= 255");
    } else {
      throw SYNTAX;
    }
  }
  return { mayReplace, isAbsolute, use };
}

function payloadArg({ lane }: Client, payload: string): Value {
  try {
    return restoreValue(payload, (bytes) => lane.memory.reserveData(bytes), lane.modules.types);
  } catch (error) {
    if (error instanceof UnknownRdbType) throw err(`Bad data format: ${error.message}`);
    throw error instanceof RdbError ? err("Bad data format") : error;
  }
}

function restore(client: Client, args: string[]) {
  const { db, lane } = client;
  const [key, ttlText, payload] = args;
  const { mayReplace, isAbsolute, use } = parseOptions(args);
  if (!mayReplace && db.has(key)) throw new ReplyError("BUSYKEY Target key name already exists.");
  const ttl = int64Arg(ttlText);
  if (ttl < 0) throw err("Invalid TTL value, must be >= 0");
  const value = payloadArg(client, payload);
  const expiryMs = ttl === 0 ? undefined : toExpiryMs(ttl, isAbsolute ? "pxat" : "px", lane.nowMs);
  if (ttl !== 0 && expiryMs === undefined) throw invalidExpiry("restore");

  if (expiryMs !== undefined && db.isPast(expiryMs)) {
    deleteKey(client, key);
    return OK;
  }
  // The journal gets a new payload, since a Redis 7.0 replica would refuse one from a later release.
  const portable = lane.shared.journal.isRecording ? dumpValue(value, PORTABLE_VERSION) : "";
  const previous = db.typeBeforeOverwrite(key);
  db.delete(key);
  db.set(key, value, expiryMs);
  db.setAccess(key, stampFor(lane.shared.access, use));
  db.notify("generic", "restore", key);
  db.notifyOverwrite(key, previous, value);
  client.journalAs("RESTORE", [key, String(expiryMs ?? 0), portable, "REPLACE", "ABSTTL"]);
  return OK;
}

const RESTORE: CommandSpec = {
  name: "restore",
  summary: "Creates a key from what DUMP returned, here or in Redis or Valkey.",
  syntax: "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds | FREQ frequency]",
  arity: -4,
  flags: ["write", "denyoom"],
  keys: oneKey("OW update"),
  categories: ["keyspace", "dangerous"],
  run: restore,
};

export const serializingCommands = defineCommands("generic", [
  {
    name: "dump",
    summary: "Returns a key's value in the form that RESTORE takes.",
    syntax: "key",
    arity: 2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run({ db, lane }, [key]) {
      const value = db.get(key);
      if (value === undefined) return null;
      lane.memory.reserveScratch(Math.min(bytesOf(value), STRING_BYTES_MAX));
      return dumpValue(value, hasConsumers(value) ? CONSUMER_TIMES_VERSION : PORTABLE_VERSION);
    },
  },
  RESTORE,
  { ...RESTORE, name: "restore-asking", summary: "Is RESTORE, as MIGRATE sends it from a node of a cluster." },
]);
