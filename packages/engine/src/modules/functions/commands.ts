import { clip, err, SUBCOMMAND_MISUSED } from "../../base/protocol/errors.js";
import { OK, type Reply, recordReply, Status, setReply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { matchesGlob } from "../../base/text/glob.js";
import { Options } from "../../commands/arguments.js";
import { defineCommands } from "../../commands/define.js";
import { isFlushMode } from "../../commands/scripting/flush-mode.js";
import { keyCountArg, runningCommands } from "../../commands/scripting/running.js";
import type { Client } from "../../lane/dispatch/client.js";
import { FUNCTION_FLAGS } from "../../lane/scripting/flags.js";
import type { ScriptRun } from "../../lane/scripting/run.js";
import { busyError } from "../../lane/scripting/watchdog.js";
import { ADD_POLICIES, Libraries } from "./libraries.js";
import { LIBRARY_LOAD_MS_MAX, type Library, type LibraryFunction, libraryName } from "./library.js";
import { packLibraries, unpackLibraries } from "./payload.js";

const NO_FUNCTION = err("Function not found");
const BAD_KEY_COUNT = err("Bad number of keys provided");

const librariesOf = ({ lane }: Client) => lane.modules.stateOf(Libraries);

/** A replay has no time limit: a library that loaded once must load again, however slow the machine is now. */
const loadLimitMs = ({ role }: Client) => (role === "replay" ? Infinity : LIBRARY_LOAD_MS_MAX);

function describeFunction({ program: { name, declaration }, description }: LibraryFunction): Reply {
  const flags = FUNCTION_FLAGS.filter((flag) => declaration?.flags.has(flag)).map((flag) => new Status(flag));
  return recordReply({ name, description: description ?? null, flags: setReply(flags) });
}

function describeLibrary({ name, functions, source }: Library, withCode: boolean): Reply {
  return recordReply({
    library_name: name,
    engine: "LUA",
    functions: Array.from(functions.values(), describeFunction),
    ...(withCode && { library_code: source }),
  });
}

function describeRun({ program, invocation, startMs }: ScriptRun, nowMs: number): Reply {
  if (program.kind === "script") throw busyError(program.kind);
  return recordReply({
    name: program.name,
    command: [invocation.commandName, ...invocation.args],
    duration_ms: Math.floor(nowMs - startMs),
  });
}

function readListOptions(args: string[]): { pattern: string; withCode: boolean } {
  const options = new Options(args);
  let pattern: string | undefined;
  let withCode = false;
  while (options.remaining > 0) {
    if (!withCode && options.accept("withcode")) {
      withCode = true;
    } else if (pattern === undefined && options.accept("libraryname")) {
      if (options.remaining === 0) throw err("library name argument was not given");
      pattern = options.keyword();
    } else {
      throw err(`Unknown argument ${clip(options.next())}`);
    }
  }
  return { pattern: pattern ?? "*", withCode };
}

export const functionCommands = defineCommands("scripting", [
  ...runningCommands({
    name: "fcall",
    what: "a library's function",
    placeholder: "function",
    declarationOf: (client, name) => librariesOf(client).find(name)?.declaration,
    resolve(client, args) {
      const program = librariesOf(client).find(args[0]);
      if (program === undefined) throw NO_FUNCTION;
      return { program, keyCount: keyCountArg(args, BAD_KEY_COUNT) };
    },
  }),
  {
    name: "function|load",
    summary: "Adds a library of functions, and returns its name.",
    syntax: "[REPLACE] code",
    arity: -3,
    flags: ["write", "denyoom", "noscript"],
    run(client, args) {
      const libraries = librariesOf(client);
      const source = args[args.length - 1];
      const unknown = args.slice(0, -1).find((option) => keyword(option) !== "replace");
      if (unknown !== undefined) throw err(`Unknown option given: ${clip(unknown)}`);
      const name = libraryName(source);
      if (args.length === 1 && libraries.has(name)) throw err(`Library '${name}' already exists`);
      libraries.add([source], "replace", loadLimitMs(client));
      return name;
    },
  },
  {
    name: "function|delete",
    summary: "Removes a library and its functions.",
    syntax: "library",
    arity: 3,
    flags: ["write", "noscript"],
    run(client, [name]) {
      librariesOf(client).delete(name);
      return OK;
    },
  },
  {
    name: "function|flush",
    summary: "Removes every library.",
    syntax: "[ASYNC | SYNC]",
    arity: -2,
    flags: ["write", "noscript"],
    run(client, args) {
      if (args.length > 1) throw SUBCOMMAND_MISUSED;
      if (!isFlushMode(args)) throw err("FUNCTION FLUSH only supports SYNC|ASYNC option");
      librariesOf(client).replace([]);
      return OK;
    },
  },
  {
    name: "function|dump",
    summary: "Returns every library, in the form that FUNCTION RESTORE takes.",
    arity: 2,
    flags: ["noscript"],
    isReversible: true,
    run: (client) => packLibraries(librariesOf(client).save()),
  },
  {
    name: "function|restore",
    summary: "Adds the libraries of a FUNCTION DUMP: all of them, or none.",
    syntax: "payload [FLUSH | APPEND | REPLACE]",
    arity: -3,
    flags: ["write", "denyoom", "noscript"],
    run(client, [payload, word = "APPEND", extra]) {
      if (extra !== undefined) throw SUBCOMMAND_MISUSED;
      const policy = ADD_POLICIES.find((known) => known === keyword(word));
      if (policy === undefined)
        throw err("Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
      const sources = unpackLibraries(payload, (bytes) => client.lane.memory.reserveScratch(bytes));
      librariesOf(client).add(sources, policy, loadLimitMs(client));
      // A Redis 7.0 replica would refuse the version that a newer Redis puts on its payloads.
      client.journalAs("FUNCTION", ["RESTORE", packLibraries(sources), word]);
      return OK;
    },
  },
  {
    name: "function|list",
    summary: "Describes the libraries and their functions.",
    syntax: "[LIBRARYNAME pattern] [WITHCODE]",
    arity: -2,
    flags: ["noscript"],
    isReversible: true,
    run(client, args) {
      const { pattern, withCode } = readListOptions(args);
      const libraries = librariesOf(client)
        .all()
        .filter(({ name }) => matchesGlob(pattern, keyword(name)));
      return libraries.map((library) => describeLibrary(library, withCode));
    },
  },
  {
    name: "function|stats",
    summary: "Describes the function that is running, and counts libraries and functions.",
    arity: 2,
    flags: ["noscript", "allow_busy"],
    isReversible: true,
    run(client) {
      const { scriptRunner, lapMs } = client.lane;
      const { libraryCount, functionCount } = librariesOf(client);
      const counts = { libraries_count: libraryCount, functions_count: functionCount };
      return recordReply({
        running_script: scriptRunner.current === undefined ? null : describeRun(scriptRunner.current, lapMs),
        engines: recordReply({ LUA: recordReply(counts) }),
      });
    },
  },
  {
    name: "function|kill",
    summary: "Stops a function that is over its time limit, if it is atomic or has not written.",
    arity: 2,
    flags: ["noscript", "allow_busy"],
    run({ lane }) {
      lane.scriptRunner.kill("function");
      return OK;
    },
  },
]);
