import {
  type EngineCore,
  fromByteString,
  InvalidSetting,
  isOptionalCommand,
  type Settings,
  toByteString,
} from "@onelane/engine/border";
import { defineCommands, err, OK } from "@onelane/engine/kit";
import type { ConfigSource } from "./configuration.js";
import { faultAt } from "./lines.js";
import { rewriteConfigFile } from "./rewrite.js";

/** The callers of `open` rely on its password and its log, so no client may change them. */
export function fixOpenSettings(settings: Settings): void {
  for (const name of ["requirepass", "appendonly"] as const) {
    const fixed = settings.values[name];
    settings.watch(name, (value) => {
      if (value !== fixed) throw new InvalidSetting("open chooses this setting");
    });
  }
}

/** Adds CONFIG REWRITE, and the file's name to INFO. */
export function addConfigFile(engine: EngineCore, source: ConfigSource | undefined): void {
  engine.info.add("server", () => ({ config_file: toByteString(source?.file ?? "") }));
  engine.commands.add(
    defineCommands("server", [
      {
        name: "config|rewrite",
        summary: "Writes the running settings and users to the configuration file.",
        arity: 2,
        flags: ["admin", "noscript", "loading", "stale"],
        run() {
          if (source?.file === undefined) throw err("The server is running without a config file");
          try {
            rewriteConfigFile(engine, source.file, source.startDir);
          } catch (error) {
            throw err(`Rewriting config file: ${toByteString((error as Error).message)}`);
          }
          return OK;
        },
      },
    ]),
  );
}

/** Applies the `rename-command` lines, once every command is declared. */
export function renameCommands({ commands }: EngineCore, source: ConfigSource | undefined): void {
  for (const directive of source?.renames ?? []) {
    const [, name, newName, extra] = directive.words;
    if (newName === undefined || extra !== undefined) {
      throw faultAt(directive, "'rename-command' takes a command and its new name, or \"\" to remove it");
    }
    if (commands.find(newName, []) !== undefined) throw faultAt(directive, "A command already has that new name");
    if (!commands.rename(name, newName) && !isOptionalCommand(name.toLowerCase()))
      throw faultAt(directive, `There is no command '${fromByteString(name)}'`);
  }
}
