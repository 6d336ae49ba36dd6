/** Each of these libraries comes as the source of a CommonJS module that requires nothing. */
declare module "#porter2" {
  const source: string;
  export default source;
}

/** This one is compressed. */
declare module "#stemmers" {
  const source: string;
  export default source;
}

declare module "#double-metaphone" {
  const source: string;
  export default source;
}

declare module "#d3-time-format" {
  const source: string;
  export default source;
}

/** A WebAssembly program that the build has assembled, in base64. */
declare module "*.wat?assembled" {
  const base64: string;
  export default base64;
}
