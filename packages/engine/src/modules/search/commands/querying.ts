import { clip } from "../../../base/protocol/errors.js";
import { OK, type Reply, setReply } from "../../../base/protocol/reply.js";
import { defineCommands } from "../../../commands/define.js";
import type { Client } from "../../../lane/dispatch/client.js";
import { aggregate, tableReply } from "../aggregation/aggregate.js";
import { AggregateOptions } from "../aggregation/steps.js";
import { Arguments } from "../arguments.js";
import { failure } from "../errors.js";
import type { SearchIndex } from "../index/search-index.js";
import { Readable } from "../matching/readable.js";
import { readingTestOf } from "../permissions.js";
import { budgetFor, Request } from "../results/request.js";
import { search } from "../results/search.js";
import { catalogOf, requireIndex, UNKNOWN_INDEX_CAPITALISED, whenBuilt } from "./access.js";

const QUERY_SYNTAX = "[PARAMS count <name value>...] [DIALECT dialect] [option...]";

const noSuchIndex = (name: string) => failure(`No such index ${clip(name)}`);

const querying = (commandName: string, answer: (request: Request) => Reply) => (client: Client, args: string[]) => {
  const index = catalogOf(client).find(args[0]);
  if (index === undefined) throw noSuchIndex(args[0]);
  return whenBuilt(client, index, () => answer(new Request(client, commandName, index, args)));
};

function answerAggregate(request: Request): Reply {
  const { client, index } = request;
  const options = new AggregateOptions(request);
  const table = aggregate(request, options);
  if (options.cursor === undefined) return tableReply(client.protocol, table.total, table.rows);
  return catalogOf(client).cursors.open(client, index.schema.name, table, options.cursor);
}

function tagsOf(client: Client, index: SearchIndex, name: string): Reply {
  const field = index.schema.fields.get(name);
  if (field === undefined) throw failure("No such field");
  if (field.type !== "TAG") throw failure("Not a tag field");
  const { tags, documents } = index.completeContents();
  const budget = budgetFor(client);
  const readable = new Readable(documents, budget, readingTestOf(client, "ft.tagvals", index.schema));
  const shown: string[] = [];
  for (const tag of tags.get(field)?.vocabulary.startingWith("") ?? []) {
    budget.allocate(64 + tag.text.length);
    if (readable.countOf(tag) > 0) shown.push(tag.text);
  }
  return setReply(shown);
}

function cursorArg(client: Client, text: string) {
  if (!/^\d+$/.test(text)) throw failure("Bad cursor ID");
  return catalogOf(client).cursors.find(client, Number(text));
}

export const queryingCommands = defineCommands("search", [
  {
    name: "ft.search",
    summary: "Finds the documents that match a query.",
    syntax: `index query [NOCONTENT] [WITHSCORES] [RETURN count field...] [SORTBY field [ASC | DESC]] [LIMIT offset count] ${QUERY_SYNTAX}`,
    arity: -3,
    flags: ["readonly"],
    run: querying("ft.search", search),
  },
  {
    name: "ft.aggregate",
    summary: "Groups, transforms and sorts the documents that match a query.",
    syntax: `index query [LOAD count field...] [APPLY expression AS name] [FILTER expression] [GROUPBY count field... [REDUCE function count argument...]...] [SORTBY count field...] [LIMIT offset count] [WITHCURSOR] ${QUERY_SYNTAX}`,
    arity: -3,
    flags: ["readonly"],
    run: querying("ft.aggregate", answerAggregate),
  },
  {
    name: "ft.cursor|read",
    summary: "Returns the next rows of an aggregation.",
    syntax: "index cursor [COUNT count]",
    arity: -4,
    flags: ["readonly"],
    run(client, words) {
      const args = new Arguments(words, 2);
      const count = args.accept("count") ? args.integer("COUNT") : 0;
      args.end();
      const cursor = cursorArg(client, words[1]);
      if (cursor === undefined) throw failure("Cursor not found");
      return catalogOf(client).cursors.read(client, cursor, count || undefined);
    },
  },
  {
    name: "ft.cursor|del",
    summary: "Closes the cursor of an aggregation.",
    syntax: "index cursor",
    arity: 4,
    flags: ["readonly"],
    run(client, [, id]) {
      const cursor = cursorArg(client, id);
      if (cursor === undefined) throw failure("Cursor does not exist");
      catalogOf(client).cursors.close(cursor);
      return OK;
    },
  },
  {
    name: "ft.tagvals",
    summary: "Lists the tags of a field.",
    syntax: "index field",
    arity: 3,
    flags: ["readonly"],
    categories: ["dangerous"],
    run(client, [name, field]) {
      const index = requireIndex(client, name, UNKNOWN_INDEX_CAPITALISED);
      return whenBuilt(client, index, () => tagsOf(client, index, field));
    },
  },
]);
