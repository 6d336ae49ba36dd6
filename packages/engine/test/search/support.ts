import { expect } from "vitest";
import { newSession } from "../support/harness.js";

export const times = (length, make) => Array.from({ length }, (_, at) => make(at));

/** A vector of FLOAT32, as a hash's field or a parameter holds it. */
export const blobOf = (...numbers) => Buffer.from(Float32Array.from(numbers).buffer).toString("latin1");

/** A session in which each of the lines has run without an error. */
export function sessionAfter(lines, options) {
  const session = newSession(options);
  for (const line of lines) expect(session.send(line), line).not.toMatch(/^-/);
  return session;
}

/** The keys that a query finds, in alphabetical order, or else the error. */
export function found(send, query, ...options) {
  const reply = send("FT.SEARCH", "idx", query, "NOCONTENT", "LIMIT", 0, 10_000, ...options);
  return reply.startsWith("-") ? reply : Array.from(reply.matchAll(/"(.*?)"/g), ([, key]) => key).sort();
}

/** The number of documents that a query finds, or else the error. */
export function counted(send, query) {
  const reply = send("FT.SEARCH", "idx", query, "LIMIT", 0, 0);
  return reply.startsWith("-") ? reply : Number(reply.slice(2, -1));
}

export const infoField = (send, name) => Number(new RegExp(`${name}:(\\d+)`).exec(send("INFO everything"))[1]);

/** The id at the end of a reply to WITHCURSOR. */
export const cursorOf = (reply) => /:(\d+)]$/.exec(reply)[1];
