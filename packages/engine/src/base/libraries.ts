// Code that few programs need, and that is therefore compiled only when it is first used.
import { compileFunction } from "node:vm";

/**
 * Returns a function that gives the exports of a library, which the build has turned into the text of a CommonJS
 * module. It is compiled as Node compiles a module, because `new Function` throws under
 * --disallow-code-generation-from-strings.
 */
export function loadedOnUse<Exports>(name: string, source: string, unpack = (text: string) => text): () => Exports {
  let exported: Exports | undefined;
  return () => {
    if (exported === undefined) {
      exported = {} as Exports;
      compileFunction(unpack(source), ["exports"], { filename: name })(exported);
    }
    return exported;
  };
}

/** For a source that the build has compressed. Node's zlib too is loaded only now. */
export const decompress = (base64: string) =>
  process.getBuiltinModule("node:zlib").brotliDecompressSync(Buffer.from(base64, "base64")).toString();

export interface WebAssemblyMemory {
  readonly buffer: ArrayBufferLike;
  grow(pages: number): number;
}

/** TypeScript declares WebAssembly only among the browser's types, which we do not include. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { readonly exports: unknown };
};

/** False under `node --jitless`. */
export const hasWebAssembly = () => typeof WebAssembly !== "undefined";

/** Returns a function that starts a new instance of a WebAssembly program, and gives its exports. */
export function webAssembly<Exports>(base64: string): () => Exports {
  let module: object | undefined;
  return () => {
    module ??= new WebAssembly.Module(Buffer.from(base64, "base64"));
    return new WebAssembly.Instance(module).exports as Exports;
  };
}
