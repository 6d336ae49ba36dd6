import type { Manifest } from "../lane/dispatch/module.js";
import { JSON_MANIFEST } from "./json/manifest.js";
import { SEARCH_MANIFEST } from "./search/manifest.js";

/**
 * The manifests of the modules that have settings or a listing. This list is apart from `all.ts` so that the server's
 * main thread, which needs nothing else of the modules, starts without loading their code.
 */
export const MANIFESTS: readonly Manifest[] = [JSON_MANIFEST, SEARCH_MANIFEST];
