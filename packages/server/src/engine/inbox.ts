import { parseRequests, type Request } from "./requests.js";

interface Waiting {
  /** Whole requests, or something to do once the requests before it have run. */
  readonly item: Buffer | (() => void);
  next: Waiting | undefined;
}

/** Many small pieces must not take more memory than the limit on their bytes suggests. */
const PIECE_OVERHEAD_BYTES = 128;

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

  get isEmpty(): boolean {
    return this.parsed === undefined && this.first === undefined;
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
        this.parsed = parseRequests(item, 0, item.length);
      }
    }
    const request = this.parsed;
    this.parsed = request?.next;
    return request;
  }

  clear(): void {
    this.parsed = this.first = this.last = undefined;
    this.fragments = [];
    this.queuedBytes = this.fragmentBytes = 0;
  }

  private append(item: Waiting["item"]): void {
    const waiting = { item, next: undefined };
    if (this.last === undefined) this.first = waiting;
    else this.last.next = waiting;
    this.last = waiting;
  }
}
