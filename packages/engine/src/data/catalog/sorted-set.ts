import { parseLenientDouble } from "../../base/text/doubles.js";
import { formatByGrisu } from "../../base/text/grisu.js";
import { readZiplist } from "../codec/compact-forms.js";
import { Digest } from "../codec/digest.js";
import { check, TYPE } from "../codec/format.js";
import type { Input } from "../codec/input.js";
import { type Builder, collection, packed, plain } from "../codec/layouts.js";
import { readListpack } from "../codec/listpack.js";
import { counted } from "../codec/output.js";
import { SortedSet } from "../types/sorted-set.js";
import { type DataType, FROM_CONTAINER } from "./data-type.js";

/** A score in text form starts with a length byte. These values of the byte stand for a score by themselves. */
const SPECIAL_SCORES = new Map([
  [253, Number.NaN],
  [254, Infinity],
  [255, -Infinity],
]);

const parseScore = (text: string) => parseLenientDouble(text) ?? Number.NaN;

/** Without `readScore`, each score is read as a text element, as the packed forms store it. */
const sortedSetBuilder =
  (readScore?: (input: Input) => number) =>
  (input: Input): Builder => {
    const value = new SortedSet();
    function add(next: () => string) {
      const member = next();
      const score = readScore === undefined ? parseScore(next()) : readScore(input);
      check(!Number.isNaN(score), "a sorted set has a score that is not a number");
      check(value.scoreOf(member) === undefined, "a sorted set has the same member twice");
      value.add(member, score);
    }
    return { value, add };
  };

const readBinaryScore = (input: Input) => input.double();

function readTextScore(input: Input): number {
  const length = input.byte();
  return SPECIAL_SCORES.get(length) ?? parseScore(input.text(length));
}

export const SORTED_SET: DataType<SortedSet> = {
  ...FROM_CONTAINER,
  eventLetter: "z",
  objectType: 3,
  digest: (set, digest) =>
    set.walk((member, score) => digest.xor(new Digest().mix(member).mix(formatByGrisu(score)).bytes)),
  rdbType: () => TYPE.zset,
  write(output, set, _version, freeze) {
    function writeEntry(member: string, score: number) {
      output.string(member);
      output.double(score);
    }
    if (freeze !== undefined) {
      const rows = set.freeze(freeze);
      return counted(output, rows.size, (at) => writeEntry(rows.keyAt(at), rows.valueAt(at)));
    }
    output.length(set.size);
    set.walk(writeEntry);
    return [];
  },
  readers: {
    [TYPE.zset]: collection(sortedSetBuilder(readBinaryScore), plain),
    [TYPE.zsetWithTextScores]: collection(sortedSetBuilder(readTextScore), plain),
    [TYPE.zsetZiplist]: collection(sortedSetBuilder(), packed(readZiplist)),
    [TYPE.zsetListpack]: collection(sortedSetBuilder(), packed(readListpack)),
  },
};
