import { type Protocol, type Reply, RespWriter } from "@onelane/engine/border";
import { FEW_CLIENTS } from "../channel/adaptive-wait.js";
import { PAYLOAD_BYTES_MAX } from "../channel/ring.js";
import type { Recipient } from "./reply-encoder.js";

/** Roughly the time of one write to a socket. Messages wait for more at most as long as sending them would take. */
const WRITE_MS = 0.005;
const FULL = new Error("The page has no room for this message");

/** The messages that wait for one client, as runs of bytes on a page. Adjacent messages form one run. */
export class Mailbox {
  /** Starts and ends, alternating. */
  readonly runs: number[] = [];
  page: Page | undefined;
  /** The journal position that the latest of them depends on. */
  position = 0;

  constructor(readonly recipient: Recipient) {}
}

/** Messages in one protocol, one after another. */
class Page extends RespWriter {
  /** The message that was added last, and where it starts. */
  latest: Reply | undefined;
  start = 0;

  constructor(private readonly protocol: Protocol) {
    super(Buffer.allocUnsafeSlow(PAYLOAD_BYTES_MAX));
  }

  get bytes(): Buffer {
    return this.buffer;
  }

  get end(): number {
    return this.length;
  }

  /** False if there is no room for it. */
  add(message: Reply): boolean {
    const start = this.length;
    try {
      this.writeReply(message, this.protocol);
    } catch (error) {
      if (error !== FULL) throw error;
      this.length = start;
      return false;
    }
    this.latest = message;
    this.start = start;
    return true;
  }

  clear(): void {
    this.latest = undefined;
    this.length = 0;
  }

  protected override makeRoom(): void {
    throw FULL;
  }
}

/** Encodes a message once for all its subscribers, and gathers a burst so that it reaches each of them in one write. */
export class MessageBoard {
  private readonly pages = { 2: new Page(2), 3: new Page(3) };
  private readonly joined = Buffer.allocUnsafeSlow(PAYLOAD_BYTES_MAX);
  /** The mailboxes that have been given a message since the pages were cleared. */
  private mailboxes: Mailbox[] = [];
  private firstPostedMs = 0;
  private tooLong: Reply | undefined;

  constructor(
    private readonly engine: { readonly lapMs: number; readonly journal: { readonly positionForReply: number } },
    /** Holds replies that came before the messages, and so must leave first. */
    private readonly replies: { flush(): void },
  ) {}

  /** Whether the messages should go now, though more requests are waiting to run. */
  get isDue(): boolean {
    return this.engine.lapMs - this.firstPostedMs >= this.mailboxes.length * WRITE_MS;
  }

  get isFannedOut(): boolean {
    return this.mailboxes.length > FEW_CLIENTS;
  }

  /** Returns false if the message must be sent like a reply: it exceeds a page, or this client has just had it. */
  post(mailbox: Mailbox, message: Reply, protocol: Protocol): boolean {
    const page = this.pages[protocol];
    if (message !== page.latest && !this.encode(page, message)) return false;
    if (mailbox.page !== page) {
      this.empty(mailbox);
      if (this.mailboxes.push(mailbox) === 1) this.firstPostedMs = this.engine.lapMs;
      mailbox.page = page;
    }
    const { runs } = mailbox;
    if (runs.length > 0 && runs[runs.length - 1] === page.start) runs[runs.length - 1] = page.end;
    else if (runs.length > 0 && runs[runs.length - 1] === page.end) return false;
    else runs.push(page.start, page.end);
    mailbox.position = this.engine.journal.positionForReply;
    return true;
  }

  /** Sends one client's messages. Call it before that client is sent anything else. */
  empty(mailbox: Mailbox): void {
    const { page, runs } = mailbox;
    if (page === undefined || runs.length === 0) return;
    this.replies.flush();
    const isAtStart = runs.length === 2 && runs[0] === 0;
    let length = isAtStart ? runs[1] : 0;
    for (let at = 0; !isAtStart && at < runs.length; at += 2) {
      length += page.bytes.copy(this.joined, length, runs[at], runs[at + 1]);
    }
    runs.length = 0;
    mailbox.recipient.deliver(isAtStart ? page.bytes : this.joined, length, mailbox.position);
  }

  /** Returns how many clients had messages. */
  flush(): number {
    const { length } = this.mailboxes;
    this.tooLong = undefined;
    if (length === 0) return 0;
    for (const mailbox of this.mailboxes) {
      this.empty(mailbox);
      mailbox.page = undefined;
    }
    this.mailboxes = [];
    this.pages[2].clear();
    this.pages[3].clear();
    return length;
  }

  private encode(page: Page, message: Reply): boolean {
    if (message === this.tooLong) return false;
    if (page.add(message)) return true;
    this.flush();
    if (page.add(message)) return true;
    this.tooLong = message;
    return false;
  }
}
