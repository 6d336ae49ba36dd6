import { Output, type Writing } from "../codec/output.js";

/** An output for one large key, which is encoded a chunk at a time as the chunks are asked for. */
export class SlicedOutput extends Output {
  /** What has been written and not yet handed on. A long text waits here as it is, since strings never change. */
  private readonly pieces: (Buffer | string)[];

  constructor(private readonly chunkBytes: number) {
    const pieces: (Buffer | string)[] = [];
    super((piece) => pieces.push(piece));
    this.pieces = pieces;
  }

  override text(text: string): void {
    if (text.length < this.chunkBytes) {
      super.text(text);
    } else {
      if (this.size > 0) this.flush();
      this.pieces.push(text);
    }
  }

  /** Each chunk is in an ArrayBuffer of its own. */
  *chunks(writing: Writing): Generator<Uint8Array> {
    for (const _ of writing) {
      if (this.size >= this.chunkBytes) this.flush();
      if (this.pieces.length > 0) yield* this.takePieces();
    }
    if (this.size > 0) this.flush();
    yield* this.takePieces();
  }

  private *takePieces(): Generator<Uint8Array> {
    for (const piece of this.pieces.splice(0)) {
      if (typeof piece !== "string") yield piece;
      else
        for (let at = 0; at < piece.length; at += this.chunkBytes) yield encode(piece.slice(at, at + this.chunkBytes));
    }
  }
}

function encode(text: string): Buffer {
  const bytes = Buffer.allocUnsafeSlow(text.length);
  bytes.write(text, "latin1");
  return bytes;
}
