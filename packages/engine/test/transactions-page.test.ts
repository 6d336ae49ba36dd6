import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { newSession } from "./support/harness.js";

const page = readFileSync(new URL("../../../docs/transactions.md", import.meta.url), "utf8");
const conversations = Array.from(page.matchAll(/^```\n(> .*?)^```/gms), ([, text]) => [text.split("\n")[0], text]);

/** Turns a reply as redis-cli prints it into the notation of the harness. */
function fromCli(lines) {
  if (lines[0].startsWith("1) ")) return `[${lines.map((line) => fromCli([line.slice(3)])).join(", ")}]`;
  return lines[0]
    .replace(/^[A-Z]+$/, "+$&")
    .replace("(integer) ", ":")
    .replace("(error) ", "-")
    .replace("(nil)", "nil");
}

/** A nested reply is compared by its strings, integers and nils, in order. */
const leavesOf = (text) => text.replaceAll("(integer) ", ":").match(/"[^"]*"|:\d+|nil/g);

test.each(conversations)("the example that starts with %s gives the replies that it shows", (_, text) => {
  const { send } = newSession();
  for (const exchange of text.split(/^> /m).slice(1)) {
    const [request, ...reply] = exchange.trimEnd().split("\n");
    const answer = send(request).replace("nil-array", "nil");
    if (reply[0].includes(" => ")) expect(leavesOf(answer), request).toEqual(leavesOf(reply.join("\n")));
    else expect(answer, request).toBe(fromCli(reply));
  }
});
