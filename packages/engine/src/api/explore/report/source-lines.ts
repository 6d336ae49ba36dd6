import { relative } from "node:path";
import { fileURLToPath } from "node:url";

/** As in "src/shop.js:12". Node and the test runners apply source maps when they format a stack, so we let them. */
export function showSite(site: NodeJS.CallSite): string {
  const formatted = String(Error.prepareStackTrace?.(new Error(), [site]) ?? site);
  const [, file = "", line = ""] =
    /(?:\(|at (?:async )?|^)((?:file:|\/|[A-Z]:)[^\n]*):(\d+):\d+\)?$/.exec(formatted) ?? [];
  return file && `${relative(process.cwd(), file.startsWith("file:") ? fileURLToPath(file) : file)}:${line}`;
}
