import { SETTING_TOPICS, SETTINGS } from "../../packages/engine/src/base/settings/table.js";

const code = (text) => `\`${text === "" ? '""' : text.replaceAll("|", "\\|")}\``;
const table = (heads, rows) =>
  [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const having = (trait) => Object.entries(SETTINGS).filter(([, setting]) => setting[trait]);

function settingRow([name, { kind, defaultText, summary, alias, isImmutable }]) {
  const meaning = alias === undefined ? summary : `${summary} Also called ${code(alias)}.`;
  return [code(name) + (isImmutable ? " †" : ""), code(kind.hint), code(defaultText), meaning];
}

const topicSection = ([title, settings]) =>
  `### ${title}\n\n${table(["Setting", "Value", "Default", "Meaning"], Object.entries(settings).map(settingRow))}`;

const inertNames = () =>
  having("isInert")
    .map(([name]) => code(name))
    .sort()
    .join(", ");
const unhonouredRows = () =>
  having("honouredValues")
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, { honouredValues, summary }]) => [code(name), honouredValues.map(code).join(", "), summary]);

export const configurationPage = () => `# Configuration

Onelane takes redis-server's arguments: a file, and then flags that override it.

\`\`\`sh
onelane --port 6380 --maxmemory 2gb
onelane /etc/redis/redis.conf --daemonize no
\`\`\`

\`CONFIG SET\` changes settings while the server runs, and \`CONFIG REWRITE\` stores them in the file. It changes only
the lines that differ, keeps comments, and leaves included files alone.

## The file

The format is that of redis.conf, and \`-\` in place of its name reads standard input. Every setting of Redis 8.8 and
Valkey 9.1 is known. A misspelt name, a bad value or \`loadmodule\` of anything but JSON stops start-up, with the file and line.

${table(
  ["Line", "Meaning"],
  [
    ["`# text`", "A comment. It needs a line of its own."],
    ["`maxmemory 2gb`", "`k`, `m` and `g` are powers of 1,000, and `kb`, `mb` and `gb` of 1,024."],
    ['`requirepass "a b\\x21"`', "A value with spaces takes quotes. Double quotes allow escapes."],
    ["`save 900 1`", 'Several `save` lines add up, and `save ""` clears them. For other settings the last line wins.'],
    ["`include conf.d/*.conf`", "Reads other files in place, in order of name."],
    ["`user ann on >secret ~app:* +@read`", "Defines a user: see [Security](security.md)."],
    ['`rename-command FLUSHALL ""`', "Gives a command another name, or none, for clients and scripts."],
  ],
)}

As in Redis, relative paths start from \`dir\`. Redis's stock file says \`appendonly no\`, which turns off the log that
Onelane keeps by default: see [Durability](durability.md). \`--save ""\` alone leaves that log on, so a server that is to
write no file needs \`--appendonly no\` too.

With \`supervised systemd\`, readiness is reported through \`systemd-notify\`, so the unit needs \`NotifyAccess=all\`.

## Memory

${table(
  ["Limit", "What counts", "At the limit"],
  [
    [
      "`maxmemory`",
      "An estimate for keys, values, scripts and subscriptions: INFO's `used_memory`. The process is larger.",
      "Keys are evicted by `maxmemory-policy`. With none to evict, writes get OOM.",
    ],
    [
      "70% of the heap: INFO's `heap_data_limit`",
      "The engine's measured memory without garbage, and in a server its buffers. Or `used_memory` and 8 MiB, if that is more.",
      "Writes get OOM, even in the middle of a script or transaction. Reads and deletes work.",
    ],
    [
      "88% of the heap",
      "The same, and an estimate for the reply or result that is about to be built.",
      "That command gets OOM. Read a large key in parts.",
    ],
  ],
)}

The heap is 85% of the machine's or container's memory, after 128 MiB for the rest of the process. To choose a smaller
one, set \`NODE_OPTIONS=--max-old-space-size=<MiB>\`. On Linux, small values are also limited to what
[\`vm.max_map_count\` allows](operations.md#large-heaps-on-linux), which by default is 14 GiB.
If \`maxmemory\` is above 60% of the heap, eviction starts there.
Before it refuses a write, the engine collects garbage, which holds up all clients for as long as that takes.

A server with \`maxmemory\` and an eviction policy makes room instead of refusing. It still refuses a single request or
transaction above a fifth of the heap, and a script's writes from where they reach 70%.

A hash, set or sorted set of up to 127 entries, none longer than 64 bytes, is packed into one string. One that has
outgrown that stays unpacked until it is loaded again. Redis's \`*-max-listpack-*\` settings do not change these limits.

## Settings

† marks those that can be given only at start-up. \`CONFIG SET\` accepts them only with the value that they have.

${Object.entries(SETTING_TOPICS).map(topicSection).join("\n\n")}

## Accepted without effect

These tune parts of Redis or Valkey that Onelane lacks. They are checked and remembered, and one log line at start-up names those
that were given.

${inertNames()}

## Accepted with a warning

These ask for something that Onelane lacks. With any other value than those below, the server logs one warning and goes
on, unless that would endanger data or security.

${table(["Setting", "Honoured", "What happens otherwise"], unhonouredRows())}
`;
