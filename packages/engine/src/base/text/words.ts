const BLANK = /[ \t\n\v\f\r]/;
const WORD_END = /[ \t\n\r]/;
const HEX_ESCAPE = /^x[\da-f]{2}/i;
const ESCAPES = new Map(Object.entries({ n: "\n", r: "\r", t: "\t", b: "\b", a: "\x07" }));
const ESCAPED = new Map([...ESCAPES].map(([letter, char]) => [char, letter]));

/** Reads a quoted run whose opening quote is at `start`. Returns its text and the position after the closing quote. */
function readQuoted(line: string, start: number): [string, number] | undefined {
  const quote = line[start];
  let text = "";
  for (let at = start + 1; at < line.length; at++) {
    if (line[at] === quote) return at + 1 === line.length || BLANK.test(line[at + 1]) ? [text, at + 1] : undefined;
    if (line[at] !== "\\" || at + 1 === line.length) {
      text += line[at];
    } else if (quote === "'") {
      text += line[at + 1] === "'" ? line[++at] : "\\";
    } else if (HEX_ESCAPE.test(line.slice(at + 1, at + 4))) {
      text += String.fromCharCode(Number.parseInt(line.slice(at + 2, at + 4), 16));
      at += 3;
    } else {
      at++;
      text += ESCAPES.get(line[at]) ?? line[at];
    }
  }
  return undefined;
}

/** Splits an inline command or a line of redis.conf into words. Undefined when its quotes are unbalanced. */
export function splitWords(line: string): string[] | undefined {
  const words: string[] = [];
  for (let at = 0; at < line.length; ) {
    if (BLANK.test(line[at])) {
      at++;
      continue;
    }
    const start = at;
    while (at < line.length && !WORD_END.test(line[at]) && line[at] !== '"' && line[at] !== "'") at++;
    let word = line.slice(start, at);
    if (line[at] === '"' || line[at] === "'") {
      const quoted = readQuoted(line, at);
      if (quoted === undefined) return undefined;
      word += quoted[0];
      at = quoted[1];
    }
    words.push(word);
  }
  return words;
}

function escapeChar(char: string): string {
  if (char === '"' || char === "\\") return `\\${char}`;
  return `\\${ESCAPED.get(char) ?? `x${char.charCodeAt(0).toString(16).padStart(2, "0")}`}`;
}

/** Writes a byte string as one printable, double-quoted word that `splitWords` reads back. */
export function quoteWord(word: string): string {
  return `"${word.replace(/["\\]|[^ -~]/g, escapeChar)}"`;
}
