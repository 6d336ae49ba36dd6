import { wrongArity } from "../../../base/protocol/errors.js";
import { ReplyError } from "../../../base/protocol/reply.js";
import { keyword } from "../../../base/text/bytes.js";
import { Options } from "../../../commands/arguments.js";
import { defineCommands } from "../../../commands/define.js";
import { keyRange, oneKey } from "../../../lane/table/key-specs.js";
import { JsonDocument } from "../documents/document.js";
import type { Path } from "../path/syntax.js";
import { COMPACT } from "../values/format.js";
import { type Json, JsonObject } from "../values/value.js";
import { JsonAccess, noPath } from "./access.js";
import { type Format, formatArg, formatted, marked, NOT_ON_RESP2 } from "./replies.js";

function parseGet(access: JsonAccess, options: Options, isResp3: boolean) {
  const layout = { ...COMPACT };
  const paths: string[] = [];
  let format: Format = "text";
  while (options.remaining > 0) {
    const text = options.next();
    const word = keyword(text);
    const isLayout = word === "indent" || word === "newline" || word === "space";
    if ((isLayout || word === "format") && options.remaining === 0) throw wrongArity("json.get");
    if (isLayout) {
      layout[word] = options.next();
    } else if (word === "format") {
      // Under RESP2, RedisJSON ignores a FORMAT that comes after a path.
      if (!isResp3 && paths.length === 0) throw NOT_ON_RESP2;
      format = formatArg(options.next(), "string");
    } else if (word !== "noescape") {
      paths.push(text);
    }
  }
  return {
    layout,
    paths: paths.length === 0 ? [access.path()] : paths.map((text) => access.path(text)),
    format: isResp3 ? format : "text",
  };
}

const valuesAt = (access: JsonAccess, document: JsonDocument, path: Path) =>
  access.select(document, path).map(({ value }) => value);

function firstAt(access: JsonAccess, document: JsonDocument, path: Path): Json {
  const [first] = valuesAt(access, document, path);
  if (first === undefined) throw noPath(path);
  return first;
}

/** Several paths give an object keyed by path. Unless all are legacy paths, each one gives a list of values. */
function gather(access: JsonAccess, document: JsonDocument, paths: readonly Path[]): Json {
  const read = paths.every(({ isLegacy }) => isLegacy) ? firstAt : valuesAt;
  if (paths.length === 1) return read(access, document, paths[0]);
  const byPath = new JsonObject();
  for (const path of paths) byPath.set(path.text, read(access, document, path));
  return byPath;
}

/** JSON.MGET has a null for what would be an error in JSON.GET. */
function pathOrNothing(access: JsonAccess, text: string): Path | undefined {
  try {
    return access.path(text);
  } catch (error) {
    if (error instanceof ReplyError) return undefined;
    throw error;
  }
}

export const jsonGetCommands = defineCommands("json", [
  {
    name: "json.get",
    summary: "Gives the values at paths, as JSON text.",
    syntax: "key [INDENT indent] [NEWLINE newline] [SPACE space] [FORMAT <STRING | EXPAND1 | EXPAND>] [path...]",
    arity: -2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run(client, args) {
      const access = new JsonAccess(client);
      const { layout, paths, format } = parseGet(access, new Options(args, 1), client.protocol === 3);
      const document = access.find(args[0]);
      if (document === undefined) return null;
      if (format === "text") return access.format(gather(access, document, paths), layout);
      return paths.map((path) => valuesAt(access, document, path).map((value) => formatted(access, value, format)));
    },
  },
  {
    name: "json.mget",
    summary: "Gives the values at one path of several documents.",
    syntax: "key... path",
    arity: -3,
    flags: ["readonly"],
    keys: [keyRange(1, -2, "RO access")],
    run(client, args) {
      const access = new JsonAccess(client);
      const path = pathOrNothing(access, args[args.length - 1]);
      return args.slice(0, -1).map((key) => {
        const document = client.db.get(key);
        if (path === undefined || !(document instanceof JsonDocument)) return null;
        const values = valuesAt(access, document, path);
        const value = path.isLegacy ? values.at(0) : values;
        return value === undefined ? null : access.format(value);
      });
    },
  },
  {
    name: "json.resp",
    summary: "Gives the values at a path as nested lists.",
    syntax: "key [path]",
    arity: -2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run(client, [key, pathText]) {
      const access = new JsonAccess(client);
      const path = access.path(pathText);
      const document = access.find(key);
      if (document === undefined) return null;
      if (path.isLegacy) return marked(access, firstAt(access, document, path));
      return valuesAt(access, document, path).map((value) => marked(access, value));
    },
  },
]);
