// What `open` costs a program, measured in new processes that have loaded the package and nothing else.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inTurns, printedBy } from "../servers.mjs";

const PROGRAM = `
import { open } from "onelane";
const startMs = performance.now();
await open(process.argv[1]);
console.log(performance.now() - startMs);`;

const openingMs = (dir) => printedBy(PROGRAM, dir);

export const opening = {
  title: "Opening a folder",
  subject: "Joining its server",
  peer: "Starting it",
  workloads: [
    {
      name: "A call of open",
      unit: "ms",
      isCost: true,
      async measure(rounds) {
        const parent = mkdtempSync(join(tmpdir(), "onelane-bench-"));
        let dir = "";
        function start() {
          dir = mkdtempSync(join(parent, "data-"));
          return openingMs(dir);
        }
        try {
          // A server lingers after its last handle, and the next process joins it.
          start();
          return await inTurns(
            rounds,
            async () => openingMs(dir),
            async () => start(),
          );
        } finally {
          rmSync(parent, { recursive: true }); // This ends the servers too.
        }
      },
    },
  ],
};
