import { clip, err } from "../../base/protocol/errors.js";
import { OK, type Reply, Status } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { encodeDense } from "../../data/hyperloglog/dense.js";
import { isDense } from "../../data/hyperloglog/header.js";
import { estimate, observe, REGISTER_COUNT } from "../../data/hyperloglog/registers.js";
import { addToSparse, readSketch, registersOf } from "../../data/hyperloglog/sketch.js";
import { describeSparse, EMPTY_SKETCH } from "../../data/hyperloglog/sparse.js";
import type { Client } from "../../lane/dispatch/client.js";
import { keyAt } from "../../lane/table/key-specs.js";
import { defineCommands } from "../define.js";

const SELF_TEST_SIZES = [100, 1000, 100_000];
const SELF_TEST_SPARSE_BYTES = 3000;
/** Six times the standard error. */
const RELATIVE_ERROR_MAX = (6 * 1.04) / Math.sqrt(REGISTER_COUNT);

function inspect({ db }: Client, [action, key]: string[]): Reply {
  const sketch = readSketch(db, key);
  if (sketch === undefined) throw err("The specified key does not exist");
  const word = keyword(action);
  const wasDense = isDense(sketch);
  if (word === "encoding") return new Status(wasDense ? "dense" : "sparse");
  if (word === "decode") {
    if (wasDense) throw err("HLL encoding is not sparse");
    return describeSparse(sketch.slice());
  }
  if (word !== "getreg" && word !== "todense") throw err(`Unknown PFDEBUG subcommand '${clip(action)}'`);
  const registers = registersOf(sketch);
  if (!wasDense) db.set(key, encodeDense(sketch, registers), "keep");
  return word === "getreg" ? Array.from(registers) : Number(!wasDense);
}

function selfTest(size: number): void {
  const observations = Array.from({ length: size }, (_, n) => observe(`element:${n}`));
  const count = estimate(registersOf(addToSparse(EMPTY_SKETCH, observations, SELF_TEST_SPARSE_BYTES)));
  const denseCount = estimate(registersOf(addToSparse(EMPTY_SKETCH, observations, 0)));
  if (count !== denseCount) throw err("TESTFAILED dense/sparse disagree");
  if (Math.abs(count - size) > size * RELATIVE_ERROR_MAX) throw err(`TESTFAILED ${size} elements counted as ${count}`);
}

export const hyperLogLogInspectionCommands = defineCommands("hyperloglog", [
  {
    name: "pfdebug",
    summary: "Shows the inside of a HyperLogLog, or makes it dense.",
    syntax: "<GETREG | DECODE | ENCODING | TODENSE> key",
    arity: 3,
    flags: ["write", "denyoom", "admin"],
    keys: [keyAt(2, "RW access")],
    run: inspect,
  },
  {
    name: "pfselftest",
    summary: "Checks that both forms of HyperLogLog agree and count accurately.",
    arity: 1,
    flags: ["admin"],
    run() {
      for (const size of SELF_TEST_SIZES) selfTest(size);
      return OK;
    },
  },
]);
