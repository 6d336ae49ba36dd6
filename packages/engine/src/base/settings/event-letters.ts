import { InvalidSetting, type Kind } from "./kinds.js";

/** What the letter A stands for. */
const ALL = "g$lshzxetda";
/** In the order in which CONFIG GET shows them. */
const LETTERS = [...`${ALL}nocKEmSTIV`];

/** The value of `notify-keyspace-events`: each chosen letter once, with A spelt out. */
export const eventLetters: Kind<string> = {
  hint: "letters",
  parse(text) {
    if (/[^Ag$lshzxeKEtmdnocaSTIV]/.test(text))
      throw new InvalidSetting("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.");
    return LETTERS.filter((letter) => text.includes(letter) || (ALL.includes(letter) && text.includes("A"))).join("");
  },
  format: (letters) => letters.replace(ALL, "A"),
};
