// `npm run bench [-- --only REGEX] [--rounds N]`. Needs Linux, redis-server and redis-benchmark.
// A full run rewrites the figures in docs/performance.md. REGEX is tried on "section: row".
import { parseArgs } from "node:util";
import { tableHead, tableRow, writeReport } from "./report.mjs";
import { growth, inProcess } from "./workloads/in-process.mjs";
import { scale } from "./workloads/scale.mjs";
import { atomicMode, throughput } from "./workloads/throughput.mjs";

const { values } = parseArgs({
  options: { only: { type: "string", default: "" }, rounds: { type: "string", default: "5" } },
});
const only = new RegExp(values.only, "i");

const sections = [];
for (const section of [throughput, scale, atomicMode, inProcess, growth]) {
  const rows = [];
  for (const workload of section.workloads) {
    // A workload is one row, or names the several that one run of it fills.
    const headings = workload.rows ?? [workload];
    if (!headings.some(({ name }) => only.test(`${section.title}: ${name}`))) continue;
    if (rows.length === 0) console.log(`\n${tableHead(section)}`);
    const measured = await workload.measure(Number(values.rounds));
    for (const [i, heading] of headings.entries()) {
      rows.push({ ...heading, figures: workload.rows ? measured[i] : measured });
      console.log(tableRow(rows.at(-1)));
    }
  }
  sections.push({ ...section, rows });
}
if (values.only === "") writeReport(sections);
