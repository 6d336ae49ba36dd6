import { err } from "../../base/protocol/errors.js";
import { xxh3Hex64 } from "../../base/text/xxh3.js";
import { equalsText, type MutableString, viewBytes } from "../../data/types/string.js";
import { checkCanHash } from "../hashing.js";

/** Whether a string is, or is not, equal to a value or to one with a given digest. */
export type Comparison = "ifeq" | "ifne" | "ifdeq" | "ifdne";

export const COMPARISON_SYNTAX = "IFEQ comparison-value | IFNE comparison-value | IFDEQ digest | IFDNE digest";

const DIGEST_LENGTH = 16;
const BAD_DIGEST = err(`must be exactly ${DIGEST_LENGTH} hexadecimal characters`);

export const isComparison = (word: string): word is Comparison =>
  word === "ifeq" || word === "ifne" || word === "ifdeq" || word === "ifdne";

export function digestOf(value: string | MutableString): string {
  checkCanHash();
  return xxh3Hex64(typeof value === "string" ? value : viewBytes(value));
}

/** Redis 8.8 checks only a digest's length, so one that is not hexadecimal just fails to match. */
function hasDigest(value: string | MutableString, digest: string): boolean {
  if (digest.length !== DIGEST_LENGTH) throw BAD_DIGEST;
  return digestOf(value) === digest.toLowerCase();
}

/** A missing key is not equal to any value or digest. */
export function passes(value: string | MutableString | undefined, comparison: Comparison, operand: string): boolean {
  const isByValue = comparison === "ifeq" || comparison === "ifne";
  const isEqual = value !== undefined && (isByValue ? equalsText(value, operand) : hasDigest(value, operand));
  return isEqual === (comparison === "ifeq" || comparison === "ifdeq");
}
