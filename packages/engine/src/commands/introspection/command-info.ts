import { type Reply, recordReply, Status, setReply } from "../../base/protocol/reply.js";
import { CATEGORIES, type Command, FLAG } from "../../lane/table/command.js";
import { type KeySpec, keyRange } from "../../lane/table/key-specs.js";

/** Redis does not show this flag in COMMAND, so neither do we. */
const HIDDEN_FLAGS = FLAG.may_replicate;

export const flagSet = (names: readonly string[]) => setReply(names.map((name) => new Status(name)));

/** Shard channels are described as keys are, so that cluster clients route by them. */
function keySpecsOf({ spec }: Command): readonly KeySpec[] {
  if (spec.shardChannels === undefined) return spec.keys ?? [];
  return [keyRange(1, spec.shardChannels === "first" ? 1 : -1, "RO")];
}

/** A spec whose use varies but whose place does not is a range too. */
function rangeOf(spec: KeySpec): { first: number; last: number; step: number } | undefined {
  if (spec.kind === "range") return spec;
  if (spec.kind === "found" && spec.fixedAt !== undefined) return { first: spec.fixedAt, last: spec.fixedAt, step: 1 };
  return undefined;
}

/** Works out the first key, last key and step that clients used before Redis 7. Any other keys are "movable". */
function legacyRange(specs: readonly KeySpec[]) {
  let merged: ReturnType<typeof rangeOf>;
  let isMovable = false;
  for (const range of specs.map(rangeOf)) {
    if (range === undefined) isMovable = true;
    else if (merged === undefined) merged = range;
    else if (range.step === 1 && merged.step === 1 && range.first === merged.last + 1)
      merged = { ...merged, last: range.last };
    else isMovable = true;
  }
  return { ...(merged ?? { first: 0, last: 0, step: 0 }), isMovable };
}

const search = (type: string, spec: Record<string, Reply> = {}) => recordReply({ type, spec: recordReply(spec) });

/** Describes how to find a spec's keys. The type "unknown" tells clients to ask COMMAND GETKEYS instead. */
function searchesOf(spec: KeySpec): [begin: Reply, find: Reply] {
  if (spec.kind === "counted") {
    return [
      search("index", { index: spec.countAt }),
      search("keynum", { keynumidx: 0, firstkey: 1, keystep: spec.step }),
    ];
  }
  const range = rangeOf(spec);
  if (range === undefined) return [search("unknown"), search("unknown")];
  const { first, last, step } = range;
  const lastkey = last < 0 ? last : last - first;
  return [search("index", { index: first }), search("range", { lastkey, keystep: step, limit: 0 })];
}

function keySpecReply(command: Command, spec: KeySpec): Reply {
  const [begin, find] = searchesOf(spec);
  const flags = command.spec.shardChannels === undefined ? spec.use.split(" ") : ["not_key"];
  if (spec.kind === "found" && spec.fixedAt !== undefined) flags.push("variable_flags");
  return recordReply({ flags: flagSet(flags), begin_search: begin, find_keys: find });
}

/** One entry of COMMAND and COMMAND INFO. */
export function commandInfo(command: Command): Reply {
  const { categories, subcommands } = command;
  const specs = keySpecsOf(command);
  const { first, last, step, isMovable } = legacyRange(specs);
  const flags = Object.entries(FLAG).flatMap(([name, bit]) => (command.has(bit & ~HIDDEN_FLAGS) ? name : []));
  const tips = setReply([]);
  return [
    command.name,
    command.spec.arity,
    flagSet(isMovable ? [...flags, "movablekeys"] : flags),
    first,
    last,
    step,
    flagSet([...new Set([...CATEGORIES, ...categories])].flatMap((name) => (categories.has(name) ? `@${name}` : []))),
    tips,
    setReply(specs.map((spec) => keySpecReply(command, spec))),
    subcommands === undefined ? setReply([]) : [...subcommands.values()].map(commandInfo),
  ];
}
