import { createHash, timingSafeEqual } from "node:crypto";
import { InvalidRule } from "./rules.js";

const hash = (password: string) => createHash("sha256").update(password, "latin1").digest("hex");

function checkedHash(text: string): string {
  if (/^[0-9a-f]{64}$/.test(text)) return text;
  throw new InvalidRule(
    "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters",
  );
}

/** Whether a rule adds or removes a password, given either in the clear or as a hash. */
export const isPasswordRule = (rule: string) => /^[><#!]/.test(rule);

/** Applies a password rule to a user's SHA-256 hashes. Throws InvalidRule. */
export function applyPasswordRule(hashes: Set<string>, rule: string): void {
  const [sign] = rule;
  const digest = sign === ">" || sign === "<" ? hash(rule.slice(1)) : checkedHash(rule.slice(1));
  if (sign === ">" || sign === "#") hashes.add(digest);
  else if (!hashes.delete(digest))
    throw new InvalidRule("The password you are trying to remove from the user does not exist");
}

/** Takes the same time however much of the password is right. */
export function matchesPassword(hashes: Iterable<string>, password: string): boolean {
  const given = Buffer.from(hash(password), "hex");
  return [...hashes].filter((known) => timingSafeEqual(given, Buffer.from(known, "hex"))).length > 0;
}

export const isSameSecret = (known: string, given: string) => matchesPassword([hash(known)], given);
