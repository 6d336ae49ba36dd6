import { err } from "../../base/protocol/errors.js";
import { OK, ReplyError } from "../../base/protocol/reply.js";
import { defineCommands } from "../define.js";
import { isFlushMode } from "./flush-mode.js";

/** These are the words of Valkey 9.1, where SCRIPT SHOW comes from. */
const NO_SCRIPT = new ReplyError("NOSCRIPT No matching script.");

export const scriptCommands = defineCommands("scripting", [
  {
    name: "script|load",
    summary: "Compiles a script, keeps it until SCRIPT FLUSH, and returns its SHA-1.",
    syntax: "script",
    arity: 3,
    flags: ["noscript", "stale"],
    // A rollback leaves the script in the cache, since clients count on a script that they have sent once.
    isReversible: true,
    run: ({ lane }, [source]) => lane.scripts.load(source),
  },
  {
    name: "script|exists",
    summary: "Says which of the scripts are cached.",
    syntax: "sha1...",
    arity: -3,
    flags: ["noscript"],
    isReversible: true,
    run: ({ lane }, shas) => shas.map((sha) => Number(lane.scripts.has(sha))),
  },
  {
    name: "script|show",
    summary: "Returns the source of a cached script.",
    syntax: "sha1",
    arity: 3,
    flags: ["noscript", "stale"],
    isReversible: true,
    run: ({ lane }, [sha]) => lane.scripts.sourceOf(sha) ?? NO_SCRIPT,
  },
  {
    name: "script|flush",
    summary: "Empties the script cache.",
    syntax: "[ASYNC | SYNC]",
    arity: -2,
    flags: ["noscript"],
    run({ lane }, args) {
      if (!isFlushMode(args)) throw err("SCRIPT FLUSH only support SYNC|ASYNC option");
      lane.scripts.flush();
      return OK;
    },
  },
  {
    name: "script|kill",
    summary: "Stops a script that is over its time limit, if it is atomic or has not written.",
    arity: 2,
    flags: ["noscript", "allow_busy"],
    run({ lane }) {
      lane.scriptRunner.kill("script");
      return OK;
    },
  },
]);
