// A regular expression, once it has been parsed. Only whether it matches is ever asked, so it has no captures, and
// its repeats are neither greedy nor lazy.
import type { CharSet } from "./char-set.js";

export type Anchor = "textStart" | "textEnd" | "lineStart" | "lineEnd";
export type Boundary = "edge" | "noEdge" | "start" | "end" | "start-half" | "end-half";

export type Tree =
  | { readonly kind: "character"; readonly set: CharSet }
  | { readonly kind: "anchor"; readonly anchor: Anchor }
  | { readonly kind: "boundary"; readonly boundary: Boundary; readonly isUnicode: boolean }
  | { readonly kind: "sequence" | "choice"; readonly items: readonly Tree[] }
  | { readonly kind: "repeat"; readonly item: Tree; readonly least: number; readonly most: number | undefined };

export function leavesOf(tree: Tree): Tree[] {
  if (tree.kind === "repeat") return leavesOf(tree.item);
  return "items" in tree ? tree.items.flatMap(leavesOf) : [tree];
}

/** How many parts a pattern has once its repeats are written out. */
export function expandedLength(tree: Tree): number {
  if (tree.kind === "repeat") return Math.max(tree.most ?? tree.least, 1) * expandedLength(tree.item);
  return "items" in tree ? Math.max(sum(tree.items.map(expandedLength)), 1) : 1;
}

/** How many ranges a pattern's classes have together. One `\w` has about 800. */
export const rangeCount = (tree: Tree) =>
  sum(leavesOf(tree).map((leaf) => (leaf.kind === "character" ? leaf.set.length : 0)));

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
