import type { Module } from "../../lane/dispatch/module.js";
import * as commands from "./commands/all.js";
import { JSON_MANIFEST } from "./manifest.js";
import { JSON_TYPE } from "./rdb/type.js";

/** JSON documents, as RedisJSON has them. */
export const JSON_MODULE: Module = {
  ...JSON_MANIFEST,
  types: [JSON_TYPE],
  commands: Object.values(commands).flat(),
};
