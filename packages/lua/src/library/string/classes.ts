// Sets of bytes for patterns. Classes are those of the C locale.

/** Holds 1 at each member. */
export type ByteSet = Uint8Array;

const setWhere = (isMember: (character: string) => boolean): ByteSet =>
  Uint8Array.from({ length: 256 }, (_, code) => Number(isMember(String.fromCharCode(code))));

const CLASS_MEMBERS = new Map(
  Object.entries({
    a: /[A-Za-z]/,
    c: /[^ -~\x80-\xff]/,
    d: /\d/,
    l: /[a-z]/,
    p: /[!-/:-@[-`{-~]/,
    s: /[ \t-\r]/,
    u: /[A-Z]/,
    w: /[A-Za-z\d]/,
    x: /[A-Fa-f\d]/,
    z: /\0/,
  }),
);

const made = new Map<string, ByteSet>();

function remembered(name: string, isMember: (character: string) => boolean): ByteSet {
  const set = made.get(name) ?? setWhere(isMember);
  made.set(name, set);
  return set;
}

export const ANY_BYTE: ByteSet = new Uint8Array(256).fill(1);
export const onlyByte = (wanted: string): ByteSet => remembered(wanted, (character) => character === wanted);

/** What `%` and this character stand for: a class, its complement for a capital, or else the character itself. */
export function escapedClass(letter: string): ByteSet {
  const members = CLASS_MEMBERS.get(letter.toLowerCase());
  if (!members) return onlyByte(letter);
  return remembered(`%${letter}`, (character) => members.test(character) === CLASS_MEMBERS.has(letter));
}

/** The set written between brackets. */
export function bracketedSet(written: string): ByteSet {
  const set = new Uint8Array(256);
  const isComplement = written[0] === "^";
  for (let at = isComplement ? 1 : 0; at < written.length; at++) {
    if (written[at] === "%") {
      const members = escapedClass(written[++at] ?? "]");
      for (let code = 0; code < 256; code++) set[code] |= members[code];
    } else if (written[at + 1] === "-" && at + 2 < written.length) {
      set.fill(1, written.charCodeAt(at), written.charCodeAt(at + 2) + 1);
      at += 2;
    } else {
      set[written.charCodeAt(at)] = 1;
    }
  }
  return isComplement ? set.map((member) => member ^ 1) : set;
}
