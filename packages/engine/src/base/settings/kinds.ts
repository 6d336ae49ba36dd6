import { keyword } from "../text/bytes.js";
import { parseDouble } from "../text/doubles.js";
import { parseInt64 } from "../text/integers.js";

/** Says what is wrong with a setting's text, in the words that CONFIG SET uses. */
export class InvalidSetting extends Error {}

/** How a setting's value is read from text and shown again. */
export interface Kind<T> {
  /** The form of a value, for `--help` and the docs, as in "yes|no". */
  readonly hint: string;
  /** In a configuration file the value is one word, quoted if it has spaces. Other kinds take the whole line. */
  readonly isOneWord?: boolean;
  /** `current` is undefined while the default is read. Throws InvalidSetting. */
  parse(text: string, current?: T): T;
  format(value: T): string;
}

const INT32_MAX = 2 ** 31 - 1;
const UNIT_BYTES = new Map(
  Object.entries({ "": 1, b: 1, k: 1e3, kb: 2 ** 10, m: 1e6, mb: 2 ** 20, g: 1e9, gb: 2 ** 30 }),
);

function within(value: number, min: number, max: number): number {
  if (value >= min && value <= max) return value;
  const shownMax = max === Infinity ? "9223372036854775807" : max;
  throw new InvalidSetting(`argument must be between ${min} and ${shownMax} inclusive`);
}

const formatWhole = (value: number) => BigInt(value).toString();

export const text: Kind<string> = { hint: "text", isOneWord: true, parse: (value) => value, format: (value) => value };

export const yesNo: Kind<boolean> = {
  hint: "yes|no",
  parse(value) {
    const word = keyword(value);
    if (word !== "yes" && word !== "no") throw new InvalidSetting("argument must be 'yes' or 'no'");
    return word === "yes";
  },
  format: (value) => (value ? "yes" : "no"),
};

export const integer = (min: number, max = INT32_MAX): Kind<number> => ({
  hint: "number",
  parse(value) {
    const parsed = parseInt64(value);
    if (parsed === undefined) throw new InvalidSetting("argument couldn't be parsed into an integer");
    return within(Number(parsed), min, max);
  },
  format: formatWhole,
});

export const memory = (min = 0, max = Infinity): Kind<number> => ({
  hint: "bytes",
  parse(value) {
    const [, digits, unit] = /^(\d{1,20})([a-z]*)$/.exec(keyword(value)) ?? [];
    const unitBytes = UNIT_BYTES.get(unit);
    if (unitBytes === undefined) throw new InvalidSetting("argument must be a memory value");
    return within(Number(digits) * unitBytes, min, max);
  },
  format: formatWhole,
});

export const bytesOrPercentage: Kind<{ readonly bytes: number } | { readonly percentage: number }> = {
  hint: "bytes|n%",
  parse(value) {
    if (!value.endsWith("%")) return { bytes: memory().parse(value) };
    const percentage = integer(0).parse(value.slice(0, -1));
    if (percentage > 100) throw new InvalidSetting("percentage argument must be less or equal to 100");
    return percentage === 0 ? { bytes: 0 } : { percentage };
  },
  format: (value) => ("bytes" in value ? formatWhole(value.bytes) : `${value.percentage}%`),
};

export const permissions: Kind<number> = {
  hint: "octal",
  parse(value) {
    if (!/^[0-7]+$/.test(value)) throw new InvalidSetting("argument couldn't be parsed as an octal number");
    return within(Number.parseInt(value, 8), 0, 0o777);
  },
  format: (value) => value.toString(8),
};

export const oneOf = <const T extends string>(...choices: T[]): Kind<T> => ({
  hint: choices.join("|"),
  parse(value) {
    const choice = choices.find((candidate) => candidate === keyword(value));
    if (choice === undefined)
      throw new InvalidSetting(`argument(s) must be one of the following: ${choices.join(", ")}`);
    return choice;
  },
  format: (value) => value,
});

