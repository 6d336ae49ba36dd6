import type { Module } from "../../lane/dispatch/module.js";
import { jsonArrayCommands } from "./commands/arrays.js";
import { jsonGetCommands } from "./commands/getting.js";
import { jsonInspectCommands } from "./commands/inspecting.js";
import { jsonRemoveCommands } from "./commands/removing.js";
import { jsonScalarCommands } from "./commands/scalars.js";
import { jsonSetCommands } from "./commands/setting.js";
import { JSON_MANIFEST } from "./manifest.js";
import { JSON_TYPE } from "./rdb/type.js";

/** JSON documents, as RedisJSON has them. */
export const JSON_MODULE: Module = {
  ...JSON_MANIFEST,
  types: [JSON_TYPE],
  commands: [
    jsonArrayCommands,
    jsonGetCommands,
    jsonInspectCommands,
    jsonRemoveCommands,
    jsonScalarCommands,
    jsonSetCommands,
  ].flat(),
};
