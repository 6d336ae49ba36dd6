import { SETTING_TOPICS, SETTINGS } from "../../packages/engine/src/base/settings/table.js";
import { MANIFESTS } from "../../packages/engine/src/modules/manifests.js";

const code = (text) => `\`${text === "" ? '""' : text.replaceAll("|", "\\|")}\``;
const table = (heads, rows) =>
  [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const ALL_SETTINGS = Object.assign({}, SETTINGS, ...MANIFESTS.map(({ settings }) => settings));
const having = (trait) => Object.entries(ALL_SETTINGS).filter(([, setting]) => setting[trait]);
const honoured = (settings) =>
  Object.fromEntries(Object.entries(settings).filter(([, { isInert, honouredValues }]) => !isInert && !honouredValues));

function settingRow([name, { kind, defaultText, summary, alias, isImmutable }]) {
  const meaning = alias === undefined ? summary : `${summary} Also called ${code(alias)}.`;
  return [code(name) + (isImmutable ? " †" : ""), code(kind.hint), code(defaultText), meaning];
}

const topics = [
  ...Object.entries(SETTING_TOPICS),
  ...MANIFESTS.flatMap(({ name, settings }) => (settings ? [[`The ${name} module`, honoured(settings)]] : [])),
];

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

Onelane takes the same arguments as redis-server: an optional file, and then flags that override the file.

\`\`\`sh
onelane --port 6380 --maxmemory 2gb
onelane /etc/redis/redis.conf --daemonize no
\`\`\`

The file has [the format of redis.conf](https://redis.io/docs/latest/operate/oss_and_stack/management/config/), including
\`include\`, \`user\` and \`rename-command\`. Onelane knows every setting of Redis 8.8 and Valkey 9.1. An unknown name, a bad value
or a \`loadmodule\` for anything except JSON and search stops the start. Relative paths start from \`dir\`.

Redis's stock file says \`appendonly no\`, which turns off [Onelane's log of writes](durability.md). For a server that writes no
files, pass both \`--appendonly no\` and \`--save ""\`.

## Settings

\`CONFIG SET\` changes a setting while the server runs, and \`CONFIG REWRITE\` saves the changes to the file. Settings
marked † can be given only at start-up.

${topics.map(topicSection).join("\n\n")}

## Accepted without effect

These settings tune parts of Redis or Valkey that Onelane lacks. At start-up the server logs the ones that you have set.

${inertNames()}

## Settings with only some values supported

Onelane honours only the values shown here. With any other value it logs a warning, or refuses the value if ignoring it would
endanger data or security.

${table(["Setting", "Honoured", "What happens otherwise"], unhonouredRows())}
`;
