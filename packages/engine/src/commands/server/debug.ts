import { err, NO_SUCH_KEY, STRING_TOO_LONG, SUBCOMMAND_MISUSED } from "../../base/protocol/errors.js";
import {
  BigNumber,
  Double,
  mapReply,
  OK,
  pushReply,
  type Reply,
  Status,
  setReply,
  Verbatim,
} from "../../base/protocol/reply.js";
import { ABSENT } from "../../base/structures/dict.js";
import { detach, keyword, STRING_BYTES_MAX } from "../../base/text/bytes.js";
import { LATEST_VERSION } from "../../data/codec/format.js";
import { KeyTable, type ReadonlyKeyTable } from "../../data/keyspace/key-table.js";
import { typeOf } from "../../data/keyspace/value.js";
import { dumpValue, restoreValue } from "../../data/rdb/payload.js";
import type { Client } from "../../lane/dispatch/client.js";
import { argumentBytes } from "../../lane/memory/costs.js";
import { digestOfKey, digestOfKeyspace } from "../../lane/monitoring/digest.js";
import { helpReply } from "../../lane/table/command-table.js";
import { doubleArg, integerArg, rangedArg } from "../arguments.js";
import { defineCommands } from "../define.js";
import { encodingOf } from "../keys/object.js";

const NOT_ALLOWED = err(
  'DEBUG command not allowed. If the enable-debug-command option is set to "local", you can run it from a local ' +
    "connection, otherwise you need to set this option in the configuration file, and then restart the server.",
);
const NEGATIVE = err("value is out of range, must be positive");

/** The values that Redis sends, which client libraries' tests expect. */
const SAMPLE_REPLIES = new Map<string, Reply>(
  Object.entries({
    string: "Hello World",
    integer: 12345,
    double: new Double(3141 / 1000),
    bignum: new BigNumber("1234567999999999999999999999999999999"),
    null: null,
    array: [0, 1, 2],
    set: setReply([0, 1, 2]),
    map: mapReply([0, false, 1, true, 2, false]),
    push: "Some real reply following the push reply",
    verbatim: new Verbatim("This is a verbatim\nstring"),
    true: true,
    false: false,
  }),
);

function sampleReply(client: Client, [name]: string[]): Reply {
  const reply = SAMPLE_REPLIES.get(keyword(name));
  if (reply === undefined) {
    throw err(`Wrong protocol type name. Please use one of the following: ${[...SAMPLE_REPLIES.keys()].join("|")}`);
  }
  if (keyword(name) === "push") {
    if (client.protocol === 2) throw err("RESP2 is not supported by this command");
    client.push(pushReply(["server-cpu-usage", 42]));
  }
  return reply;
}

function describeKey({ db }: Client, [key]: string[]): Reply {
  const { table, shared } = db;
  const row = table.find(key);
  if (row === ABSENT) throw NO_SUCH_KEY;
  const value = table.valueAt(row);
  const use = shared.access.countsFrequency
    ? `lfu_freq:${shared.access.frequency(table.accessAt(row))}`
    : `lru_seconds_idle:${Math.floor(shared.access.idleMs(table.accessAt(row)) / 1000)}`;
  return new Status(
    `Value type:${typeOf(value)} refcount:1 encoding:${encodingOf(value)} bytes:${table.bytesAt(row)} ${use}`,
  );
}

function populate(client: Client, [countText, prefix = "key", sizeText = "0"]: string[]): Reply {
  const { db, lane } = client;
  const count = rangedArg(countText, 0, Number.MAX_SAFE_INTEGER, NEGATIVE);
  const size = rangedArg(sizeText, 0, STRING_BYTES_MAX, NEGATIVE);
  if (prefix.length > STRING_BYTES_MAX / 2) throw STRING_TOO_LONG;
  for (let n = 0; n < count; n++) {
    const key = `${prefix}:${n}`;
    if (db.has(key)) continue;
    lane.memory.reserveData(argumentBytes([key]) + 2 * size);
    const value = detach(size === 0 ? `value:${n}` : `value:${n}`.padEnd(size, "\0").slice(0, size));
    db.set(detach(key), value);
    client.journalAs("SET", [key, value]);
    lane.shared.writeCount++; // The lane counts only write commands, and DEBUG is not one.
  }
  return OK;
}

