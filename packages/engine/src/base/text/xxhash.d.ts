/** The WebAssembly programs that scripts/build/xxhash.mjs takes from hash-wasm, in base64. */
declare module "#xxhash" {
  export const xxhash3: string;
  export const xxhash128: string;
}
