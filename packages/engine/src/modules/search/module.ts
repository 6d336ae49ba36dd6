import type { Module } from "../../lane/dispatch/module.js";
import { Catalog } from "./catalog/catalog.js";
import { definingCommands } from "./commands/defining.js";
import { inspectingCommands } from "./commands/inspecting.js";
import { queryingCommands } from "./commands/querying.js";
import { SEARCH_MANIFEST } from "./manifest.js";

/** Indexes and queries, as RediSearch has them. */
export const SEARCH_MODULE: Module = {
  ...SEARCH_MANIFEST,
  commands: [...definingCommands, ...queryingCommands, ...inspectingCommands],
  state: Catalog,
  info: {
    search({ modules }) {
      const catalog = modules.stateOf(Catalog);
      return { search_number_of_indexes: catalog.all().length, search_used_memory_indexes: catalog.bytes };
    },
  },
};
