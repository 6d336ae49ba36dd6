import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { matchesGlob } from "@onelane/engine/border";

const isPattern = (path: string) => /[*?[]/.test(path);
const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();

function matchesIn(folder: string, pattern: string): string[] {
  if (!isPattern(pattern)) return [pattern].filter((name) => existsSync(join(folder, name)));
  // As in a shell, a wildcard passes over hidden files, such as an editor's.
  return readdirSync(folder)
    .filter((name) => matchesGlob(pattern, name) && name.startsWith(".") === pattern.startsWith("."))
    .sort();
}

/** The files that an absolute path with wildcards names, in order. A path without any names itself. */
export function expandWildcards(path: string): string[] {
  if (!isPattern(path)) return [path];
  return expandWildcards(dirname(path))
    .filter(isFolder)
    .flatMap((folder) => matchesIn(folder, basename(path)).map((name) => join(folder, name)));
}
