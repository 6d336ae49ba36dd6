import type { Int64 } from "../base/text/integers.js";

export type ExpiryCondition = (atMs: Int64, currentMs: Int64 | undefined) => boolean;

/** A key or field with no expiry time counts as living for ever. */
export const EXPIRY_CONDITIONS = new Map<string, ExpiryCondition>([
  ["nx", (_, currentMs) => currentMs === undefined],
  ["xx", (_, currentMs) => currentMs !== undefined],
  ["gt", (atMs, currentMs) => currentMs !== undefined && atMs > currentMs],
  ["lt", (atMs, currentMs) => currentMs === undefined || atMs < currentMs],
]);