function reloadTable({ memory, modules }: Client["lane"], table: ReadonlyKeyTable): KeyTable {
  const copy = new KeyTable();
  for (let row = 0; row < table.size; row++) {
    memory.reserveScratch(2 * table.bytesAt(row));
    const payload = dumpValue(table.valueAt(row), LATEST_VERSION);
    const value = restoreValue(payload, (bytes) => memory.reserveScratch(bytes), modules.types);
    copy.insertAt(row, table.keyAt(row), value, table.accessAt(row));
    copy.setExpiryAt(row, table.expiryAt(row));
  }
  return copy;
}

function reload({ lane }: Client): Reply {
  const tables = lane.keyspace.databases.map(({ table }) => reloadTable(lane, table));
  lane.replaceData(tables, lane.modules.save(), "reload");
  return OK;
}

interface Tool {
  /** Each word in brackets may be left out, and `...` repeats one. */
  readonly syntax?: string;
  readonly summary: string;
  run(client: Client, args: string[]): Reply;
}

const TOOLS: ReadonlyMap<string, Tool> = new Map(
  Object.entries<Tool>({
    digest: {
      summary: "Hashes all the data. Equal data gives an equal hash, in Onelane and in Redis.",
      run: ({ lane }) => new Status(digestOfKeyspace(lane.keyspace)),
    },
    "digest-value": {
      syntax: "[key...]",
      summary: "Hashes the value of each key.",
      run: ({ db }, keys) => keys.map((key) => new Status(digestOfKey(db, key))),
    },
    help: { summary: "Lists the subcommands.", run: () => helpReply("DEBUG", TOOLS) },
    log: {
      syntax: "message",
      summary: "Writes a line to the log.",
      run({ lane }, [message]) {
        lane.host.log("warning", `DEBUG LOG: ${message.slice(0, 2 ** 16)}`);
        return OK;
      },
    },
    object: { syntax: "key", summary: "Describes how a key is held.", run: describeKey },
    populate: { syntax: "count [prefix] [size]", summary: "Creates numbered string keys.", run: populate },
    protocol: { syntax: "type", summary: "Sends a sample reply of a type.", run: sampleReply },
    reload: {
      summary: "Replaces the data by a copy that has been through RDB. It writes no file.",
      run: reload,
    },
    "set-active-expire": {
      syntax: "0|1",
      summary: "With 0, keys expire only when they are next used.",
      run({ lane }, [flag]) {
        lane.expiresActively = integerArg(flag) !== 0;
        return OK;
      },
    },
    sleep: {
      syntax: "seconds",
      summary: "Holds up every client.",
      run(_client, [seconds]) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000 * doubleArg(seconds));
        return OK;
      },
    },
  }),
);

/** The generated docs list these. COMMAND does not, since Redis treats them as arguments of DEBUG. */
export const DEBUG_SUBCOMMANDS = [...TOOLS.keys()];

function accepts({ syntax = "" }: Tool, count: number): boolean {
  const words: string[] = syntax.match(/\S+/g) ?? [];
  return count >= words.filter((word) => word[0] !== "[").length && (count <= words.length || syntax.includes("..."));
}

export const debugCommands = defineCommands("server", [
  {
    name: "debug",
    summary: "Tools for tests, which DEBUG HELP lists. Off unless enable-debug-command allows it.",
    syntax: "subcommand [arg...]",
    arity: -2,
    flags: ["admin", "noscript", "loading", "stale"],
    run(client, [name, ...args]) {
      const allowed = client.lane.settings.values["enable-debug-command"];
      if (allowed === "no" || (allowed === "local" && !client.connection.isLocal)) throw NOT_ALLOWED;
      const tool = TOOLS.get(keyword(name));
      if (tool === undefined || !accepts(tool, args.length)) throw SUBCOMMAND_MISUSED;
      return tool.run(client, args);
    },
  },
]);
