// The `FIELDS numfields field...` argument.
import { clip, err } from "../../base/protocol/errors.js";
import type { ReplyError } from "../../base/protocol/reply.js";
import { isKeyword } from "../../base/text/bytes.js";
import { INT64_MAX } from "../../base/text/integers.js";
import { type Options, rangedArg } from "../arguments.js";

/** Reads the fields of a command that takes no other arguments after its key. */
export function fieldsArg(args: readonly string[]): string[] {
  if (!isKeyword(args[1], "fields")) throw err("Mandatory argument FIELDS is missing or not at the right position");
  const count = rangedArg(args[2], 1, INT64_MAX, err("Number of fields must be a positive integer"));
  if (count !== args.length - 3) throw err("The `numfields` parameter must match the number of arguments");
  return args.slice(3);
}

/** How a command with options takes its fields. Redis 8.8 words the same mistakes differently for each. */
export interface FieldsSyntax {
  /** 2 if each field comes with a value. */
  readonly width: 1 | 2;
  readonly badCount: ReplyError;
  /** The error for when fewer than `wordsMin` arguments follow FIELDS. */
  readonly cutShort: ReplyError;
  readonly wordsMin: 1 | 2;
}

/** Reads the fields, and options before or after them. `takeOption` returns false if the next word is no option. */
export function fieldsAmongOptions(options: Options, syntax: FieldsSyntax, takeOption: () => boolean): string[] {
  let words: string[] | undefined;
  while (options.remaining > 0) {
    if (options.accept("fields")) {
      if (words !== undefined) throw err("FIELDS keyword specified multiple times");
      if (options.remaining < syntax.wordsMin) throw syntax.cutShort;
      const length = syntax.width * rangedArg(options.next(), 1, 2 ** 31 - 1, syntax.badCount);
      if (length > options.remaining) throw err("wrong number of arguments");
      words = Array.from({ length }, () => options.next());
    } else if (!takeOption()) {
      throw err(`unknown argument: ${clip(options.next())}`);
    }
  }
  if (words === undefined) throw err("missing FIELDS argument");
  return words;
}
