import { mapReply, type Reply, recordReply } from "../../base/protocol/reply.js";
import type { Command } from "../../lane/table/command.js";
import { parseSyntax, type Syntax } from "../../lane/table/syntax.js";
import { flagSet } from "./command-info.js";

/** An argument as COMMAND DOCS has it. Placeholders carry no type, so every value is a "string". */
interface Argument {
  readonly name: string;
  readonly type: "string" | "pure-token" | "oneof" | "block";
  /** A keyword that comes before the argument. */
  readonly token?: string;
  readonly flags: readonly string[];
  readonly parts: readonly Argument[];
}

const group = (type: "oneof" | "block", parts: readonly Argument[]): Argument => ({
  name: parts.map(({ name }) => name).join("-"),
  type,
  flags: [],
  parts,
});

/** `TOKEN value` is one argument, which is what lets redis-cli match options in any order. */
function sequenceOf(parts: readonly Argument[]): Argument {
  const [head, ...rest] = parts;
  if (head.type !== "pure-token" || head.flags.length > 0) return group("block", parts);
  const isPlain = rest.length === 1 && rest[0].token === undefined && !rest[0].flags.includes("optional");
  return { ...(isPlain ? rest[0] : group("block", rest)), token: head.token };
}

function repeated(item: Argument): Argument {
  if (item.flags.includes("multiple")) return { ...group("block", [item]), flags: ["multiple"] };
  const repeatsToken = item.token !== undefined && item.type !== "pure-token";
  return { ...item, flags: [...item.flags, "multiple", ...(repeatsToken ? ["multiple_token"] : [])] };
}

function argumentOf(syntax: Syntax): Argument {
  switch (syntax.kind) {
    case "token":
      return { name: syntax.text.toLowerCase(), type: "pure-token", token: syntax.text, flags: [], parts: [] };
    case "placeholder":
      return { name: syntax.name, type: "string", flags: [], parts: [] };
    case "choice":
      return group("oneof", syntax.options.map(argumentOf));
    case "sequence":
      return sequenceOf(syntax.items.map(argumentOf));
    case "repeat":
      return repeated(argumentOf(syntax.item));
    case "optional": {
      const item = argumentOf(syntax.item);
      return { ...item, flags: ["optional", ...item.flags] };
    }
  }
}

function argumentReply({ name, type, token, flags, parts }: Argument): Reply {
  return recordReply({
    name,
    type,
    ...(parts.length === 0 && { display_text: name }),
    ...(token !== undefined && { token }),
    ...(flags.length > 0 && { flags: flagSet(flags) }),
    ...(parts.length > 0 && { arguments: parts.map(argumentReply) }),
  });
}

function commandDoc({ spec, subcommands }: Command): Reply {
  const syntax = parseSyntax(spec.syntax);
  const items = syntax.kind === "sequence" ? syntax.items : [syntax];
  return recordReply({
    summary: spec.summary,
    group: spec.group,
    ...(items.length > 0 && { arguments: items.map((item) => argumentReply(argumentOf(item))) }),
    ...(subcommands !== undefined && { subcommands: commandDocs([...subcommands.values()]) }),
  });
}

/** The reply of COMMAND DOCS, from which redis-cli makes its hints and help. */
export function commandDocs(commands: readonly Command[]): Reply {
  return mapReply(commands.flatMap((command) => [command.name, commandDoc(command)]));
}
