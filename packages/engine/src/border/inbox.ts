import { err } from "../base/protocol/errors.js";
import { INPUT_PIECE_BYTES } from "../base/protocol/framer.js";
import { ReplyError } from "../base/protocol/reply.js";
import {
  encodeRequests,
  firstName,
  parsedBytes,
  parseRequests,
  type Request,
  withoutFirstRequest,
} from "../base/protocol/requests.js";
import { copyBytes } from "../base/text/copy-bytes.js";
import type { HostClient } from "../lane/dispatch/host-client.js";
import type { EngineCore } from "./core.js";

interface Waiting {
  /** Whole requests, or something to do once the requests before it have run. */
  readonly item: Buffer | (() => void);
  next: Waiting | undefined;
}

/** Each piece counts this much extra, so that many small ones cannot take more memory than the limit allows. */
const PIECE_OVERHEAD_BYTES = 128;
/** A piece that is larger than this starts with one long request. */
const LARGE_PIECE_BYTES = 256 * 1024;
/** Roughly the most heap that an ordinary piece takes once it is parsed, if its requests are tiny. */
const PARSED_PIECE_BYTES = 1024 * 1024;
/** A client announces a value's length, but gets room for at most this many times what it has really sent. */
const TRUSTED_GROWTH = 16;
/** A request must fit in one buffer, so this limit applies whatever `client-query-buffer-limit` allows. */
const BYTES_MAX = 2000 * 2 ** 20;
const NO_BYTES = Buffer.alloc(0);

const NO_ROOM = new ReplyError("OOM this request is larger than the room left in the engine's heap.");

/** The last buffer in which a long request was put together, and which all the inboxes of a thread share. */
let spareAssembly: Buffer = NO_BYTES;
const SPARE_BYTES_MAX = LARGE_PIECE_BYTES + 2 * INPUT_PIECE_BYTES;

/** A client gets the spare buffer only if it would get half as much anyway, so that a few bytes cannot hold on to it. */
function allocate(capacity: number): Buffer {
  const spare = spareAssembly;
  if (spare.length < capacity || spare.length > 2 * capacity) return Buffer.allocUnsafe(capacity);
  spareAssembly = NO_BYTES;
  return spare;
}

/** One client's input, in order. Only the oldest piece is parsed: the rest stay bytes, off the heap. */
export class Inbox {
  /** The size of the whole requests that are not parsed yet. */
  queuedBytes = 0;
  /** The last `take` gave nothing, because there is no room yet to parse the next request. */
  lacksRoom = false;
  /** The client will send no more. */
  hasEnded = false;

  private fragmentBytes = 0;
  private parsed: Request | undefined;
  private first: Waiting | undefined;
  private last: Waiting | undefined;
  /** Holds the request that is still arriving. */
  private assembly: Buffer = NO_BYTES;

  constructor(
    private readonly engine: EngineCore,
    private readonly client: HostClient,
  ) {}

  /** The input that has arrived and is not parsed yet. */
  get bytes(): number {
    return this.queuedBytes + this.fragmentBytes;
  }

  get isOverLimit(): boolean {
    return this.bytes > Math.min(this.engine.settings.values["client-query-buffer-limit"], BYTES_MAX);
  }

  /** A client that has stopped sending still gets its replies, but is handed nothing that it had blocked for. */
  get isFinished(): boolean {
    const { client } = this;
    return client.isClosing || (this.hasEnded && (client.isWaiting ? this.engine.isBlocked(client) : this.isEmpty));
  }

  get isEmpty(): boolean {
    return this.parsed === undefined && this.first === undefined;
  }

  /** The next request if it is already parsed. Unlike `peek`, this does no work. */
  get ready(): Request | undefined {
    return this.parsed;
  }

  /** Adds part of a request. Room is made for the `awaitedBytes` too, so that a large value is not copied again. */
  addFragment(bytes: Buffer, start: number, end: number, awaitedBytes: number): void {
    const length = this.fragmentBytes + end - start;
    const announced = length + awaitedBytes + INPUT_PIECE_BYTES;
    const wanted = Math.max(announced, Math.floor(1.5 * length));
    this.gather(bytes, start, end, Math.min(wanted, TRUSTED_GROWTH * length));
  }

