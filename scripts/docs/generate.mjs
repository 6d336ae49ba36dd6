// Writes the pages under docs/ that are derived from the code. With --check, it fails if any is out of date instead.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { commandsPage } from "./commands.mjs";
import { configurationPage } from "./configuration.mjs";

const PAGES = { "configuration.md": configurationPage, "commands.md": commandsPage };

const { values } = parseArgs({ options: { check: { type: "boolean" } } });
for (const [name, render] of Object.entries(PAGES)) {
  const file = new URL(`../../docs/${name}`, import.meta.url);
  const text = `<!-- Written by \`npm run docs\`. Edit the code, not this page. -->\n\n${await render()}`;
  if (!values.check) {
    writeFileSync(file, text);
  } else if (!existsSync(file) || readFileSync(file, "utf8").replaceAll("\r\n", "\n") !== text) {
    console.error(`docs/${name} is out of date: run npm run docs`);
    process.exitCode = 1;
  }
}
