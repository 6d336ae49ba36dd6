import { err, STRING_TOO_LONG } from "../../base/protocol/errors.js";
import { StringEditor, textOf, viewString } from "../../data/types/string.js";
import type { Client } from "../../lane/dispatch/client.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { integerArg } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";

function checkLength({ lane, role }: Client, length: number): void {
  if (length > lane.settings.values["proto-max-bulk-len"] && role !== "replay") throw STRING_TOO_LONG;
}

const getRange = (name: string): CommandSpec => ({
  name,
  summary: "Reads part of a string.",
  syntax: "key start end",
  arity: 4,
  flags: ["readonly"],
  keys: oneKey("RO access"),
  run({ db }, [key, startText, endText]) {
    const start = integerArg(startText);
    const end = integerArg(endText);
    const value = viewString(db, key) ?? "";
    if (start < 0 && end < 0 && start > end) return "";
    // In Redis 7.2 an end before the string is moved to its first byte, which is then returned.
    const fromStart = (index: number) => (index < 0 ? Math.max(value.length + index, 0) : index);
    return textOf(db, value, fromStart(start), fromStart(end) + 1);
  },
});

export const stringRangeCommands = defineCommands("string", [
  {
    name: "strlen",
    summary: "Gives a string's length.",
    syntax: "key",
    arity: 2,
    flags: ["readonly", "fast"],
    keys: oneKey("RO"),
    run: ({ db }, [key]) => viewString(db, key)?.length ?? 0,
  },
  getRange("getrange"),
  getRange("substr"),
  {
    name: "append",
    summary: "Adds to the end of a string.",
    syntax: "key value",
    arity: 3,
    flags: ["write", "denyoom", "fast"],
    keys: oneKey("RW insert"),
    run(client, [key, text]) {
      const string = new StringEditor(client.db, key);
      const length = string.current?.length ?? 0;
      checkLength(client, length + text.length);
      string.write(length, text);
      string.finish("append");
      return length + text.length;
    },
  },
  {
    name: "setrange",
    summary: "Overwrites part of a string, padding it with zeros as needed.",
    syntax: "key offset value",
    arity: 4,
    flags: ["write", "denyoom"],
    keys: oneKey("RW update"),
    run(client, [key, offsetText, text]) {
      const offset = integerArg(offsetText);
      if (offset < 0) throw err("offset is out of range");
      const string = new StringEditor(client.db, key);
      if (text !== "") {
        checkLength(client, offset + text.length);
        string.write(offset, text);
        string.finish("setrange");
      }
      return string.current?.length ?? 0;
    },
  },
]);