  addRequests(bytes: Buffer, start: number, end: number): void {
    if (this.fragmentBytes === 0 && this.isEmpty) {
      this.parsed = parseRequests(bytes, start, end);
      return;
    }
    this.gather(bytes, start, end, this.fragmentBytes + end - start);
    const { assembly } = this;
    const gathered = assembly.subarray(0, this.fragmentBytes);
    this.assembly = NO_BYTES;
    this.fragmentBytes = 0;
    if (this.isEmpty && gathered.length <= LARGE_PIECE_BYTES) {
      this.parsed = parseRequests(gathered, 0, gathered.length);
      if (assembly.length <= SPARE_BYTES_MAX) spareAssembly = assembly;
      return;
    }
    // A queued piece is copied out of a buffer that is mostly empty, since only its length counts to the limit.
    const whole = this.isEmpty || 2 * gathered.length >= assembly.length ? gathered : Buffer.from(gathered);
    this.queuedBytes += whole.length + PIECE_OVERHEAD_BYTES;
    this.append(whole);
  }

  addAction(action: () => void): void {
    this.append(action);
  }

  /** Answers malformed input and drops the client. An empty complaint gets no answer. */
  complain(complaint: string): void {
    const { engine, client } = this;
    if (complaint !== "") client.reply(err(`Protocol error: ${complaint}`));
    engine.log("verbose", `Closing ${client.connection.address}: ${complaint || "it sent an HTTP request"}`);
    engine.disconnect(client);
  }

  take(): Request | undefined {
    const request = this.parsed ?? this.peek();
    this.parsed = request?.next;
    return request;
  }

  /** Does any actions that are due, and returns the next request. Call it only when the client can run one. */
  peek(): Request | undefined {
    while (this.parsed === undefined && this.first !== undefined) {
      const { item, next } = this.first;
      const room = typeof item === "function" ? "enough" : this.roomFor(item);
      this.lacksRoom = room === "later";
      if (this.lacksRoom) return undefined;
      this.first = next;
      if (next === undefined) this.last = undefined;
      if (typeof item === "function") {
        item();
      } else {
        this.queuedBytes -= item.length + PIECE_OVERHEAD_BYTES;
        this.parse(item, room === "enough");
      }
    }
    return this.parsed;
  }

  /** Turns what is parsed back into bytes if the heap is short, since many waiting clients could fill it. */
  shelve(): void {
    if (this.parsed === undefined || this.engine.memory.admitsData(PARSED_PIECE_BYTES)) return;
    const item = encodeRequests(this.parsed);
    this.parsed = undefined;
    this.queuedBytes += item.length + PIECE_OVERHEAD_BYTES;
    this.first = { item, next: this.first };
    this.last ??= this.first;
  }

  clear(): void {
    this.parsed = this.first = this.last = undefined;
    this.assembly = NO_BYTES;
    this.queuedBytes = this.fragmentBytes = 0;
  }

  private gather(bytes: Buffer, start: number, end: number, capacity: number): void {
    if (this.fragmentBytes + end - start > this.assembly.length) {
      const larger = allocate(capacity);
      this.assembly.copy(larger, 0, 0, this.fragmentBytes);
      this.assembly = larger;
    }
    this.fragmentBytes += copyBytes(bytes, start, end, this.assembly, this.fragmentBytes);
  }

  private roomFor(piece: Buffer) {
    return piece.length <= LARGE_PIECE_BYTES
      ? "enough"
      : this.engine.roomForRequest(firstName(piece), parsedBytes(piece));
  }

  private parse(piece: Buffer, fits: boolean): void {
    const bytes = fits ? piece : withoutFirstRequest(piece);
    this.parsed = parseRequests(bytes, 0, bytes.length);
    if (!fits) this.engine.refuse(this.client, NO_ROOM);
  }

  private append(item: Waiting["item"]): void {
    const waiting = { item, next: undefined };
    if (this.last === undefined) this.first = waiting;
    else this.last.next = waiting;
    this.last = waiting;
  }
}
