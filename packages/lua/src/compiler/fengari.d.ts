/** The bundle that fengari/build.mjs makes. */
declare module "#fengari" {
  /** Returns the main function, or a syntax error such as ":1: unexpected symbol near '+'". */
  export function parse(
    bytes: Uint8Array,
    parseNumber: (text: string) => number | undefined,
    instructionsMax: number,
  ): import("./bytecode.js").Prototype | string;
}
