import { readFileSync } from "node:fs";
import { DEBUG_SUBCOMMANDS } from "../../packages/engine/src/commands/server/debug.js";
import { servedCommands } from "./served-commands.mjs";

const TITLES = {
  generic: "Keys",
  string: "Strings",
  bitmap: "Bitmaps",
  hyperloglog: "HyperLogLog",
  hash: "Hashes",
  list: "Lists",
  set: "Sets",
  "sorted-set": "Sorted sets",
  geo: "Geo",
  stream: "Streams",
  json: "JSON",
  search: "Search",
  pubsub: "Pub/sub",
  transactions: "Transactions",
  scripting: "Scripts and functions",
  connection: "Connections",
  server: "Server",
  cluster: "Cluster",
};

const ABSENT_FAMILIES = /^(ar|v|hotkeys\|)/;

/** Full names, as in "config|get". A container is listed through its subcommands. */
function redisCommands() {
  const lines = readFileSync(new URL("redis-commands.txt", import.meta.url), "utf8").match(/^[a-z].*/gm);
  return lines.flatMap((line) => {
    const [, container, names] = /^(?:(\S+): )?(.*)/.exec(line);
    return names.split(" ").map((name) => (container ? `${container}|${name}` : name));
  });
}

const spoken = (name) => name.replace("|", " ").toUpperCase();
const listed = (names) => names.map((name) => `\`${spoken(name)}\``).join(", ");
const cell = (text) => text.replaceAll("|", "\\|");

function showArgument({ name, type, token, flags = [], arguments: parts = [] }) {
  const [isOptional, isRepeated] = [flags.includes("optional"), flags.includes("multiple")];
  const repeatsToken = flags.includes("multiple_token");
  const isAlone = isOptional && !isRepeated && token === undefined;
  let text = parts.length === 0 ? name : parts.map(showArgument).join(type === "oneof" ? " | " : " ");
  if (type === "oneof" ? !isAlone : parts.length > 0 && isRepeated && !repeatsToken) text = `<${text}>`;
  if (token !== undefined) text = type === "pure-token" ? token : `${token} ${text}`;
  if (isRepeated) text = repeatsToken ? `<${text}>...` : `${text}...`;
  return isOptional ? `[${text}]` : text;
}

function groupSection(title, commands) {
  const rows = commands.map(([name, { summary, arguments: args = [] }]) => {
    const usage = [spoken(name), ...args.map(showArgument)].join(" ");
    return `| \`${cell(usage)}\` | ${cell(summary)} |`;
  });
  return [`## ${title}`, "", "| Command | What it does |", "| --- | --- |", ...rows].join("\n");
}

export async function commandsPage() {
  const served = Object.entries(await servedCommands());
  const commands = new Map(
    served.flatMap(([name, doc]) => (doc.subcommands ? Object.entries(doc.subcommands) : [[name, doc]])),
  );
  const inRedis = redisCommands();
  const absent = inRedis.filter((name) => !commands.has(name)).sort();
  const added = [...commands.keys()].filter((name) => !inRedis.includes(name) && !/^(json|ft)\./.test(name)).sort();
  const shown = [...commands].filter(([name]) => !name.endsWith("|help")).sort(([a], [b]) => (a < b ? -1 : 1));
  const sections = Object.entries(TITLES).flatMap(([group, title]) => {
    const members = shown.filter(([, doc]) => doc.group === group);
    return members.length === 0 ? [] : groupSection(title, members);
  });
  return `# Commands

Onelane has ${inRedis.length - absent.length} of the ${inRedis.length} commands and subcommands of Redis 8.8, not counting modules. A missing command gets an error.

- **Modules:** [JSON](json.md) and [search](search.md) are built in. Time series (\`TS.*\`) and the probabilistic types
  (\`BF.*\`, \`CF.*\`, \`CMS.*\`, \`TOPK.*\`, \`TDIGEST.*\`) are missing.
- **Missing families:** arrays (\`AR*\`), vector sets (\`V*\`) and \`HOTKEYS\`.
- **Other missing commands:** ${listed(absent.filter((name) => !ABSENT_FAMILIES.test(name)))}.
- **Added commands:** ${listed(added)}.
- **\`DEBUG\`** has only the subcommands ${listed(DEBUG_SUBCOMMANDS)}.

Below, \`[this]\` is optional, \`<this | that>\` is a choice, and \`this...\` may be repeated. A command with subcommands
also has \`HELP\`.

${sections.join("\n\n")}
`;
}
