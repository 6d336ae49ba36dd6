import { err, wrongArity } from "../../../base/protocol/errors.js";
import { ReplyError } from "../../../base/protocol/reply.js";
import { stringBytes } from "../../../base/text/bytes.js";
import { type CommandSpec, defineCommands } from "../../../commands/define.js";
import { oneKey } from "../../../lane/table/key-specs.js";
import { quotedLength } from "../values/format.js";
import { ADD, type Arithmetic, calculate, MULTIPLY, RAISE } from "../values/numbers.js";
import { Size } from "../values/size.js";
import { isNumber, type JsonNumber, jsonTypeOf } from "../values/value.js";
import { JsonAccess, noPath, writeReply } from "./access.js";
import { numberReply } from "./replies.js";

const NOT_A_NUMBER = err("bad input number");
/** The most by which a number's text and memory can grow. */
const NUMBER_SIZE = new Size().add(48, 24, 1);
const ONE_LETTER = new Size().add(0, 1, 1);

const calculating = (name: string, summary: string, arithmetic: Arithmetic): CommandSpec => ({
  name,
  summary,
  syntax: "key path number",
  arity: 4,
  flags: ["write"],
  keys: oneKey("RW access update"),
  run(client, [key, pathText, operandText]) {
    const access = new JsonAccess(client);
    const [path, operand] = [access.path(pathText), access.parse(operandText)];
    if (!isNumber(operand)) throw NOT_A_NUMBER;
    const document = access.require(key);
    const matches = access.targets(document, path);
    const targets = matches.filter(({ value }) => isNumber(value));
    const results = new Map(
      targets.map((target) => {
        const isInArray = target.depth > 0 && Array.isArray(target.parent);
        return [target, calculate(arithmetic, target.value as JsonNumber, operand, isInArray)];
      }),
    );
    access.checkRoom(document, targets, NUMBER_SIZE, []);
    access.edit({ key, path, event: name, operands: [operandText] }, document, targets, (editor, target) =>
      editor.replace(target, results.get(target) as JsonNumber),
    );

    const numbers = matches.map((match) => results.get(match) ?? null);
    if (client.protocol === 3) return numbers.map((number) => (number === null ? null : numberReply(number)));
    const shown = path.isLegacy ? numbers.findLast(isNumber) : numbers;
    if (shown === undefined) throw noPath(path, " or does not contains a number");
    return access.format(shown);
  },
});

export const jsonScalarCommands = defineCommands("json", [
  calculating("json.numincrby", "Adds to the numbers at a path.", ADD),
  calculating("json.nummultby", "Multiplies the numbers at a path.", MULTIPLY),
  calculating("json.numpowby", "Raises the numbers at a path to a power.", RAISE),
  {
    name: "json.toggle",
    summary: "Flips the booleans at a path.",
    syntax: "key path",
    arity: 3,
    flags: ["write"],
    keys: oneKey("RW access update"),
    run(client, [key, pathText]) {
      const access = new JsonAccess(client);
      const path = access.path(pathText);
      const document = access.require(key);
      const matches = access.targets(document, path);
      const targets = matches.filter(({ value }) => typeof value === "boolean");
      access.checkRoom(document, targets, ONE_LETTER, []);
      const change = { key, path, event: "json.toggle", operands: [] };
      const results = access.edit(change, document, targets, (editor, target) => {
        editor.replace(target, !target.value);
        return path.isLegacy ? String(!target.value) : Number(!target.value);
      });
      return writeReply(path, matches, results, " or not a bool");
    },
  },
  {
    name: "json.strappend",
    summary: "Appends to the strings at a path.",
    syntax: "key [path] json-string",
    arity: -3,
    flags: ["write", "denyoom"],
    keys: oneKey("RW insert"),
    run(client, [key, ...rest]) {
      if (rest.length > 2) throw wrongArity("json.strappend");
      const access = new JsonAccess(client);
      const operands = rest.splice(-1);
      const suffix = access.parse(operands[0]);
      const path = access.path(rest[0]);
      const document = access.require(key);
      if (typeof suffix !== "string") {
        throw new ReplyError(`WRONGTYPE wrong type of path value - expected string but found ${jsonTypeOf(suffix)}`);
      }
      const matches = access.targets(document, path);
      const targets = matches.filter(({ value }) => typeof value === "string");
      access.checkRoom(document, targets, new Size().add(stringBytes(suffix), quotedLength(suffix), 1), []);
      // Each string is copied, and a rollback may keep the old one.
      access.reserve(targets.reduce((bytes, { value }) => bytes + (value as string).length, 0));
      const change = { key, path, event: "json.strappend", operands };
      const results = access.edit(change, document, targets, (editor, target) => {
        const text = [target.value, suffix].join("");
        editor.replace(target, text);
        return text.length;
      });
      return writeReply(path, matches, results, " or not a string");
    },
  },
]);
