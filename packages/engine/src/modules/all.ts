import type { Module } from "../lane/dispatch/module.js";
import { FUNCTIONS_MODULE } from "./functions/module.js";
import { JSON_MODULE } from "./json/module.js";
import { SEARCH_MODULE } from "./search/module.js";

export const MODULES: readonly Module[] = [FUNCTIONS_MODULE, JSON_MODULE, SEARCH_MODULE];
