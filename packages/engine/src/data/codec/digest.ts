import { createHash } from "node:crypto";

const DIGEST_BYTES = 20;

const sha1 = (data: string | Buffer) =>
  (typeof data === "string" ? createHash("sha1").update(data, "latin1") : createHash("sha1").update(data)).digest();

/** The checksum of DEBUG DIGEST. It is computed as Redis's is, so that the data of two servers can be compared. */
export class Digest {
  bytes = Buffer.alloc(DIGEST_BYTES);

  /** Adds data so that the order of the calls makes no difference, as for a set's members. */
  xor(data: string | Buffer): this {
    for (const [at, byte] of sha1(data).entries()) this.bytes[at] ^= byte;
    return this;
  }

  /** Adds data so that the order of the calls matters, as for a list's elements. */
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
