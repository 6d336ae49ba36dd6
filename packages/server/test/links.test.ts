import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const SKIPPED_FOLDER = /^(\..*|node_modules|dist)$/;

function markdownFiles(dir) {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) return SKIPPED_FOLDER.test(entry.name) ? [] : markdownFiles(path);
    return entry.name.endsWith(".md") ? [path] : [];
  });
}

/** In a block of code, `# text` is no heading and `[a](b)` is no link. */
const proseOf = (file) => readFileSync(file, "utf8").replace(/^```.*?^```/gms, "");

/** GitHub makes a heading's anchor by dropping its punctuation and joining its words with hyphens. */
const anchorsOf = (file) =>
  Array.from(proseOf(file).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function relativeLinksOf(file) {
  const text = proseOf(file).replace(/`[^`\n]*`/g, "");
  return Array.from(text.matchAll(/\]\(([^)\s]+)\)/g), ([, link]) => link).filter((link) => !/^[a-z]+:/.test(link));
}

function resolves(file, link) {
  const [path, anchor] = link.split("#");
  const target = path === "" ? file : join(dirname(file), path);
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test("every relative link in a Markdown file leads to a file, and every anchor to a heading", () => {
  const links = markdownFiles(ROOT).flatMap((file) => relativeLinksOf(file).map((link) => ({ file, link })));
  const broken = links.filter(({ file, link }) => !resolves(file, link));

  expect(links.length).toBeGreaterThan(0);
  expect(broken.map(({ file, link }) => `${relative(ROOT, file)}: ${link}`)).toEqual([]);
});
