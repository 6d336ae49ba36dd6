const SEED = 0xadc83b19;
const FACTOR_HIGH = 0xc6a4a793 | 0;
const FACTOR_LOW = 0x5bd1e995;

/** 64 bits in two signed halves, since a bigint would allocate at every step. */
class Word {
  high = 0;
  low = 0;

  set(high: number, low: number): this {
    this.high = high;
    this.low = low;
    return this;
  }

  xor(high: number, low: number): this {
    return this.set(this.high ^ high, this.low ^ low);
  }

  /** XORs the word with itself shifted right by 47 bits. */
  fold(): this {
    return this.xor(0, this.high >>> 15);
  }

  scale(): this {
    const { high, low } = this;
    // The low half is multiplied 16 bits at a time, so that each product is exact in a double.
    const carry = ((low >>> 16) * FACTOR_LOW + Math.floor(((low & 0xffff) * FACTOR_LOW) / 2 ** 16)) / 2 ** 16;
    const upper = Math.floor(carry) + Math.imul(high, FACTOR_LOW) + Math.imul(low, FACTOR_HIGH);
    return this.set(upper | 0, Math.imul(low, FACTOR_LOW));
  }
}

function littleEndianAt(text: string, start: number): number {
  let value = 0;
  for (let at = Math.min(start + 4, text.length) - 1; at >= start; at--) value = (value << 8) | text.charCodeAt(at);
  return value;
}

/** Austin Appleby's MurmurHash64A, with the seed that Redis gives it for HyperLogLogs. */
export function murmurHash64(text: string): { readonly high: number; readonly low: number } {
  const hash = new Word().set(0, text.length).scale().xor(0, SEED);
  const block = new Word();
  for (let at = 0; at < text.length; at += 8) {
    block.set(littleEndianAt(text, at + 4), littleEndianAt(text, at));
    if (at + 8 <= text.length) block.scale().fold().scale();
    hash.xor(block.high, block.low).scale();
  }
  return hash.fold().scale().fold();
}
