import { OK, type Reply } from "../../../base/protocol/reply.js";
import { isKeyword } from "../../../base/text/bytes.js";
import { defineCommands } from "../../../commands/define.js";
import type { Client } from "../../../lane/dispatch/client.js";
import { Arguments } from "../arguments.js";
import { failure } from "../errors.js";
import type { SearchIndex } from "../index/search-index.js";
import { checkMayDefine, deletingTestOf } from "../permissions.js";
import { parseSchema, withFields } from "../schema/parse.js";
import type { Schema } from "../schema/schema.js";
import { catalogOf, requireIndex, UNKNOWN_INDEX, UNKNOWN_INDEX_CAPITALISED, whenBuilt } from "./access.js";

const FIELD_SYNTAX = "<field [AS alias] <TEXT | TAG | NUMERIC | GEO | VECTOR> [option...]>...";

function define(client: Client, schema: Schema, skipsOldKeys: boolean): void {
  const index = catalogOf(client).define(schema);
  if (!client.isReplayingStore) index.begin(skipsOldKeys);
}

/** A replica may index other keys at this moment, such as expired ones, so the journal names each that is deleted. */
function dropWithKeys(client: Client, index: SearchIndex): Reply {
  const { lane, user } = client;
  const [db] = lane.keyspace.databases;
  const { documents } = index.completeContents();
  const keys = Array.from(documents.all.ids(), (id) => documents.keyOf(id));
  if (!keys.every(deletingTestOf(client, "ft.dropindex"))) {
    throw failure(`NOPERM User ${user.name} has no permissions to delete every key of the index`);
  }
  catalogOf(client).drop(index);
  lane.journalAs(db.index, "FT.DROPINDEX", [index.schema.name]);
  for (const key of keys) {
    db.delete(key);
    db.notify("generic", "del", key);
    lane.journalAs(db.index, "DEL", [key]);
  }
  return OK;
}

export const definingCommands = defineCommands("search", [
  {
    name: "ft.create",
    summary: "Creates an index on the hashes or JSON documents whose keys have certain prefixes.",
    syntax: `index [ON <HASH | JSON>] [PREFIX count prefix...] [FILTER expression] [LANGUAGE language] [STOPWORDS count word...] [option...] SCHEMA ${FIELD_SYNTAX}`,
    arity: -5,
    flags: ["write", "denyoom"],
    run(client, args) {
      if (client.db.index !== 0) throw failure("Cannot create index on db != 0");
      if (catalogOf(client).find(args[0]) !== undefined) throw failure("Index already exists");
      const schema = parseSchema(args);
      checkMayDefine(client, "ft.create", schema);
      define(client, schema, schema.flags.has("SKIPINITIALSCAN"));
      return OK;
    },
  },
  {
    name: "ft.alter",
    summary: "Adds fields to an index.",
    syntax: `index [SKIPINITIALSCAN] SCHEMA ADD ${FIELD_SYNTAX}`,
    arity: -5,
    flags: ["write", "denyoom"],
    run(client, words) {
      const { schema } = requireIndex(client, words[0], UNKNOWN_INDEX);
      const args = new Arguments(words, 1);
      args.accept("skipinitialscan");
      if (!args.accept("schema")) throw failure("ALTER must be followed by SCHEMA");
      if (!args.accept("add")) throw failure("Unknown action passed to ALTER SCHEMA");
      checkMayDefine(client, "ft.alter", schema);
      define(client, withFields(schema, args.rest()), false);
      return OK;
    },
  },
  {
    name: "ft.dropindex",
    summary: "Drops an index and, with DD, deletes its keys.",
    syntax: "index [DD]",
    arity: -2,
    flags: ["write"],
    categories: ["dangerous"],
    run(client, [name, ...options]) {
      const index = requireIndex(client, name, UNKNOWN_INDEX_CAPITALISED);
      // Some releases of redis-py send an empty word in place of DD.
      const [option = "", ...rest] = options;
      if (rest.length > 0 || !(option === "" || isKeyword(option, "dd"))) throw failure("Unknown argument");
      if (option !== "") return whenBuilt(client, index, () => dropWithKeys(client, index));
      catalogOf(client).drop(index);
      return OK;
    },
  },
  {
    name: "ft.aliasadd",
    summary: "Gives an index another name.",
    syntax: "alias index",
    arity: 3,
    flags: ["write", "denyoom"],
    run(client, [alias, name]) {
      catalogOf(client).setAlias(alias, name, false);
      return OK;
    },
  },
  {
    name: "ft.aliasupdate",
    summary: "Makes an alias stand for an index, whether or not it stood for another.",
    syntax: "alias index",
    arity: 3,
    flags: ["write", "denyoom"],
    run(client, [alias, name]) {
      catalogOf(client).setAlias(alias, name, true);
      return OK;
    },
  },
  {
    name: "ft.aliasdel",
    summary: "Removes an alias.",
    syntax: "alias",
    arity: 2,
    flags: ["write"],
    run(client, [alias]) {
      catalogOf(client).deleteAlias(alias);
      return OK;
    },
  },
]);
