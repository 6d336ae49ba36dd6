import { GatheredBytes } from "../../base/structures/gathered-bytes.js";
import { CHECKSUM_BYTES, check, RdbError } from "../codec/format.js";
import { Input, type LoadingRoom, type Reading } from "../codec/input.js";
import { agrees, Crc64 } from "./crc64.js";
import { HEADER_BYTES, versionInHeader } from "./envelope.js";
import { type LoadTarget, RecordLoader } from "./records.js";

const FIRST_CHECKSUMMED_VERSION = 5;
/** Chunks are loaded in slices of this size, because an old store may hold even a huge key as one chunk. */
const SLICE_BYTES = 512 * 1024;

/** Reads RDB data that comes in pieces, holding no more of it than one element needs. */
abstract class PiecewiseLoader {
  protected readonly input = new Input(Buffer.alloc(0));
  protected readonly records: RecordLoader;
  protected isDone = false;
  /** The number of bytes that were read before the start of the input's buffer. */
  protected passedBytes = 0;
  /** A copy of the start of an element that is not whole yet, since the caller may fill its buffer again. */
  protected held = new GatheredBytes();
  private readonly reading = this.read();

  constructor(target: LoadTarget, room?: LoadingRoom) {
    this.input.isPartial = true;
    this.input.room = room;
    this.records = new RecordLoader(target, this.input);
  }

  protected abstract read(): Reading<void>;

  /** A subclass overrides this to see all the bytes that have been read, in order. */
  protected passed(_bytes: Uint8Array): void {}

  protected take(piece: Uint8Array): void {
    const { input, held, passedBytes } = this;
    if (held.length > 0 || piece.length < input.wantedBytes) {
      held.add(piece);
      if (held.length < input.wantedBytes) return;
    }
    input.buffer = held.length > 0 ? held.view : Buffer.from(piece.buffer, piece.byteOffset, piece.length);
    try {
      this.isDone = this.reading.next().done === true;
    } catch (error) {
      throw error instanceof RdbError ? this.failure(error.message, this.passedBytes + input.at) : error;
    }
    this.dropRead();
    // If nothing could be read, what is held stays where it is, since it may be too large to copy.
    if (this.passedBytes > passedBytes || held.length === 0) {
      this.held = new GatheredBytes();
      if (!this.isDone) this.held.add(input.buffer);
      held.clear();
    }
    input.buffer = Buffer.alloc(0);
    // For a moment there will be both the element's bytes and its strings.
    if (!this.isDone && input.wantedBytes > SLICE_BYTES) input.room?.make(2 * input.wantedBytes);
  }

  protected dropRead(): void {
    const { input } = this;
    this.passed(input.buffer.subarray(0, input.at));
    this.passedBytes += input.at;
    input.buffer = input.buffer.subarray(input.at);
    input.at = 0;
  }

  protected failure(fault: string, offset: number): RdbError {
    return new RdbError(`RDB data cannot be loaded at byte ${offset}${this.records.place}: ${fault}`);
  }

  truncation(): RdbError {
    return this.failure("the data ends too soon", this.passedBytes + this.held.length);
  }
}

export interface RdbSummary {
  readonly version: number;
  /** The size of the RDB. What was fed beyond that belongs to whatever follows it. */
  readonly bytes: number;
  readonly keyCount: number;
  readonly aux: ReadonlyMap<string, string>;
}

/**
 * Loads a whole RDB file into an empty keyspace, without journalling it. Keys whose time has passed are kept until
 * they are expired. After an RdbError the target holds part of the data, and the loader is spent.
 */
export class RdbLoader extends PiecewiseLoader {
  private readonly crc = new Crc64();

  /** Takes the next bytes, which the caller may then overwrite. Returns the summary once the RDB has ended. */
  feed(piece: Uint8Array): RdbSummary | undefined {
    if (!this.isDone) this.take(piece);
    return this.isDone ? this.finish() : undefined;
  }

  /** Call this when there are no more bytes. Throws if the RDB has not ended. */
  finish(): RdbSummary {
    if (!this.isDone) throw this.truncation();
    const { aux, keyCount, version } = this.records;
    return { version, bytes: this.passedBytes, keyCount, aux };
  }

  protected override passed(bytes: Uint8Array): void {
    this.crc.update(bytes);
  }

  protected *read(): Reading<void> {
    const { input } = this;
    const header = yield* input.once(() => input.text(HEADER_BYTES));
    const version = versionInHeader(header);
    check(version !== undefined, "it does not start as an RDB file does");
    this.records.version = version;
    yield* this.records.readAll();
    if (version < FIRST_CHECKSUMMED_VERSION) return;

    this.dropRead();
    const expected = this.crc.digest();
    const stated = yield* input.once(() => input.bytes(CHECKSUM_BYTES));
    check(agrees(stated, expected), "the checksum does not match");
  }
}

class ChunkLoader extends PiecewiseLoader {
  constructor(target: LoadTarget, room?: LoadingRoom) {
    super(target, room);
    // Keys cannot repeat, since a snapshot saves each key once and the store's checksums detect damage.
    this.records.checksForRepeats = false;
  }

  /** Returns false if the chunk's last key continues in the next chunk. */
  load(chunk: Uint8Array): boolean {
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      this.input.room?.claim(0);
      this.take(chunk.subarray(at, at + SLICE_BYTES));
    }
    return this.held.length === 0 && this.records.isBetweenKeys;
  }

  protected *read(): Reading<void> {
    yield* this.records.readAll();
    throw new RdbError("a snapshot holds the end mark of a file");
  }
}

const unfinished = new WeakMap<LoadTarget, ChunkLoader>();

/**
 * Loads one of a snapshot's chunks, in their order, as `RdbLoader` would. Throws an RdbError if it is damaged.
 * `room` can stop it by throwing, even in the middle of a key.
 */
export function loadSnapshotChunk(target: LoadTarget, chunk: Uint8Array, room?: LoadingRoom): void {
  const loader = unfinished.get(target) ?? new ChunkLoader(target, room);
  unfinished.delete(target);
  if (!loader.load(chunk)) unfinished.set(target, loader);
}

/** Throws an RdbError if the last chunk that was loaded has left a key unfinished. */
export function checkSnapshotEnd(target: LoadTarget): void {
  const loader = unfinished.get(target);
  if (loader !== undefined) throw loader.truncation();
}
