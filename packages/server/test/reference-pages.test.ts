import { expect, test } from "vitest";
import { commandsPage } from "../../../scripts/docs/commands.mjs";
import { configurationPage } from "../../../scripts/docs/configuration.mjs";

const NOTICE = "<!-- Written by `npm run docs`. Edit the code, not this page. -->";

test.each([
  ["commands.md", commandsPage],
  ["configuration.md", configurationPage],
])("docs/%s is what `npm run docs` would write", async (name, render) => {
  await expect(`${NOTICE}\n\n${await render()}`).toMatchFileSnapshot(`../../../docs/${name}`);
});
