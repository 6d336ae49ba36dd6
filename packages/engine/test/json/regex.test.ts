import { expect, test } from "vitest";
import { toByteString } from "../../src/base/text/bytes.js";
import { Matcher } from "../../src/modules/json/regex/matcher.js";

function matches(pattern, text, isWhole = false) {
  const matcher = new Matcher({ monotonicMs: () => 0 });
  return matcher.matches(toByteString(pattern), toByteString(text), { syntax: "rust", isWhole }, 2 ** 30);
}

const raw = String.raw;
const refusal = (reason) => expect.objectContaining({ message: expect.stringContaining(reason) });

test.each([
  [raw`^\w+$`, ["é", "a_1", "e\u0301", "日本", "𝐀"], ["-", "a b", "😀"]],
  [raw`\W`, ["-", "😀"], ["é"]],
  [raw`\d`, ["1", "٣"], ["a", "½"]],
  [raw`\D`, ["½"], ["٣"]],
  [raw`\s`, ["\v", "\u00a0", "\u0085"], ["\ufeff", "a"]],
  [raw`\S`, ["é"], ["\u2003"]],
  [raw`^[\w-]+$`, ["é-a"], ["é a"]],
  [raw`[^\W\d]`, ["é"], ["٣", "-"]],
  [raw`(?-u)\w`, ["a"], ["é"]],
  [raw`\bcafé\b`, ["un café.", "café"], ["cafés", "écafé"]],
  [raw`\bcaf\b`, ["caf", "é caf"], ["café"]],
  [raw`f\B`, ["café", "fa"], ["é f"]],
  [raw`(?-u:\b)é`, ["café"], ["é"]],
  [raw`\<a`, ["a", "é a"], ["ba", "éa"]],
  [raw`a\>`, ["a", "a é"], ["ab", "aé"]],
  [raw`\b{start}.|\b{end}$`, ["é", " a"], [" ", "—"]],
  [raw`\b{start-half}-\b{end-half}`, ["-", "é - é"], ["é-", "-é", "a-", "-a"]],
  [raw`(?m)^é\b$`, ["a\né\nb"], ["a é"]],
  [raw`\b `, ["é "], ["—"]],
  [raw`\Aa$`, ["a"], ["a\n", "\na"]],
  [raw`\pL\p{Greek}\p{sc=cyrillic}\p{uppercase letter}`, ["éαжÉ"], ["éαжé"]],
  [raw`\P{Lu}`, ["é"], ["É"]],
  [raw`\p{gc!=Nd}`, ["a"], ["1"]],
  [raw`\x41\u00e9\u{1F600}\U0001F600\x{e9}\t\-\ `, ["Aé😀😀é\t- "], ["A"]],
  ["(?i)éσk", ["ÉςK", "éΣ\u212a"], ["eσk"]],
  ["(?i-u)k", ["K"], ["\u212a"]],
  [raw`(?i)[^é\P{Lu}]`, ["a", "A"], ["É", "é", "1"]],
  ["(a(?i)b|c)d", ["aBd", "Cd"], ["Abd", "cD"]],
  ["(?x) a b # a comment\n [c d] +", ["abd"], ["a b", "ab "]],
  ["^.$", ["😀", "\r"], ["\n"]],
  ["(?s:.)", ["\n"], [""]],
  ["(?R).", ["a"], ["\r\n"]],
  ["[a-z&&[^aeiou]]", ["b"], ["a", "&"]],
  [raw`[\pL--\p{ASCII}]`, ["é"], ["a", "-"]],
  ["[a-c~~b-d]", ["a", "d"], ["b", "~"]],
  ["[[:^alpha:]&&[:ascii:]]", ["1"], ["a", "é"]],
  ["[]a][^]a][-a-]", ["]b-"], ["]]-"]],
  ["[a&&b]", [], ["a", "é", ""]],
  ["^(?<a>x)(?P<b.c>y){2}?z**$", ["xyy", "xyyzz"], ["x"]],
  ["^a{1, 2}$", ["aa"], ["aaa"]],
])("%s matches %j, and not %j", (pattern, found, missed) => {
  expect([...found, ...missed].filter((text) => matches(pattern, text))).toEqual(found);
});

test("a match of the whole text is of the whole pattern", () => {
  expect(["a", "é", "aé", "a\n"].filter((text) => matches(raw`(?m)a|é\b`, text, true))).toEqual(["a", "é"]);
});

test.each([
  ["(", "not closed"],
  ["a)", "closes no group"],
  ["[a", "ends too early"],
  ["*", "nothing to repeat"],
  ["a{", "a repeat must be"],
  ["a{2,1}", "a repeat must be"],
  ["a{1001}", "may count to 1000"],
  ["(a{50}){50}", "nested repeats"],
  ["[z-a]", "a range"],
  [raw`[\w-a]`, "a range"],
  ["a(?=b)", "no look-around"],
  ["(?<!a)b", "no look-around"],
  [raw`(a)\1`, "no backreferences"],
  [raw`\Qa\E`, "not known"],
  [raw`\u{d800}`, "names no character"],
  [raw`\p{Age=6.0}`, "not known"],
  ["(?ii)a", "repeated"],
  ["(?-u).", "needs the flag u"],
  ["(?mR)a$", "not supported"],
  [raw`\ba(?-u:\b)`, "word boundaries"],
  ["(".repeat(300), "nests more than"],
])("%s is an error, and not a pattern that matches nothing", (pattern, reason) => {
  expect(() => matches(pattern, "a")).toThrow(refusal(reason));
});

test("a text that is too long to be searched for Unicode's word boundaries is an error", () => {
  expect(() => matches(raw`\b`, "é".repeat(2 ** 20 + 1))).toThrow(refusal("may have 1048576 characters"));
});
