/** A command's `syntax` as a tree. */
export type Syntax =
  /** A word to be sent as written, such as `NX`, `~` or `$`. */
  | { readonly kind: "token"; readonly text: string }
  /** Stands for a value. It starts with a lower-case letter. */
  | { readonly kind: "placeholder"; readonly name: string }
  /** A sequence never has exactly one item, since that item would stand for itself. */
  | { readonly kind: "sequence"; readonly items: readonly Syntax[] }
  | { readonly kind: "choice"; readonly options: readonly Syntax[] }
  | { readonly kind: "optional"; readonly item: Syntax }
  /** The item appears once or more. */
  | { readonly kind: "repeat"; readonly item: Syntax };

/** A literal `>` or `<`, such as XREADGROUP's, is written in double quotes. */
const LEXEME = /"[^"]*"|\.\.\.|[[\]<>|]|(?:(?!\.\.\.)[^\s[\]<>|])+/g;
const ENDS_SEQUENCE = new Set(["|", "]", ">", undefined]);

class Parser {
  private readonly lexemes: string[];
  private at = 0;

  constructor(private readonly source: string) {
    this.lexemes = source.match(LEXEME) ?? [];
  }

  /** Parses alternatives that are separated by `|`, up to and including `closer`. */
  group(closer: string | undefined): Syntax {
    const options = [this.sequence()];
    while (this.accept("|")) options.push(this.sequence());
    if (!this.accept(closer)) throw new Error(`Unbalanced brackets in the syntax '${this.source}'`);
    return options.length === 1 ? options[0] : { kind: "choice", options };
  }

  private sequence(): Syntax {
    const items: Syntax[] = [];
    while (!ENDS_SEQUENCE.has(this.lexemes[this.at])) {
      const item = this.item(this.lexemes[this.at++]);
      items.push(this.accept("...") ? { kind: "repeat", item } : item);
    }
    return items.length === 1 ? items[0] : { kind: "sequence", items };
  }

  private item(lexeme: string): Syntax {
    if (lexeme === "[") return { kind: "optional", item: this.group("]") };
    if (lexeme === "<") return this.group(">");
    if (lexeme === "...") throw new Error(`Nothing to repeat in the syntax '${this.source}'`);
    if (/^[a-z]/.test(lexeme)) return { kind: "placeholder", name: lexeme };
    return { kind: "token", text: lexeme.replaceAll('"', "") };
  }

  private accept(lexeme: string | undefined): boolean {
    if (this.lexemes[this.at] !== lexeme) return false;
    this.at++;
    return true;
  }
}

/** Parses the grammar that `Spec.syntax` describes. A command without arguments gives an empty sequence. */
export function parseSyntax(source = ""): Syntax {
  return new Parser(source).group(undefined);
}
