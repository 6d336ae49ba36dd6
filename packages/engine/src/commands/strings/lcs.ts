import { err, SYNTAX } from "../../base/protocol/errors.js";
import { type Reply, recordReply } from "../../base/protocol/reply.js";
import { type CommonRun, commonRuns } from "../../base/text/common-subsequence.js";
import type { Database } from "../../data/keyspace/database.js";
import { isString, type StringView } from "../../data/types/string.js";
import type { Client } from "../../lane/dispatch/client.js";
import { keyRange } from "../../lane/table/key-specs.js";
import { integerArg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";

/** Our table has 1 bit per cell where Redis's has 4 bytes. We still apply Redis's limit, since it bounds the time. */
const REDIS_CELL_BYTES = 4;
const CELLS_MAX = 2 ** 31;

function operand(db: Database, key: string): StringView {
  const value = db.get(key) ?? "";
  if (!isString(value)) throw err("The specified keys must contain string values");
  return value;
}

function parseOptions(options: Options) {
  const wanted = { length: false, indexes: false, runLengths: false, runLengthMin: 0 };
  while (options.remaining > 0) {
    if (options.accept("len")) wanted.length = true;
    else if (options.accept("idx")) wanted.indexes = true;
    else if (options.accept("withmatchlen")) wanted.runLengths = true;
    else if (options.accept("minmatchlen")) wanted.runLengthMin = integerArg(options.next());
    else throw SYNTAX;
  }
  if (wanted.length && wanted.indexes) throw err("If you want both the length and indexes, please just use IDX.");
  return wanted;
}

function checkTableSize({ lane }: Client, cells: number): void {
  if (cells * REDIS_CELL_BYTES > lane.settings.values["proto-max-bulk-len"]) {
    throw err("Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
  }
  if (cells > CELLS_MAX) throw err("String too long for LCS");
  lane.memory.reserveScratch(cells / 8);
}

function describeRun({ startA, startB, length }: CommonRun, withLength: boolean): Reply {
  const ranges = [startA, startB].map((start) => [start, start + length - 1]);
  return withLength ? [...ranges, length] : ranges;
}

export const lcsCommands = defineCommands("string", [
  {
    name: "lcs",
    summary: "Finds the longest common subsequence of two strings.",
    syntax: "key key [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]",
    arity: -3,
    flags: ["readonly"],
    keys: [keyRange(1, 2, "RO access")],
    run(client, args) {
      const a = operand(client.db, args[0]);
      const b = operand(client.db, args[1]);
      const wanted = parseOptions(new Options(args, 2));
      checkTableSize(client, (a.length + 1) * (b.length + 1));
      const runs = commonRuns(a.slice(), b.slice());
      const len = runs.reduce((sum, { length }) => sum + length, 0);
      if (wanted.length) return len;
      if (!wanted.indexes)
        return runs.reduce((text, { startA, length }) => a.slice(startA, startA + length) + text, "");
      const shown = runs.filter(({ length }) => length >= wanted.runLengthMin);
      return recordReply({ matches: shown.map((run) => describeRun(run, wanted.runLengths)), len });
    },
  },
]);
