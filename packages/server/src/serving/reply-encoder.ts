import { type Protocol, type Reply, RespWriter } from "@onelane/engine/border";
import { PAYLOAD_BYTES_MAX } from "../channel/ring.js";

export interface Recipient {
  /** Takes the first `length` bytes, to send once the journal is stored up to `position`. False if it wants no more. */
  deliver(bytes: Buffer, length: number, position: number): boolean;
}

const UNWANTED = new Error("The rest of this reply is not wanted");

/** Encodes replies for one client after another, and passes on each client's consecutive replies as one record. */
export class ReplyEncoder extends RespWriter {
  private recipient: Recipient | undefined;
  private position = 0;
  private deliveredBytes = 0;

  constructor() {
    super(Buffer.allocUnsafeSlow(PAYLOAD_BYTES_MAX));
  }

  get isHalfFull(): boolean {
    return 2 * this.length > PAYLOAD_BYTES_MAX;
  }

  isFor(recipient: Recipient): boolean {
    return recipient === this.recipient;
  }

  /** Passes on what it holds, and starts a new record. */
  begin(recipient: Recipient): void {
    this.flush();
    this.recipient = recipient;
  }

  /** Returns the reply's length. */
  encode(recipient: Recipient, reply: Reply, protocol: Protocol, position: number): number {
    if (recipient !== this.recipient) this.begin(recipient);
    const start = this.deliveredBytes + this.length;
    if (position > this.position) this.position = position;
    try {
      this.writeReply(reply, protocol);
    } catch (error) {
      if (error !== UNWANTED) throw error;
    }
    return this.deliveredBytes + this.length - start;
  }

  flush(): void {
    this.deliver();
    this.recipient = undefined;
    this.position = 0;
  }

  protected override makeRoom(): void {
    if (!this.deliver()) throw UNWANTED;
  }

  private deliver(): boolean {
    const { length } = this;
    this.length = 0;
    this.deliveredBytes += length;
    return length === 0 || (this.recipient?.deliver(this.buffer, length, this.position) ?? false);
  }
}
