import { err } from "../../base/protocol/errors.js";
import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import type { Client } from "../../lane/dispatch/client.js";
import { type Declaration, readDeclaration } from "../../lane/scripting/flags.js";
import type { Program } from "../../lane/scripting/program.js";
import { SHA_LENGTH } from "../../lane/scripting/script-cache.js";
import type { Trace } from "../../lane/scripting/trace.js";
import { countedKeys } from "../../lane/table/key-specs.js";
import { integerArg } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { debugScript } from "./debugging.js";

const NO_SCRIPT = new ReplyError("NOSCRIPT No matching script. Please use EVAL.");

/** One way to name the program to run, as in EVAL, EVALSHA or FCALL. Each gives a plain and a read-only command. */
interface Form {
  readonly name: string;
  readonly what: string;
  readonly placeholder: string;
  /** Called before the command is admitted. It must not throw, since errors are for `resolve` to report. */
  declarationOf(client: Client, word: string): Declaration | undefined;
  resolve(client: Client, args: readonly string[]): { program: Program; keyCount: number };
}

export function keyCountArg(args: readonly string[], error?: ReplyError): number {
  const count = integerArg(args[1], error);
  if (count > args.length - 2) throw err("Number of keys can't be greater than number of args");
  if (count < 0) throw err("Number of keys can't be negative");
  return count;
}

const BY_SOURCE: Form = {
  name: "eval",
  what: "a Lua script",
  placeholder: "script",
  declarationOf(_client, source) {
    try {
      return readDeclaration(source);
    } catch (error) {
      if (error instanceof ReplyError) return undefined;
      throw error;
    }
  },
  resolve({ lane }, args) {
    const keyCount = keyCountArg(args);
    return { program: lane.scripts.fromSource(args[0]), keyCount };
  },
};

const BY_SHA: Form = {
  name: "evalsha",
  what: "a cached script by its SHA-1",
  placeholder: "sha1",
  declarationOf: ({ lane }, sha) => lane.scripts.find(sha)?.declaration,
  resolve({ lane }, args) {
    if (args[0].length !== SHA_LENGTH) throw NO_SCRIPT;
    const keyCount = keyCountArg(args);
    const program = lane.scripts.find(args[0]);
    if (program === undefined) throw NO_SCRIPT;
    return { program, keyCount };
  },
};

function runningCommand(form: Form, isReadOnly: boolean): CommandSpec {
  const commandName = isReadOnly ? `${form.name}_ro` : form.name;
  function runScript(client: Client, args: string[], trace: Trace | undefined): Reply {
    const { program, keyCount } = form.resolve(client, args);
    const { scriptRunner, commands } = client.lane;
    const reply = scriptRunner.run(client, program, { commandName, args, keyCount, isReadOnly, trace, commands });
    client.lane.skipLap();
    return reply;
  }
  // This is a separate function because a closure in `run` would make V8 allocate a scope on every call.
  const runDebugged = (client: Client, args: string[]) =>
    debugScript(client, commandName, (trace) => runScript(client, args, trace));
  return {
    name: commandName,
    summary: `Runs ${form.what}${isReadOnly ? ", and refuses its writes" : ""}.`,
    syntax: `${form.placeholder} numkeys [key...] [arg...]`,
    arity: -3,
    flags: ["noscript", "stale", "skip_monitor", "no_mandatory_keys", isReadOnly ? "readonly" : "may_replicate"],
    keys: [countedKeys(2, isReadOnly ? "RO access" : "RW access update")],
    isReversible: true,
    flagsFor: (client, args, declared) => form.declarationOf(client, args[0])?.applyTo(declared) ?? declared,
    run: (client, args) =>
      client.debugSession === undefined ? runScript(client, args, undefined) : runDebugged(client, args),
  };
}

export const runningCommands = (form: Form) => [runningCommand(form, false), runningCommand(form, true)];

export const scriptRunningCommands = defineCommands("scripting", [BY_SOURCE, BY_SHA].flatMap(runningCommands));
