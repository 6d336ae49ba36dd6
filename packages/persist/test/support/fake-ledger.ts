import { checkStore } from "../../src/index.js";

export const resp = (...commands) =>
  Buffer.from(
    commands.map((args) => `*${args.length}\r\n${args.map((arg) => `$${arg.length}\r\n${arg}\r\n`).join("")}`).join(""),
    "latin1",
  );

/** The smallest engine: a list of entries, in which a lost, doubled or reordered write shows. */
export class FakeLedger {
  entries = [];
  listener;

  /** Several entries make one transaction. */
  add(...entries) {
    this.entries.push(...entries);
    const adds = entries.map((entry) => ["ADD", entry]);
    const commands = [["SELECT", "0"], ...(adds.length > 1 ? [["MULTI"], ...adds, ["EXEC"]] : adds)];
    const bytes = resp(...commands);
    this.listener?.({ chunks: [bytes.subarray(0, 7), bytes.subarray(7)], commands: entries.length });
  }

  onJournal(listener) {
    this.listener = listener;
    return () => {
      this.listener = undefined;
    };
  }

  replay([name, entry]) {
    if (name === "ADD") this.entries.push(entry);
  }

  loadSnapshotChunk(chunk) {
    this.entries.push(...JSON.parse(Buffer.from(chunk).toString("latin1")));
  }

  startSnapshot() {
    const left = [...this.entries];
    const next = () => (left.length > 0 ? Buffer.from(JSON.stringify(left.splice(0, 20)), "latin1") : undefined);
    return { next, cancel() {} };
  }
}

export async function entriesIn(spec) {
  const ledger = new FakeLedger();
  await checkStore(spec, ledger);
  return ledger.entries;
}
