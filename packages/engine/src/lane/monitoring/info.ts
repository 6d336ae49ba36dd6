/** A record is shown as `name=value,name=value`. Text is a byte string. */
export type InfoValue = string | number | Readonly<Record<string, string | number>>;
/** A field whose value is a list is shown once for each item, on a line of its own. */
export type InfoFields = Readonly<Record<string, InfoValue | readonly InfoValue[]>>;

/** The core's sections, in the order in which INFO shows them. */
const SECTIONS: readonly string[] = [
  "server",
  "clients",
  "memory",
  "persistence",
  "threads",
  "stats",
  "replication",
  "cpu",
  "hotkeys",
  "modules",
  "transactions",
  "scripts",
  "commandstats",
  "errorstats",
  "latencystats",
  "cluster",
  "keyspace",
  "keysizes",
  "debug",
];

/** These have a line for each command or script, so a plain INFO leaves them out. */
const ON_REQUEST = ["scripts", "commandstats", "latencystats"];

const titleOf = (section: string) => (section === "cpu" ? "CPU" : section[0].toUpperCase() + section.slice(1));

function formatValue(value: InfoValue): string {
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map((pair) => pair.join("="))
    .join(",");
}

/** Makes a client's text fit to be part of a field's name, as Redis does. */
export const safeInfoName = (text: string) => text.replace(/[#:\r\n]/g, "_");

/** What INFO reports. Each part of the engine and the server adds the fields that it knows. */
export class Info {
  private readonly sources = new Map<string, (() => InfoFields)[]>();

  /** `source` is asked at each INFO. Where two give the same field, the one added later wins. */
  add(section: string, source: () => InfoFields): void {
    this.sources.set(section, [...(this.sources.get(section) ?? []), source]);
  }

  /** `requested` holds INFO's arguments, in lower case. */
  render(requested: ReadonlySet<string>): string {
    const wantsAll = requested.has("all") || requested.has("everything");
    const wantsDefault = requested.size === 0 || requested.has("default");
    const isImplied = (section: string) => {
      // As in Redis, a module's own section is in neither "default" nor "all".
      if (!SECTIONS.includes(section)) return requested.has("everything") || requested.has("modules");
      return section !== "debug" && (wantsAll || (wantsDefault && !ON_REQUEST.includes(section)));
    };
    return [...new Set([...SECTIONS, ...this.sources.keys()])]
      .filter((section) => this.sources.has(section) && (requested.has(section) || isImplied(section)))
      .map((section) => this.renderSection(section))
      .join("\r\n");
  }

  private renderSection(section: string): string {
    const fields: InfoFields = {};
    for (const source of this.sources.get(section) ?? []) Object.assign(fields, source());
    const lines = [`# ${titleOf(section)}`];
    for (const name in fields) {
      const value = fields[name];
      // Most fields are numbers, and every client library asks for all of them as it connects.
      if (typeof value === "number") lines.push(`${name}:${value}`);
      else for (const one of [value].flat()) lines.push(`${name}:${formatValue(one)}`.replace(/[\r\n]/g, " "));
    }
    return `${lines.join("\r\n")}\r\n`;
  }
}
