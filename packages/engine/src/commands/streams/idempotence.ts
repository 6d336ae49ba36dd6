import { err, NO_SUCH_KEY, SYNTAX } from "../../base/protocol/errors.js";
import { OK } from "../../base/protocol/reply.js";
import { StreamEditor } from "../../data/types/stream/editor.js";
import { formatId, type StreamId } from "../../data/types/stream/id.js";
import {
  GREATEST_RETENTION,
  isSameRetention,
  type MessageName,
  type Retention,
} from "../../data/types/stream/producers.js";
import type { ReadonlyStream } from "../../data/types/stream/stream.js";
import type { Client } from "../../lane/dispatch/client.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { checkCanHash } from "../hashing.js";
import { idArg } from "./arguments.js";
import { isFromStore } from "./journalling.js";

/** Each new receipt removes up to this many expired ones, since a replica expires nothing by itself. */
const EXPIRIES_PER_RECEIPT = 100;

/** XADD's IDMP or IDMPAUTO. The latter leaves the idempotent ID to be worked out from the content. */
export interface Sender {
  readonly producerId: string;
  readonly idempotentId?: string;
}

/** Takes the next option if it is IDMP or IDMPAUTO. */
export function acceptSender(options: Options, earlier: Sender | undefined): Sender | undefined {
  const isExplicit = options.remaining > 2 && options.accept("idmp");
  if (!isExplicit && !(options.remaining > 1 && options.accept("idmpauto"))) return undefined;
  if (earlier !== undefined) throw err("syntax error, IDMP/IDMPAUTO specified multiple times");
  const producerId = options.next();
  if (producerId === "")
    throw err(`syntax error, ${isExplicit ? "IDMP" : "IDMPAUTO"} requires a non-empty producer ID`);
  if (!isExplicit) {
    checkCanHash();
    return { producerId };
  }
  const idempotentId = options.next();
  if (idempotentId === "") throw err("syntax error, IDMP requires a non-empty idempotent ID");
  return { producerId, idempotentId };
}

/**
 * A stream has no retention of its own until it needs one, and uses the server's settings meanwhile. So whatever those
 * settings are, Redis 7.0 can load a stream that has never had an idempotent producer.
 */
export function retentionOf({ settings }: Lane, stream: ReadonlyStream): Retention {
  const { "stream-idmp-duration": durationSeconds, "stream-idmp-maxsize": sizeMax } = settings.values;
  return stream.producers?.retention ?? { durationSeconds, sizeMax };
}

/** Both limits are always journalled, since the server that replays them may have other defaults. */
function retain(client: Client, key: string, stream: StreamEditor, retention: Retention): void {
  const current = stream.current?.producers?.retention;
  if (current === undefined || !isSameRetention(current, retention)) stream.setRetention(retention);
  const { durationSeconds, sizeMax } = retention;
  client.journalAs("XCFGSET", [key, "IDMP-DURATION", String(durationSeconds), "IDMP-MAXSIZE", String(sizeMax)]);
}

/** Stores and journals a receipt, which links a message to its entry. The entry must be in the stream. */
export function remember(client: Client, key: string, stream: StreamEditor, name: MessageName, id: StreamId): void {
  const current = stream.current as ReadonlyStream;
  if (!current.producers?.counts.added) retain(client, key, stream, retentionOf(client.lane, current));
  if (!isFromStore(client)) stream.dropExpiredReceipts(EXPIRIES_PER_RECEIPT);
  stream.addReceipt(name, id);
  client.journalAs("XIDMPRECORD", [key, name.producerId, name.idempotentId, formatId(id)]);
}

function limitArg(text: string, earlier: number | undefined, option: string, max: number, unit: string): number {
  if (earlier !== undefined) throw err(`${option} specified multiple times`);
  const limit = integerArg(text);
  if (limit < 1 || limit > max) throw err(`${option} must be between 1 and ${max} ${unit}`);
  return limit;
}

function xcfgset(client: Client, args: string[]) {
  const stream = new StreamEditor(client.db, args[0]);
  if (stream.current === undefined) throw NO_SUCH_KEY;
  if (args.length === 1) throw err("At least one parameter must be specified");
  const options = new Options(args, 1);
  let seconds: number | undefined;
  let size: number | undefined;
  while (options.remaining > 0) {
    if (options.accept("idmp-duration")) {
      seconds = limitArg(options.next(), seconds, "IDMP-DURATION", GREATEST_RETENTION.durationSeconds, "seconds");
    } else if (options.accept("idmp-maxsize")) {
      size = limitArg(options.next(), size, "IDMP-MAXSIZE", GREATEST_RETENTION.sizeMax, "entries");
    } else {
      throw SYNTAX;
    }
  }
  const before = retentionOf(client.lane, stream.current);
  const after = { durationSeconds: seconds ?? before.durationSeconds, sizeMax: size ?? before.sizeMax };
  if (stream.current.producers === undefined || !isSameRetention(before, after)) retain(client, args[0], stream, after);
  return OK;
}

function xidmprecord(client: Client, [key, producerId, idempotentId, idText]: string[]) {
  const id = idArg(idText);
  if (producerId === "") throw err("producer ID must be non-empty");
  if (idempotentId === "") throw err("idempotent ID must be non-empty");
  const stream = new StreamEditor(client.db, key);
  if (stream.current === undefined) throw NO_SUCH_KEY;
  if (stream.current.get(id) === undefined) throw err("No such message in stream");
  const name = { producerId, idempotentId };
  // A replay must not read the clock. When the command first ran, any earlier receipt had already expired.
  const knownId = client.role === "replay" ? undefined : stream.current.producers?.find(name, client.lane.nowMs);
  if (knownId === undefined) remember(client, key, stream, name, id);
  else if (knownId !== id) throw err("IID already exists for this producer with a different stream ID");
  return OK;
}

export const streamIdempotenceCommands = defineCommands("stream", [
  {
    name: "xcfgset",
    summary: "Sets for how long a stream remembers idempotent IDs, and how many. A change forgets those that it has.",
    syntax: "key [IDMP-DURATION duration] [IDMP-MAXSIZE maxsize]",
    arity: -2,
    flags: ["write", "fast"],
    keys: oneKey("RW update"),
    run: xcfgset,
  },
  {
    name: "xidmprecord",
    summary: "Gives an entry a producer's idempotent ID, as an idempotent XADD would have.",
    syntax: "key pid iid id",
    arity: 5,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW update"),
    run: xidmprecord,
  },
]);
