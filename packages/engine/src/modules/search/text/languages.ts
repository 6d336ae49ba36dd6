// The other forms under which a word is found: its stem, and its sound.
import metaphoneSource from "#double-metaphone";
import porter2Source from "#porter2";
import stemmersSource from "#stemmers";
import { decompress, loadedOnUse } from "../../../base/libraries.js";
import { fromByteString, keyword, toByteString } from "../../../base/text/bytes.js";
import { unsupported } from "../errors.js";
import { isAscii } from "./letter-case.js";

type Stemmer = (word: string) => string;

const english = loadedOnUse<{ stem: Stemmer }>("porter2", porter2Source);
const otherStemmers = loadedOnUse<Record<string, Stemmer>>("stemmers", stemmersSource, decompress);
const metaphone = loadedOnUse<{ doubleMetaphone(word: string): string[] }>("double-metaphone", metaphoneSource);

const LANGUAGES = (
  "arabic armenian danish dutch english finnish french german greek hindi hungarian indonesian irish italian " +
  "lithuanian nepali norwegian portuguese romanian russian serbian spanish swedish tamil turkish"
).split(" ");
/** Redis has these too. */
const LACKING_LANGUAGES = ["basque", "catalan", "chinese", "malay", "tagalog", "yiddish"];

export const DEFAULT_LANGUAGE = "english";

/** No real word is longer, and the libraries' time can grow with the square of the length. */
const WORD_BYTES_MAX = 256;
const SOUNDED_BYTES_MIN = 3;
/** Redis keeps this many letters of a word's sound. */
const SOUND_LENGTH = 4;

// A stem or a sound starts with a character that no byte string has, so it can never be mistaken for a word.
export const STEM_MARK = "\u0100";
export const SOUND_MARK = "\u0101";

/** Redis writes a stem with a plus in front, and lets a pattern match it in that form. */
export const spellingOf = (term: string) => (term[0] === STEM_MARK ? `+${term.slice(1)}` : term);

/** Returns the language's name in lower case, or undefined if Redis does not know it either. */
export function languageNamed(name: string): string | undefined {
  const language = keyword(name);
  if (LACKING_LANGUAGES.includes(language)) throw unsupported(`LANGUAGE ${language}`);
  return LANGUAGES.find((known) => known === language);
}

export function stemOf(word: string, language: string): string {
  if (word.length > WORD_BYTES_MAX) return word;
  const stem = language === DEFAULT_LANGUAGE ? english().stem : otherStemmers()[language];
  if (isAscii(word) && language === DEFAULT_LANGUAGE) return stem(word);
  const text = fromByteString(word);
  const stemmed = stem(text);
  return stemmed === text ? word : toByteString(stemmed);
}

/** The word's Double Metaphone code with its mark, if it has one. */
export function soundOf(word: string): string | undefined {
  if (word.length < SOUNDED_BYTES_MIN || word.length > WORD_BYTES_MAX) return undefined;
  const [primary] = metaphone().doubleMetaphone(fromByteString(word));
  return primary === "" ? undefined : SOUND_MARK + primary.slice(0, SOUND_LENGTH);
}
