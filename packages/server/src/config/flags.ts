import { splitWords, toByteString } from "@onelane/engine/border";
import { OperatorError } from "../operator-error.js";
import { type Directive, faultAt } from "./lines.js";

const isFlag = (arg: string | undefined) => arg?.startsWith("--") ?? false;

/** Reads redis-server's flags: each `--name` is followed by the words of its value. */
export function readFlags(argv: readonly string[]): Directive[] {
  const directives: Directive[] = [];
  for (let at = 0; at < argv.length; ) {
    const flag = argv[at++];
    if (!isFlag(flag)) throw new OperatorError(`Expected a flag such as --port, but got '${flag}'`);
    const origin = flag.split(/[\s=]/)[0];
    // A name and its value may come as one argument.
    const words = splitWords(toByteString(flag.slice(2)));
    if (words === undefined) throw faultAt({ origin }, "Unbalanced quotes");
    if (words.length === 1 && words[0].toLowerCase() === "save" && (at === argv.length || isFlag(argv[at])))
      words.push("");
    // The first word of a value may look like a flag, as a password can.
    while (at < argv.length && (words.length === 1 || !isFlag(argv[at]))) words.push(toByteString(argv[at++]));
    directives.push({ words, origin });
  }
  return directives;
}
