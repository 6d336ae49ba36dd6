// Turns measurements into the tables and the chart of docs/performance.md, and the README's table.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { arch, availableParallelism, totalmem, type } from "node:os";
import { fileURLToPath } from "node:url";
import { numberOf } from "./servers.mjs";

const PAGE = new URL("../docs/performance.md", import.meta.url);
const README = new URL("../README.md", import.meta.url);
const CHART = new URL("../docs/performance.svg", import.meta.url);
const GENERATED = /(<!-- bench: start -->\n).*(<!-- bench: end -->)/s;

/** Above 1 the subject is ahead, whether more or less of the figure is better. */
function ratioOf({ figures, isCost }) {
  const [ours, theirs] = figures.map(numberOf);
  return isCost ? theirs / ours : ours / theirs;
}

const rounded = (value, digits) => value.toLocaleString("en", { maximumSignificantDigits: digits });
const showRatio = (row) => `${ratioOf(row) < 10 ? ratioOf(row).toFixed(2) : rounded(ratioOf(row), 3)}×`;
const showFigure = (value, unit) => `${rounded(value, 3)}${unit === "/s" || unit === "" ? "" : " "}${unit}`;

export function tableHead({ title, subject = "Onelane", peer, isHeadline }) {
  const columns = [subject, peer, "Ratio", ...(isHeadline ? ["Our busiest thread", "Redis's"] : [])];
  return `## ${title}\n\n| | ${columns.join(" | ")} |\n| --- |${" --: |".repeat(columns.length)}`;
}

export function tableRow(row, { isHeadline }) {
  const figures = row.figures.map((figure) => showFigure(numberOf(figure), row.unit));
  const threadTimes = row.figures.map(({ threadMicros }) => (threadMicros ? showFigure(threadMicros, "µs") : ""));
  return `| ${[row.name, ...figures, showRatio(row), ...(isHeadline ? threadTimes : [])].join(" | ")} |`;
}

function describeMachine() {
  const redis = /v=(\S+)/.exec(execFileSync("redis-server", ["--version"], { encoding: "utf8" }))[1];
  const hardware = `${availableParallelism()} ${arch()} cores and ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `Measured on ${type()} with ${hardware}, shared with the load generator: Node ${process.versions.node} and Redis ${redis}.`;
}

function chart(rows) {
  const [labelWidth, plotWidth, rowHeight, top] = [270, 400, 22, 34];
  const scale = plotWidth / Math.max(1.2, ...rows.map(ratioOf));
  const height = top + rows.length * rowHeight + 8;
  const bars = rows.map((row, i) => {
    const [y, width] = [top + i * rowHeight, Math.round(ratioOf(row) * scale)];
    return [
      `<text x="${labelWidth - 8}" y="${y + 12}" text-anchor="end">${row.name}</text>`,
      `<rect x="${labelWidth}" y="${y}" width="${width}" height="16" fill="${ratioOf(row) >= 1 ? "#2a7ab9" : "#e08a2e"}"/>`,
      `<text x="${labelWidth + Math.max(width, Math.round(scale)) + 6}" y="${y + 12}">${showRatio(row)}</text>`,
    ].join("");
  });
  const parity = labelWidth + Math.round(scale);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${labelWidth + plotWidth + 60}" height="${height}" font-family="sans-serif" font-size="12">
<title>Onelane's speed as a ratio to Redis's</title>
<rect width="100%" height="100%" fill="white"/>
${bars.join("\n")}
<line x1="${parity}" x2="${parity}" y1="${top - 8}" y2="${height - 4}" stroke="black"/>
<text x="${parity}" y="${top - 14}" text-anchor="middle">Redis</text>
</svg>
`;
}

/** The best and the worst of all the rows with default settings, and between them those that are marked for the README. */
function summary(sections) {
  const rows = sections
    .flatMap(({ rows, readmePrefix }) => rows.map((row) => ({ ...row, name: `${readmePrefix}: ${row.name}` })))
    .toSorted((a, b) => ratioOf(b) - ratioOf(a))
    .filter((row, at, { length }) => row.isInReadme || at === 0 || at === length - 1);
  return ["| Work | Ratio |", "| --- | --: |", ...rows.map((row) => `| ${row.name} | ${showRatio(row)} |`)].join("\n");
}

function fillIn(file, text) {
  const page = readFileSync(file, "utf8");
  writeFileSync(
    file,
    page.replace(GENERATED, (_, start, end) => `${start}\n${text}\n\n${end}`),
  );
}

export function writeReport(sections) {
  const tables = sections.map((section) =>
    [tableHead(section), ...section.rows.map((row) => tableRow(row, section))].join("\n"),
  );
  const text = [
    describeMachine(),
    "![Speed with default settings, as a ratio to Redis](performance.svg)",
    ...tables,
  ].join("\n\n");
  const headline = sections.find(({ isHeadline }) => isHeadline);
  fillIn(PAGE, text);
  fillIn(
    README,
    summary([headline, ...sections.filter(({ readmePrefix, isHeadline }) => readmePrefix && !isHeadline)]),
  );
  execFileSync("biome", ["format", "--write", fileURLToPath(README)]);
  writeFileSync(CHART, chart(headline.rows));
}
