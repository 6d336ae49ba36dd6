import type { Manifest } from "../../lane/dispatch/module.js";

export const JSON_MANIFEST: Manifest = {
  name: "json",
  listing: { name: "ReJSON", version: 80800, file: /\b(?:lib)?(?:re|redis)?json\.(?:so|dylib)$/ },
  aclCategory: "json",
};
