/** The bytes that give JSON its structure. */
export enum Byte {
  End = 0,
  Quote = 34,
  Comma = 44,
  Minus = 45,
  Zero = 48,
  Colon = 58,
  OpenBracket = 91,
  Backslash = 92,
  CloseBracket = 93,
  OpenBrace = 123,
  CloseBrace = 125,
}
