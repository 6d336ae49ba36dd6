// `npm run bench [-- --only REGEX] [--rounds N] [--node PATH]`. Needs Linux, redis-server and redis-benchmark.
// A full run rewrites the figures in docs/performance.md and the README. REGEX is tried on "section: row".
// PATH is another Node, on which the headline rows are measured too.
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { tableHead, tableRow, writeReport } from "./report.mjs";
import { ONELANE } from "./servers.mjs";
import { starting } from "./workloads/cold.mjs";
import { headline } from "./workloads/headline.mjs";
import { growth, inProcess } from "./workloads/in-process.mjs";
import { json } from "./workloads/json.mjs";
import { opening } from "./workloads/opening.mjs";
import { ownEngine } from "./workloads/own-engine.mjs";
import { scale } from "./workloads/scale.mjs";
import { search } from "./workloads/search.mjs";
import { idleTestFiles, testFiles } from "./workloads/test-files.mjs";
import { atomicMode, history, throughput } from "./workloads/throughput.mjs";

const { values } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    rounds: { type: "string", default: "3" },
    node: { type: "string" },
  },
});
const only = new RegExp(values.only, "i");

const headlines = [headline("Default settings", ONELANE)];
if (values.node !== undefined) {
  const version = execFileSync(values.node, ["-p", "process.versions.node"], { encoding: "utf8" }).trim();
  headlines.push(headline(`Default settings, on Node ${version}`, ONELANE.with(0, values.node)));
}

const sections = [];
const others = [
  ownEngine,
  throughput,
  scale,
  atomicMode,
  history,
  inProcess,
  starting,
  opening,
  testFiles,
  idleTestFiles,
  growth,
  json,
  search,
];
for (const section of [...headlines, ...others]) {
  const rows = [];
  for (const workload of section.workloads) {
    // A workload is one row, or names the several that one run of it fills.
    const headings = workload.rows ?? [workload];
    if (!headings.some(({ name }) => only.test(`${section.title}: ${name}`))) continue;
    if (rows.length === 0) console.log(`\n${tableHead(section)}`);
    const measured = await workload.measure(Number(values.rounds));
    for (const [i, heading] of headings.entries()) {
      rows.push({ ...heading, figures: workload.rows ? measured[i] : measured });
      console.log(tableRow(rows.at(-1), section));
    }
  }
  sections.push({ ...section, rows });
}
if (values.only === "") writeReport(sections);
