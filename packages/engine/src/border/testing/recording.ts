import { codedError } from "../../base/coded-error.js";
import { checkOptions } from "../../base/option-types.js";
import { fromByteString } from "../../base/text/bytes.js";
import { argumentBytes } from "../../lane/memory/costs.js";
import { countHit, endRule, filterTypesFor, hitsOf, newRule, type Rule } from "./rule.js";
import type { CommandFilter, RecordedCommand, Recording } from "./types.js";

const RECORDED_BYTES_MAX = 64 * 2 ** 20;
const ENTRY_BYTES = 128;

/** The engine's side of a recording. */
export class Recorder {
  private bytes = 0;

  constructor(
    readonly rule: Rule,
    private readonly keep: (command: RecordedCommand) => void,
  ) {}

  /** Takes byte strings. A command that does not fit is still counted, so the reader can tell that it is missing. */
  add(command: RecordedCommand): void {
    this.bytes += ENTRY_BYTES + argumentBytes(command.args);
    if (this.bytes > RECORDED_BYTES_MAX) endRule(this.rule);
    else this.keep({ ...command, args: command.args.map(fromByteString) });
    countHit(this.rule);
  }
}

/** Returns the rule for the engine and the handle for the test. `read` gives what the `Recorder` has kept. */
export function newRecording(
  filter: CommandFilter,
  isCommand: (name: string) => boolean,
  read: () => readonly RecordedCommand[],
): [Rule, Recording] {
  checkOptions(filter, filterTypesFor(filter));
  const rule = newRule(filter, isCommand);
  const stop = () => endRule(rule);
  const recording = {
    get commands() {
      // A server's thread may be recording meanwhile. Reading the count first keeps that from looking like a loss.
      const count = hitsOf(rule);
      const kept = read();
      if (kept.length >= count) return [...kept];
      throw codedError("too-large", `A recording holds ${RECORDED_BYTES_MAX} bytes. Give record() a command or a key`);
    },
    stop,
    [Symbol.dispose]: stop,
  };
  return [rule, recording];
}