export const wordList: Kind<readonly string[]> = {
  hint: "word ...",
  parse: (value) => value.split(/\s+/).filter((word) => word !== ""),
  format: (value) => value.join(" "),
};

const SHUTDOWN_OPTION = oneOf("default", "save", "nosave", "now", "force", "safe", "failover");
/** These options of Valkey's concern the other nodes of a cluster. Onelane has none, so they mean "default". */
const CLUSTER_SHUTDOWN_OPTIONS = ["safe", "failover"];

export const shutdownOptions: Kind<readonly string[]> = {
  hint: "default|save|nosave|now|force ...",
  parse(value) {
    const words = value
      .trim()
      .split(/ +/)
      .map((word) => SHUTDOWN_OPTION.parse(word))
      .map((word) => (CLUSTER_SHUTDOWN_OPTIONS.includes(word) ? "default" : word));
    if (words.includes("save") && words.includes("nosave")) {
      throw new InvalidSetting("shutdown options SAVE and NOSAVE can't be used simultaneously");
    }
    return words;
  },
  format: wordList.format,
};

const PERCENTILES_MAX = 100;

export const percentiles: Kind<readonly number[]> = {
  hint: "percent ...",
  parse(value) {
    const words = wordList.parse(value);
    if (words.length > PERCENTILES_MAX) throw new InvalidSetting(`at most ${PERCENTILES_MAX} percentiles may be given`);
    return words.map((word) => {
      const percent = parseDouble(word);
      if (percent === undefined) throw new InvalidSetting("Invalid latency-tracking-info-percentiles parameters");
      if (percent >= 0 && percent <= 100) return percent;
      throw new InvalidSetting("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
    });
  },
  format: (values) => values.join(" "),
};

export interface SavePoint {
  readonly seconds: number;
  readonly changes: number;
}

export const savePoints: Kind<readonly SavePoint[]> = {
  hint: "seconds changes ...",
  parse(value) {
    const numbers = wordList.parse(value).map((word) => (/^\d+$/.test(word) ? Number(word) : Number.NaN));
    const points: SavePoint[] = [];
    for (let i = 0; i < numbers.length; i += 2) points.push({ seconds: numbers[i], changes: numbers[i + 1] });
    if (!points.every(({ seconds, changes }) => seconds >= 1 && changes >= 0)) {
      throw new InvalidSetting("Invalid save parameters");
    }
    return points;
  },
  format: (points) => points.map(({ seconds, changes }) => `${seconds} ${changes}`).join(" "),
};

export interface OutputLimit {
  readonly hardBytes: number;
  readonly softBytes: number;
  readonly softSeconds: number;
}

type OutputLimits = Readonly<Record<"normal" | "slave" | "pubsub", OutputLimit>>;

const NO_LIMIT: OutputLimit = { hardBytes: 0, softBytes: 0, softSeconds: 0 };

/** Classes that the text leaves out keep their limits. */
export const outputLimits: Kind<OutputLimits> = {
  hint: "class hard soft seconds ...",
  parse(value, current = { normal: NO_LIMIT, slave: NO_LIMIT, pubsub: NO_LIMIT }) {
    const words = wordList.parse(keyword(value));
    if (words.length % 4 !== 0) throw new InvalidSetting("Wrong number of arguments in buffer limit configuration.");
    const limits = { ...current };
    for (let i = 0; i < words.length; i += 4) {
      const name = words[i] === "replica" ? "slave" : words[i];
      if (name !== "normal" && name !== "slave" && name !== "pubsub") {
        throw new InvalidSetting("Invalid client class specified in buffer limit configuration.");
      }
      limits[name] = {
        hardBytes: memory().parse(words[i + 1]),
        softBytes: memory().parse(words[i + 2]),
        softSeconds: integer(0).parse(words[i + 3]),
      };
    }
    return limits;
  },
  format: (limits) =>
    Object.entries(limits)
      .map(([name, limit]) => `${name} ${limit.hardBytes} ${limit.softBytes} ${limit.softSeconds}`)
      .join(" "),
};
