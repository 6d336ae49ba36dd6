import { err } from "../../base/protocol/errors.js";
import { ReplyError } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { RdbError } from "../../data/codec/format.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import type { ModuleState } from "../../lane/dispatch/module.js";
import type { Program } from "../../lane/scripting/program.js";
import { buildLibrary, LIBRARIES_FULL, LIBRARY_BYTES_MAX, type Library, libraryName } from "./library.js";

/** Loading many libraries at once may take this many times as long as loading one. */
const BATCH_LOAD_FACTOR = 20;
/** A saved library must load on a slow machine too, but a damaged one must not loop for ever. */
const SAVED_LOAD_MS_MAX = 30_000;

/** What happens to existing libraries when others are added: all stay, those of the same name go, or all go. */
export const ADD_POLICIES = ["append", "replace", "flush"] as const;
type AddPolicy = (typeof ADD_POLICIES)[number];

/** The function libraries. Each is saved as its source. */
export class Libraries implements ModuleState {
  bytes = 0;
  private readonly byName = new Map<string, Library>();
  /** The library that holds each function, by the function's name in lower case. */
  private readonly owners = new Map<string, Library>();

  constructor(private readonly lane: Lane) {
    lane.programReport.include(this);
  }

  get libraryCount(): number {
    return this.byName.size;
  }

  get functionCount(): number {
    return this.owners.size;
  }

  all(): Library[] {
    return [...this.byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  save(): string[] {
    return this.all().map(({ source }) => source);
  }

  load(source: string): void {
    try {
      this.add([source], "append", SAVED_LOAD_MS_MAX);
    } catch (error) {
      throw error instanceof ReplyError ? new RdbError(`a function library does not load (${error.message})`) : error;
    }
  }

  replace(sources: readonly string[]): void {
    this.add(sources, "flush", Infinity);
  }

  commandsToReplace(sources: readonly string[]): string[][] {
    return [["FUNCTION", "FLUSH"], ...sources.map((source) => ["FUNCTION", "LOAD", source])];
  }

  programs(): Program[] {
    return this.all().flatMap(({ functions }) => Array.from(functions.values(), ({ program }) => program));
  }

  has(name: string): boolean {
    return this.byName.has(name);
  }

  find(functionName: string): Program | undefined {
    const name = keyword(functionName);
    return this.owners.get(name)?.functions.get(name)?.program;
  }

  /** Adds all the libraries, or throws a ReplyError and changes nothing. Each may take `limitMs` to load. */
  add(sources: readonly string[], policy: AddPolicy, limitMs: number): void {
    const added = this.build(sources, limitMs);
    const namesakes = [...added.keys()].flatMap((name) => this.byName.get(name) ?? []);
    if (policy === "append" && namesakes.length > 0) throw err(`Library ${namesakes[0].name} already exists`);
    const removed = policy === "flush" ? this.all() : namesakes;
    this.checkFit([...added.values()], new Set(removed));
    this.change(removed, [...added.values()]);
  }

  delete(name: string): void {
    const library = this.byName.get(name);
    if (library === undefined) throw err("Library not found");
    this.change([library], []);
  }

  private build(sources: readonly string[], limitMs: number): Map<string, Library> {
    const { clock } = this.lane.host;
    const deadlineMs = clock.monotonicMs() + limitMs * BATCH_LOAD_FACTOR;
    const built = new Map<string, Library>();
    let bytes = 0;
    for (const source of sources) {
      const name = libraryName(source);
      if (built.has(name)) throw err(`Library '${name}' already exists`);
      if (clock.monotonicMs() > deadlineMs) throw err("FUNCTION LOAD timeout");
      const library = buildLibrary(this.lane, source, limitMs);
      built.set(name, library);
      bytes += library.bytes;
      if (bytes > LIBRARY_BYTES_MAX) throw err(LIBRARIES_FULL);
    }
    return built;
  }

  private checkFit(added: readonly Library[], removed: ReadonlySet<Library>): void {
    const names = new Set<string>();
    let { bytes } = this;
    for (const library of removed) bytes -= library.bytes;
    for (const library of added) {
      bytes += library.bytes;
      for (const [name, { program }] of library.functions) {
        const owner = this.owners.get(name);
        if (names.has(name) || (owner !== undefined && !removed.has(owner))) {
          throw err(`Function ${program.name} already exists`);
        }
        names.add(name);
      }
    }
    if (bytes > LIBRARY_BYTES_MAX) throw err(LIBRARIES_FULL);
  }

  private change(removed: readonly Library[], added: readonly Library[]): void {
    this.swap(removed, added);
    this.lane.shared.recordUndoable(() => this.swap(added, removed));
  }

  private swap(removed: readonly Library[], added: readonly Library[]): void {
    for (const library of removed) {
      this.byName.delete(library.name);
      for (const name of library.functions.keys()) this.owners.delete(name);
      this.bytes -= library.bytes;
    }
    for (const library of added) {
      this.byName.set(library.name, library);
      for (const name of library.functions.keys()) this.owners.set(name, library);
      this.bytes += library.bytes;
    }
  }
}
