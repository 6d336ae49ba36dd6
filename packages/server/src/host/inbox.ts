import type { EngineCore } from "@onelane/engine/host";
import { encodeRequests, parsedBytes, parseRequests, type Request, withoutFirstRequest } from "../protocol/requests.js";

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
const PARSED_PIECE_BYTES = 512 * 1024;

/** One client's input, in order. Only the oldest piece is parsed: the rest stay bytes, off the heap. */
export class Inbox {
  /** Of whole requests that are not parsed yet. */
  queuedBytes = 0;
  /** Of the request that is still arriving. */
  fragmentBytes = 0;

  private parsed: Request | undefined;
  private first: Waiting | undefined;
  private last: Waiting | undefined;
  private fragments: Buffer[] = [];

  /** `refuse` answers a request that there is no room to parse. */
  constructor(
    private readonly guard: EngineCore["memory"],
    private readonly refuse: () => void,
  ) {}

  get isEmpty(): boolean {
    return this.parsed === undefined && this.first === undefined;
  }

  /** What `take` will give with nothing to parse or do first. */
  get ready(): Request | undefined {
    return this.parsed;
  }

  addFragment(bytes: Buffer): void {
    this.fragments.push(Buffer.from(bytes));
    this.fragmentBytes += bytes.length + PIECE_OVERHEAD_BYTES;
  }

  addRequests(bytes: Buffer, start: number, end: number): void {
    if (this.fragmentBytes === 0 && this.isEmpty) {
      this.parsed = parseRequests(bytes, start, end);
      return;
    }
    const whole = Buffer.concat([...this.fragments, bytes.subarray(start, end)]);
    this.fragments = [];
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
      this.first = next;
      if (next === undefined) this.last = undefined;
      if (typeof item === "function") {
        item();
      } else {
        this.queuedBytes -= item.length + PIECE_OVERHEAD_BYTES;
        this.parse(item);
      }
    }
    const request = this.parsed;
    this.parsed = request?.next;
    return request;
  }

  /** Turns what is parsed back into bytes if the heap is short, since many waiting clients could fill it. */
  shelve(): void {
    if (this.parsed === undefined || this.guard.admitsData(PARSED_PIECE_BYTES)) return;
    const item = encodeRequests(this.parsed);
    this.parsed = undefined;
    this.queuedBytes += item.length + PIECE_OVERHEAD_BYTES;
    this.first = { item, next: this.first };
    this.last ??= this.first;
  }

  clear(): void {
    this.parsed = this.first = this.last = undefined;
    this.fragments = [];
    this.queuedBytes = this.fragmentBytes = 0;
  }

  private parse(piece: Buffer): void {
    const fits = piece.length <= LARGE_PIECE_BYTES || this.guard.admitsScratch(parsedBytes(piece));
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
