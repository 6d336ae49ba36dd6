import {
  type EngineCore,
  encodeRequests,
  firstName,
  parsedBytes,
  parseRequests,
  type Request,
  withoutFirstRequest,
} from "@onelane/engine/border";
import { copyBytes, PAYLOAD_BYTES_MAX } from "../channel/ring.js";

interface Waiting {
  /** Whole requests, or something to do once the requests before it have run. */
  readonly item: Buffer | (() => void);
  next: Waiting | undefined;
}

/** Many small pieces must not take more memory than the limit on their bytes suggests. */
const PIECE_OVERHEAD_BYTES = 128;
/** A piece beyond this starts with a request that spans several records. */
const LARGE_PIECE_BYTES = 256 * 1024;
/** About what a piece of the shortest requests takes once it is parsed. */
const PARSED_PIECE_BYTES = 1024 * 1024;
/** A client's word on what it will send is taken up to this many times what it has sent. */
const TRUSTED_GROWTH = 16;
const NO_BYTES = Buffer.alloc(0);

/** One client's input, in order. Only the oldest piece is parsed: the rest stay bytes, off the heap. */
export class Inbox {
  /** Of whole requests that are not parsed yet. */
  queuedBytes = 0;
  /** Of the request that is still arriving. */
  fragmentBytes = 0;
  /** The last `take` gave nothing, because there is no room yet to parse the next request. */
  lacksRoom = false;

  private parsed: Request | undefined;
  private first: Waiting | undefined;
  private last: Waiting | undefined;
  /** Holds that request. */
  private assembly = NO_BYTES;

  /** `refuse` answers a request that there is no room to parse. */
  constructor(
    private readonly engine: Pick<EngineCore, "memory" | "roomForRequest">,
    private readonly refuse: () => void,
  ) {}

  get isEmpty(): boolean {
    return this.parsed === undefined && this.first === undefined;
  }

  /** What `take` will give with nothing to parse or do first. */
  get ready(): Request | undefined {
    return this.parsed;
  }

  /** Room is made for the `awaitedBytes` and what may come with them, so that a large value is gathered in place. */
  addFragment(bytes: Buffer, start: number, end: number, awaitedBytes: number): void {
    const length = this.fragmentBytes + end - start;
    const announced = length + awaitedBytes + PAYLOAD_BYTES_MAX;
    const wanted = Math.max(announced, Math.floor(1.5 * length));
    this.gather(bytes, start, end, Math.min(wanted, TRUSTED_GROWTH * length));
  }

  addRequests(bytes: Buffer, start: number, end: number): void {
    if (this.fragmentBytes === 0 && this.isEmpty) {
      this.parsed = parseRequests(bytes, start, end);
      return;
    }
    this.gather(bytes, start, end, this.fragmentBytes + end - start);
    const gathered = this.assembly.subarray(0, this.fragmentBytes);
    // Pieces that pile up must not hold much more than they count for.
    const whole = this.isEmpty || 2 * gathered.length >= this.assembly.length ? gathered : Buffer.from(gathered);
    this.assembly = NO_BYTES;
    this.fragmentBytes = 0;
    this.queuedBytes += whole.length + PIECE_OVERHEAD_BYTES;
    this.append(whole);
  }

  addAction(action: () => void): void {
    this.append(action);
  }

  /** The next request, after doing any actions that come before it. */
  take(): Request | undefined {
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
    const request = this.parsed;
    this.parsed = request?.next;
    return request;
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
      const larger = Buffer.allocUnsafe(capacity);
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
    if (!fits) this.refuse();
  }

  private append(item: Waiting["item"]): void {
    const waiting = { item, next: undefined };
    if (this.last === undefined) this.first = waiting;
    else this.last.next = waiting;
    this.last = waiting;
  }
}
