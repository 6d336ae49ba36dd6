import { err, SYNTAX, wrongArity } from "../../../base/protocol/errors.js";
import { OK, ReplyError } from "../../../base/protocol/reply.js";
import { Options } from "../../../commands/arguments.js";
import { defineCommands } from "../../../commands/define.js";
import { keyRange, oneKey } from "../../../lane/table/key-specs.js";
import type { JsonDocument } from "../documents/document.js";
import { type Match, outermost } from "../path/select.js";
import { isStaticStep } from "../path/syntax.js";
import { FLOAT_FORMATS, type FloatFormat } from "../values/narrow-floats.js";
import { Size, sizeOf } from "../values/size.js";
import { CHILDREN_MAX, cloneJson, type Json, JsonObject } from "../values/value.js";
import { JsonAccess, TOO_WIDE } from "./access.js";
import type { Change } from "./journalling.js";

const NOT_AT_ROOT = err("new objects must be created at the root");
const NOT_STATIC = new ReplyError("Err wrong static path");
const NO_SUCH_INDEX = err("array index out of range");

/** Each member of a patch is a separate change, and recording how to undo it takes more than the member does. */
const UNDO_BYTES_PER_PATCH_BYTE = 8;

interface Write extends Change {
  readonly value: Json;
  readonly condition?: "nx" | "xx";
}

function parseSetOptions(options: Options) {
  let condition: Write["condition"];
  let floats: FloatFormat | undefined;
  while (options.remaining > 0) {
    const word = options.keyword();
    if ((word === "nx" || word === "xx") && condition === undefined) {
      condition = word;
    } else if (word === "fpha") {
      if (options.remaining === 0) throw wrongArity("json.set");
      const name = options.keyword();
      if (!Object.hasOwn(FLOAT_FORMATS, name)) throw err("invalid FPHA type");
      floats = FLOAT_FORMATS[name as keyof typeof FLOAT_FORMATS];
    } else if (word !== "format") {
      throw SYNTAX;
    } else if (!options.accept("json") && !options.accept("string")) {
      throw err("wrong format");
    }
  }
  return { condition, floats };
}

/** Adds the member named by the last step of a path that matched nothing. False if no object can take it. */
function addMember(access: JsonAccess, document: JsonDocument, request: Write): boolean {
  const { path, value } = request;
  if (!path.steps.every(isStaticStep)) throw NOT_STATIC;
  const [last] = path.steps[path.steps.length - 1].selectors;
  const parents = access.select(document, { steps: path.steps.slice(0, -1) });
  if (parents.length === 0) return false;
  if (last.kind !== "name") throw NO_SUCH_INDEX;
  const object = parents[0].value;
  if (!(object instanceof JsonObject)) return false;
  access.checkRoom(document, parents, new Size().addMember(last.name, value), [value], 1);
  const change = { ...request, addsMember: true };
  access.edit(change, document, parents, (editor) => editor.addMember(object, last.name, value));
  return true;
}

/** Creates a missing document or member, and passes existing values to `change`. False if nothing was written. */
function write(
  access: JsonAccess,
  request: Write,
  change: (document: JsonDocument, targets: Match[]) => void,
): boolean {
  const { key, path, value, condition } = request;
  const document = access.find(key);
  const targets = document === undefined ? [] : access.targets(document, path);
  if (condition === (targets.length > 0 ? "nx" : "xx")) return false;
  if (document !== undefined && targets.length === 0) return addMember(access, document, request);
  if (document !== undefined) change(document, targets);
  else if (path.steps.length > 0) throw NOT_AT_ROOT;
  else access.store(request, value);
  return true;
}

function set(access: JsonAccess, request: Write): boolean {
  const { path, value } = request;
  return write(access, request, (document, matches) => {
    if (path.steps.length === 0) return access.store(request, value);
    const targets = outermost(matches);
    access.checkRoom(document, targets, sizeOf(value), [value]);
    access.edit(request, document, targets, (editor, target) =>
      editor.replace(target, target === targets[0] ? value : cloneJson(value)),
    );
  });
}

function wouldOverfill(target: Json | undefined, patch: Json): boolean {
  if (!(target instanceof JsonObject && patch instanceof JsonObject)) return false;
  let isFull = target.size + patch.size > CHILDREN_MAX;
  patch.visitMembers((value, name) => {
    isFull ||= wouldOverfill(target.get(name), value);
  });
  return isFull;
}

export const jsonSetCommands = defineCommands("json", [
  {
    name: "json.set",
    summary: "Replaces the values at a path, or adds a member, or a document.",
    syntax: "key path json [NX | XX] [FPHA <BF16 | FP16 | FP32 | FP64>]",
    arity: -4,
    flags: ["write", "denyoom"],
    keys: oneKey("RW access update"),
    run(client, args) {
      const access = new JsonAccess(client);
      const { condition, floats } = parseSetOptions(new Options(args, 3));
      const value = access.parse(args[2], floats);
      // The journal gets the numbers as they were rounded, so that they do not depend on who replays it.
      const isRewritten = floats !== undefined;
      const operands = [isRewritten ? access.format(value) : args[2]];
      const path = access.path(args[1]);
      return set(access, { key: args[0], path, value, event: "json.set", operands, isRewritten, condition })
        ? OK
        : null;
    },
  },
  {
    name: "json.mset",
    summary: "Does several JSON.SETs. If one fails, none has any effect.",
    syntax: "<key path json>...",
    arity: -4,
    flags: ["write", "denyoom"],
    keys: [keyRange(1, -1, "RW access update", 3)],
    run(client, args) {
      if (args.length % 3 !== 0) throw wrongArity("json.mset");
      const access = new JsonAccess(client);
      const { undo } = client.db.shared;
      const paths = args.filter((_, at) => at % 3 === 1).map((text) => access.path(text));
      // If one write is journalled in place of the request, all the others must be too, or they would be lost.
      const isRewritten = paths.some((path) => path.dependsOnDialect);
      // A later path may depend on an earlier value, so they cannot all be checked first.
      const savepoint = undo.open();
      let isWhole = true;
      try {
        for (let at = 0; at < args.length; at += 3) {
          const request = {
            key: args[at],
            path: paths[at / 3],
            value: access.parse(args[at + 2]),
            event: "json.mset",
            operands: [args[at + 2]],
            isRewritten,
          };
          isWhole = set(access, request) && isWhole;
        }
      } catch (error) {
        undo.rollBack(savepoint);
        client.lane.skipJournal();
        throw error;
      }
      undo.release();
      return isWhole ? OK : null;
    },
  },
  {
    name: "json.merge",
    summary: "Merges a patch into the values at a path, as RFC 7396 does: a null removes its member.",
    syntax: "key path json",
    arity: -4,
    flags: ["write", "denyoom"],
    keys: oneKey("RW access update"),
    run(client, [key, pathText, json, extra]) {
      if (extra !== undefined) throw SYNTAX;
      const access = new JsonAccess(client);
      const path = access.path(pathText);
      const value = access.parse(json);
      const request = { key, path, value, event: "json.merge", operands: [json] };
      const isWritten = write(access, request, (document, targets) => {
        const size = sizeOf(value);
        access.checkRoom(document, targets, size, [value]);
        if (client.db.shared.undo.isActive) access.reserve(targets.length * size.bytes * UNDO_BYTES_PER_PATCH_BYTE);
        if (targets.some((target) => wouldOverfill(target.value, value))) throw TOO_WIDE;
        access.edit(request, document, targets, (editor, target) => editor.merge(target, value));
      });
      return isWritten ? OK : null;
    },
  },
]);
