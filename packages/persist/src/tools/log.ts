import { CommandParser } from "../format/commands.js";
import type { StoreSpec } from "../stores/open.js";
import { type LogWindow, readStretches } from "./stretches.js";

export interface LoggedCommand {
  /** Where the command starts. Restoring to this position leaves it out, with the rest of its transaction. */
  readonly position: number;
  readonly timeMs: number;
  /** Latin1 strings, one character a byte. */
  readonly args: string[];
}

export interface ReadOptions extends LogWindow {
  /** Latin1 strings. Units that contain none of them may be left out, which makes a search ten times as quick. */
  readonly containing?: readonly string[];
  /** Whether to give an item with empty `args` where the log lacks changes, as at a full sync or in damaged history. */
  readonly marksGaps?: boolean;
}

/** The commands in a store's history and log. Unless it follows, it stops where the log ended when it began. */
export async function* readCommands(spec: StoreSpec, options: ReadOptions = {}): AsyncGenerator<LoggedCommand> {
  const { sinceMs = 0, untilMs = Infinity } = options;
  const needles = options.containing?.map((text) => Buffer.from(text, "latin1"));
  const parsed: { args: string[]; bytes: number }[] = [];
  let parser: CommandParser | undefined;
  let position = 0;
  let gapPosition: number | undefined;
  for await (const parts of readStretches(spec, options)) {
    for (const part of parts) {
      const { timeMs } = part;
      if (part.data === undefined) {
        if (options.marksGaps && part.position !== gapPosition) yield { position: part.position, timeMs, args: [] };
        [parser, gapPosition] = [undefined, part.position];
        continue;
      }
      // All the records of a batch have the same time, so this skips whole batches. Reading goes on after `untilMs`,
      // since the clock may have been set back.
      if (timeMs < sinceMs || timeMs > untilMs) continue;
      parser ??= new CommandParser((args, bytes) => parsed.push({ args, bytes }));
      if (!parser.isCutShort) {
        position = part.position;
        if (part.isLastOfBatch && needles?.every((needle) => !part.data.includes(needle))) continue;
      }
      parser.feed(part.data);
      for (const { args, bytes } of parsed.splice(0)) {
        yield { position, timeMs, args };
        position += bytes;
      }
    }
  }
}
