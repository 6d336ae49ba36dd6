import { xxhash3, xxhash128 } from "#xxhash";
import { type WebAssemblyMemory, webAssembly } from "../libraries.js";

/** What each of hash-wasm's programs exports. The seed, the input and the result all pass through one buffer. */
interface Program {
  readonly memory: WebAssemblyMemory;
  Hash_GetBuffer(): number;
  Hash_Init(): void;
  Hash_Update(length: number): void;
  Hash_Final(): void;
}

const BUFFER_BYTES = 16 * 1024;
const SEED_BYTES = 8;

/** Takes a byte string or a buffer, and gives lower-case hexadecimal with the most significant digit first. */
type Hash = (bytes: string | Buffer) => string;

function start(base64: string, resultBytes: number): Hash {
  const program = webAssembly<Program>(base64)();
  const buffer = Buffer.from(program.memory.buffer, program.Hash_GetBuffer(), BUFFER_BYTES);
  return (bytes) => {
    buffer.fill(0, 0, SEED_BYTES);
    program.Hash_Init();
    for (let at = 0; at < bytes.length; at += BUFFER_BYTES) {
      const end = Math.min(at + BUFFER_BYTES, bytes.length);
      if (typeof bytes === "string") buffer.write(bytes.slice(at, end), "latin1");
      else bytes.copy(buffer, 0, at, end);
      program.Hash_Update(end - at);
    }
    program.Hash_Final();
    return buffer.toString("hex", 0, resultBytes);
  };
}

/** Compiles the program on first use, so that an engine that never hashes does not pay for it. */
function startedOnUse(base64: string, resultBytes: number): Hash {
  let hash: Hash | undefined;
  return (bytes) => {
    hash ??= start(base64, resultBytes);
    return hash(bytes);
  };
}

/** XXH3 of 64 bits with a seed of zero, as 16 digits. */
export const xxh3Hex64 = startedOnUse(xxhash3, 8);

/** XXH3 of 128 bits with a seed of zero, as 32 digits: the high half, and then the low. */
export const xxh3Hex128 = startedOnUse(xxhash128, 16);
