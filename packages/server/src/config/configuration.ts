import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import {
  fromByteString,
  InvalidSetting,
  MANIFESTS,
  newSettings,
  SETTING_TABLE,
  type SettingName,
  type Settings,
  splitWords,
  toByteString,
} from "@onelane/engine/border";
import { keyword } from "@onelane/engine/kit";
import { OperatorError } from "../operator-error.js";
import { readFlags } from "./flags.js";
import { expandWildcards } from "./includes.js";
import { type Directive, faultAt, isBlankOrComment, readLines } from "./lines.js";

/** What the engine's thread needs to know of the configuration, beyond the settings. */
export interface ConfigSource {
  /** The file that CONFIG REWRITE changes. */
  readonly file: string | undefined;
  /** The working directory at start-up. */
  readonly startDir: string;
  readonly users: readonly Directive[];
  readonly renames: readonly Directive[];
  /** Whether `open` has started the server. */
  readonly isOpened?: boolean;
}

function knownSetting(spelling: string): SettingName {
  const name = SETTING_TABLE.find(spelling);
  if (name !== undefined) return name;
  const shown = fromByteString(spelling).split("=")[0];
  if (SETTING_TABLE.find(shown) !== undefined) throw new OperatorError(`Put a space after '${shown}', not '='`);
  throw new OperatorError(`Unknown setting '${shown}'. Run onelane --help for the list`);
}

function applyBytes(settings: Settings, spelling: string, text: string): void {
  const name = knownSetting(spelling);
  try {
    settings.set(name, settings.parse(name, text));
  } catch (error) {
    if (!(error instanceof InvalidSetting)) throw error;
    const hint = /(?:^| )#/.test(text) ? ". A comment needs a line of its own" : "";
    throw new OperatorError(`Bad value for '${spelling}': ${error.message}${hint}`);
  }
}

/** Gathers files and flags. Where several give a setting, the last wins. */
export class Configuration {
  readonly settings = newSettings();
  /** The settings that were given. */
  readonly given = new Set<SettingName>();
  private file: string | undefined;
  private readonly users: Directive[] = [];
  private readonly renames: Directive[] = [];
  /** The files that are being read, outermost first. */
  private readonly reading: string[] = [];

  constructor(private readonly startDir: string) {
    this.settings.set("dir", toByteString(startDir));
  }

  get source(): ConfigSource {
    return { file: this.file, startDir: this.startDir, users: this.users, renames: this.renames };
  }

  /** Takes redis-server's arguments: a file, or `-` for standard input, and then flags that override it. */
  readArguments(argv: readonly string[]): this {
    const hasFile = argv.length > 0 && !argv[0].startsWith("--");
    if (hasFile) {
      this.file = argv[0] === "-" ? undefined : resolve(this.startDir, argv[0]);
      this.readFile(this.file ?? 0);
    }
    for (const flag of readFlags(argv.slice(Number(hasFile)))) this.apply(flag);
    return this;
  }

  private readFile(path: string | 0): void {
    const identity = path !== 0 && existsSync(path) ? realpathSync(path) : String(path);
    if (this.reading.includes(identity)) throw new OperatorError(`${path} includes itself`);
    this.reading.push(identity);
    for (const [index, line] of readLines(path).lines.entries()) {
      if (isBlankOrComment(line)) continue;
      const origin = `${path || "standard input"}:${index + 1}`;
      const words = splitWords(line);
      if (words === undefined) throw faultAt({ origin }, "Unbalanced quotes");
      this.apply({ words, origin });
    }
    this.reading.pop();
  }

  private apply(directive: Directive): void {
    const [name = "", ...values] = directive.words;
    const word = name.toLowerCase();
    try {
      if (word === "user") this.users.push(directive);
      else if (word === "rename-command") this.renames.push(directive);
      else if (word === "include") this.include(onlyValue(word, values));
      else if (word === "loadmodule") this.loadModule(values);
      else this.set(name, values);
    } catch (error) {
      throw error instanceof OperatorError ? faultAt(directive, error.message) : error;
    }
  }

  /** A file that was written for Redis or Valkey loads, as a module, what Onelane has built in. */
  private loadModule([path = "", ...args]: readonly string[]): void {
    const manifest = MANIFESTS.find(({ listing }) => listing?.file.test(path));
    if (manifest === undefined) {
      const names = MANIFESTS.map(({ name }) => name.toUpperCase()).join(", ");
      throw new OperatorError(`Onelane cannot load modules. Of Redis's and Valkey's, these are built in: ${names}`);
    }
    args.forEach((word, at) => {
      const name = manifest.settingsByArgument?.get(keyword(word));
      if (name !== undefined) this.set(name, args.slice(at + 1, at + 2));
    });
  }

  private include(pattern: string): void {
    for (const path of expandWildcards(this.resolve(pattern))) this.readFile(path);
  }

  private set(spelling: string, values: readonly string[]): void {
    const name = knownSetting(spelling);
    let text =
      values.length === 0 || SETTING_TABLE.describe(name).kind.isOneWord
        ? onlyValue(spelling, values)
        : joinWords(values);
    if (name === "dir") text = toByteString(this.resolve(text));
    // The first `save` replaces the default, later ones add to it, and an empty one clears it.
    if (name === "save" && this.given.has(name) && text !== "") text = `${this.settings.format(name)} ${text}`;
    applyBytes(this.settings, spelling, text);
    this.given.add(name);
  }

  /** As in Redis, a relative path starts from `dir` as it stands so far. */
  private resolve(path: string): string {
    return resolve(fromByteString(this.settings.values.dir), fromByteString(path));
  }
}

/**
 * As in Redis, a list that comes as one value is split again. An argument array has no shell to take its quotes off, so
 * `--save` arrives with two quote marks where nothing was meant. In a password or a path, such marks are part of the value.
 */
function joinWords(values: readonly string[]): string {
  const words = values.length === 1 ? splitWords(values[0]) : undefined;
  return (words ?? values).join(" ");
}

function onlyValue(name: string, values: readonly string[]): string {
  if (values.length === 1) return values[0];
  if (values.length === 0) throw new OperatorError(`'${name}' needs a value`);
  throw new OperatorError(`'${name}' takes one value. Quote one that has spaces, and give a comment a line of its own`);
}
