import { createHash } from "node:crypto";

const DIGEST_BYTES = 20;

const sha1 = (data: string | Buffer) =>
  (typeof data === "string" ? createHash("sha1").update(data, "latin1") : createHash("sha1").update(data)).digest();

/** The sum behind DEBUG DIGEST. It is made as Redis makes its own, so that two servers' data can be compared. */
export class Digest {
  bytes = Buffer.alloc(DIGEST_BYTES);

  /** For the parts of something whose order makes no difference. */
  xor(data: string | Buffer): this {
    for (const [at, byte] of sha1(data).entries()) this.bytes[at] ^= byte;
    return this;
  }

  /** For parts whose order counts. */
  mix(data: string | Buffer): this {
    this.bytes = sha1(this.xor(data).bytes);
    return this;
  }

  mixNumber(value: number): this {
    const bytes = Buffer.alloc(4);
    bytes.writeUInt32BE(value);
    return this.mix(bytes);
  }

  toString(): string {
    return this.bytes.toString("hex");
  }
}
