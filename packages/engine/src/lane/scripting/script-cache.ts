import { ReplyError } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import type { MemoryLimits } from "../memory/memory-limits.js";
import { readDeclaration } from "./flags.js";
import { COMPILED_BYTES_MAX, COMPILED_SCRIPTS_MAX, LOADED_BYTES_MAX } from "./limits.js";
import { compiledBytes, compileSource, Program, sha1Hex } from "./program.js";

export const SHA_LENGTH = 40;
const LOADED_ENTRY_BYTES = 256;
const FULL = new ReplyError(
  `OOM Loaded scripts may take at most ${LOADED_BYTES_MAX} bytes. SCRIPT FLUSH removes them.`,
);

interface Compiled {
  readonly program: Program;
  /** Whether the script has been used since `makeRoom` last passed it. If so, it is spared once more. */
  wasUsed: boolean;
}

/**
 * Holds scripts by their SHA-1. Compiled scripts are bounded, so unused ones are dropped. SCRIPT LOAD also keeps the
 * source, so a loaded script that was dropped is compiled again when it is next needed.
 */
export class ScriptCache {
  evictedCount = 0;
  private readonly compiled = new Map<string, Compiled>();
  private readonly loaded = new Map<string, string>();
  private readonly heapBytesMax: number;
  private heapBytes = 0;
  private sourceBytes = 0;
  private loadedBytes = 0;
  /** EVALSHA looks its script up twice, and often repeats the last one. Comparing is cheaper than hashing. */
  private latestSha = "";
  private latest: Compiled | undefined;

  constructor(private readonly memory: MemoryLimits) {
    this.heapBytesMax = Math.min(COMPILED_BYTES_MAX, memory.policy.bytesFor("compiledScripts"));
  }

  get size(): number {
    return this.loaded.size + [...this.compiled.keys()].filter((sha) => !this.loaded.has(sha)).length;
  }

  /** The size of the source text. As in Redis, compiled code does not count towards `maxmemory`. */
  get bytes(): number {
    return this.sourceBytes + this.loadedBytes;
  }

  programs(): Program[] {
    return Array.from(this.compiled.values(), ({ program }) => program);
  }

  has(sha: string): boolean {
    return sha.length === SHA_LENGTH && (this.compiled.has(keyword(sha)) || this.loaded.has(keyword(sha)));
  }

  find(sha: string): Program | undefined {
    return sha.length === SHA_LENGTH ? (this.use(sha) ?? this.findUncommon(keyword(sha))) : undefined;
  }

  /** Unlike `find`, this neither compiles the script nor counts as a use of it. */
  sourceOf(sha: string): string | undefined {
    if (sha.length !== SHA_LENGTH) return undefined;
    return this.loaded.get(keyword(sha)) ?? this.compiled.get(keyword(sha))?.program.source;
  }

  /** Throws if the source does not compile. */
  fromSource(source: string): Program {
    const sha = sha1Hex(source);
    return this.use(sha) ?? this.compile(sha, source);
  }

  /** Keeps a script until `flush`, and returns its SHA-1. */
  load(source: string): string {
    const sha = this.fromSource(source).name;
    if (this.loaded.has(sha)) return sha;
    const bytes = LOADED_ENTRY_BYTES + source.length;
    if (this.loadedBytes + bytes > LOADED_BYTES_MAX) throw FULL;
    this.memory.reserveData(bytes);
    this.loaded.set(sha, source);
    this.loadedBytes += bytes;
    return sha;
  }

  flush(): void {
    this.compiled.clear();
    this.loaded.clear();
    this.latest = undefined;
    this.heapBytes = 0;
    this.sourceBytes = 0;
    this.loadedBytes = 0;
  }

  private use(sha: string): Program | undefined {
    const entry = (sha === this.latestSha && this.latest) || this.compiled.get(sha);
    this.latestSha = sha;
    this.latest = entry;
    if (entry !== undefined) entry.wasUsed = true;
    return entry?.program;
  }

  /** Handles a SHA-1 that was sent in upper case, and a loaded script that is no longer compiled. */
  private findUncommon(sha: string): Program | undefined {
    const source = this.loaded.get(sha);
    return source === undefined ? this.use(sha) : this.fromSource(source);
  }

  private compile(sha: string, source: string): Program {
    const declaration = readDeclaration(source);
    const program = new Program("script", sha, source, compileSource(this.memory, "script", source), declaration);
    const heapBytes = compiledBytes(source);
    this.makeRoom(heapBytes);
    this.compiled.set(sha, { program, wasUsed: false });
    this.heapBytes += heapBytes;
    this.sourceBytes += source.length;
    return program;
  }

  /** Drops the oldest scripts, but moves a used one to the back instead. Unlike in LRU, a hit costs no reordering. */
  private makeRoom(bytes: number): void {
    for (const [sha, entry] of this.compiled) {
      if (this.compiled.size < COMPILED_SCRIPTS_MAX && this.heapBytes + bytes <= this.heapBytesMax) return;
      this.compiled.delete(sha);
      if (entry.wasUsed) {
        entry.wasUsed = false;
        this.compiled.set(sha, entry);
      } else {
        this.heapBytes -= compiledBytes(entry.program.source);
        this.sourceBytes -= entry.program.source.length;
        if (!this.loaded.has(sha)) this.evictedCount++;
      }
    }
  }
}
