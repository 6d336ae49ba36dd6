import { jsonArrayCommands } from "../../commands/json/arrays.js";
import { jsonGetCommands } from "../../commands/json/getting.js";
import { jsonInspectCommands } from "../../commands/json/inspecting.js";
import { jsonRemoveCommands } from "../../commands/json/removing.js";
import { jsonScalarCommands } from "../../commands/json/scalars.js";
import { jsonSetCommands } from "../../commands/json/setting.js";
import { JSON_TYPE } from "../../data/catalog/json.js";
import type { Module } from "../../lane/dispatch/module.js";
import { JSON_MANIFEST } from "./manifest.js";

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
