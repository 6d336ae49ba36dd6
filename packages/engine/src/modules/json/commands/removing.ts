import { wrongArity } from "../../../base/protocol/errors.js";
import { type CommandSpec, defineCommands } from "../../../commands/define.js";
import { oneKey } from "../../../lane/table/key-specs.js";
import { JsonEditor } from "../documents/editor.js";
import { type Match, outermost } from "../path/select.js";
import { toDouble } from "../values/numbers.js";
import { childCount, isNumber, isParent, type Json, JsonObject, type Parent } from "../values/value.js";
import { JsonAccess } from "./access.js";
import { journalPlaces } from "./journalling.js";

function remove(editor: JsonEditor, targets: readonly Match[]): void {
  const elements = new Map<Json[], number[]>();
  for (const { parent, place } of targets) {
    if (parent instanceof JsonObject) editor.removeMember(parent, place);
    else if (elements.get(parent)?.push(place) === undefined) elements.set(parent, [place]);
  }
  for (const [array, places] of elements)
    editor.removeElements(
      array,
      places.sort((a, b) => a - b),
    );
}

const deleting = (name: string, summary: string): CommandSpec => ({
  name,
  summary,
  syntax: "key [path]",
  arity: -2,
  flags: ["write"],
  keys: oneKey("RW delete"),
  run(client, [key, pathText]) {
    const { db } = client;
    const access = new JsonAccess(client);
    const path = access.path(pathText);
    const document = access.find(key);
    const targets = document === undefined ? [] : outermost(access.targets(document, path));
    if (document === undefined || targets.length === 0) return 0;
    journalPlaces(client, { key, path, event: "json.del", operands: [] }, targets);
    // As in RedisJSON, removing the last child of the root deletes the key.
    const takesAll =
      path.steps.length === 0 ||
      targets.filter(({ depth }) => depth === 1).length === childCount(document.root as Parent);
    if (takesAll) {
      db.delete(key);
      db.notify(document.type, "json.del", key);
    } else {
      const editor = new JsonEditor(db, key, document);
      remove(editor, targets);
      editor.finish("json.del");
    }
    return targets.length;
  },
});

const isClearable = ({ value }: Match) =>
  isParent(value) ? childCount(value) > 0 : isNumber(value) && toDouble(value) !== 0;
const cleared = (value: Json): Json => (Array.isArray(value) ? [] : isParent(value) ? new JsonObject() : 0);

export const jsonRemoveCommands = defineCommands("json", [
  deleting(
    "json.del",
    "Removes the values at a path. A document whose root is removed, or is left empty, loses its key.",
  ),
  deleting("json.forget", "Is JSON.DEL by another name."),
  {
    name: "json.clear",
    summary: "Empties the arrays and objects at a path, and sets the numbers to 0.",
    syntax: "key [path]",
    arity: -2,
    flags: ["write"],
    keys: oneKey("RW update"),
    run(client, [key, pathText, extra]) {
      if (extra !== undefined) throw wrongArity("json.clear");
      const access = new JsonAccess(client);
      const path = access.path(pathText);
      const document = access.require(key);
      const targets = outermost(access.targets(document, path).filter(isClearable));
      return access.edit({ key, path, event: "json.clear", operands: [] }, document, targets, (editor, target) =>
        editor.replace(target, cleared(target.value)),
      ).size;
    },
  },
]);
