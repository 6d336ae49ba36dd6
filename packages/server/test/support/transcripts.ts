import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { connect, encode } from "./wire.js";

// The format is described in ../transcripts/README.md.
const FOLDER = new URL("../transcripts/", import.meta.url);
const STEP = /^([a-z]?)(>>|>|!|<|\?)(?: (.*))?$/;
const WORD = /"((?:\\.|[^"\\])*)"|`([^`]*)`|(\S+)/g;
const CONTROLS = { n: "\n", r: "\r", t: "\t" };

const unquote = (text) =>
  text.replace(/\\x(..)|\\(.)/g, (_, hex, char) =>
    hex ? Buffer.from(hex, "hex").toString("latin1") : (CONTROLS[char] ?? char),
  );
const wordsOf = (text) =>
  Array.from(text.matchAll(WORD), ([, quoted, literal, bare]) => literal ?? bare ?? unquote(quoted));

async function play(port, lines) {
  const clients = { admin: await connect(port) };
  for (const line of ["FLUSHALL", "SCRIPT FLUSH", "FUNCTION FLUSH"]) expect(await clients.admin.send(line)).toBe("+OK");
  for (const [i, line] of lines.entries()) {
    if (line.startsWith("sleep ")) await sleep(Number(line.slice(6)));
    const [, name, action, rest = ""] = STEP.exec(line) ?? [];
    if (action === undefined) continue;
    clients[name] ??= await connect(port);
    if (action === "!") clients[name].write(wordsOf(rest).join(""));
    if (action.startsWith(">")) clients[name].write(encode(...wordsOf(rest)));
    if (action === "!" || action === ">>") continue;

    const [, manner, expected] = /^ {2}(like |sorted )?(.*)$/.exec(lines[i + 1]);
    const reply = await clients[name].read({
      silenceMs: expected === "silence" ? 150 : 0,
      sorted: manner === "sorted ",
    });
    if (manner === "like ") expect(reply, line).toMatch(new RegExp(expected));
    else expect(reply, line).toBe(expected);
  }
}

/** Declares a test for each case. The port is asked for late, so that a hook may start the server. */
export function describeTranscripts(getPort) {
  describe.each(readdirSync(FOLDER).filter((name) => name.endsWith(".cases")))("%s", (name) => {
    for (const text of readFileSync(new URL(name, FOLDER), "latin1").split(/^== /m).slice(1)) {
      const [title, ...lines] = text.split("\n");
      // A case that sleeps races a short real-time expiry, which a stalled machine can lose. No other is tried twice.
      test(title, { retry: lines.some((line) => line.startsWith("sleep ")) ? 2 : 0 }, () => play(getPort(), lines));
    }
  });
}
