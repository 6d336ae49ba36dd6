import { err, NO_SUCH_KEY } from "../../base/protocol/errors.js";
import { OK } from "../../base/protocol/reply.js";
import { ListEditor, readList } from "../../data/types/list.js";
import { reserveItems } from "../../lane/memory/costs.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { clampRange, integerArg } from "../arguments.js";
import { defineCommands } from "../define.js";

/** A negative index counts from the end. Undefined when it lies outside the list. */
function indexArg(text: string, size: number): number | undefined {
  const given = integerArg(text);
  const index = given < 0 ? size + given : given;
  return index >= 0 && index < size ? index : undefined;
}

export const listIndexCommands = defineCommands("list", [
  {
    name: "llen",
    summary: "Counts the elements of a list.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run: ({ db }, [key]) => readList(db, key)?.size ?? 0,
  },
  {
    name: "lindex",
    summary: "Reads the element at an index of a list.",
    syntax: "key index",
    arity: 3,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run({ db }, [key, text]) {
      const list = readList(db, key);
      if (list === undefined) return null;
      const index = indexArg(text, list.size);
      return index === undefined ? null : list.at(index);
    },
  },
  {
    name: "lset",
    summary: "Replaces the element at an index of a list.",
    syntax: "key index element",
    arity: 4,
    flags: ["write", "denyoom"],
    keys: oneKey("RW update"),
    run({ db }, [key, text, element]) {
      const list = new ListEditor(db, key);
      if (list.size === 0) throw NO_SUCH_KEY;
      const index = indexArg(text, list.size);
      if (index === undefined) throw err("index out of range");
      list.set(index, element);
      list.finish("lset");
      return OK;
    },
  },
  {
    name: "lrange",
    summary: "Reads the elements between two indexes of a list.",
    syntax: "key start stop",
    arity: 4,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run({ db }, args) {
      const first = integerArg(args[1]);
      const last = integerArg(args[2]);
      const list = readList(db, args[0]);
      if (list === undefined) return [];
      const [start, stop] = clampRange(first, last, list.size);
      reserveItems(db, Math.max(stop - start, 0));
      const elements: string[] = [];
      for (let index = start; index < stop; index++) elements.push(list.at(index));
      return elements;
    },
  },
  {
    name: "ltrim",
    summary: "Keeps only the elements between two indexes of a list.",
    syntax: "key start stop",
    arity: 4,
    flags: ["write"],
    keys: oneKey("RW delete"),
    run({ db }, args) {
      const first = integerArg(args[1]);
      const last = integerArg(args[2]);
      const list = new ListEditor(db, args[0]);
      if (list.size === 0) return OK;
      const [start, stop] = clampRange(first, last, list.size);
      list.trim(start, stop);
      list.finish("ltrim");
      return OK;
    },
  },
]);
