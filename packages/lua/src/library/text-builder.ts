import { checkStringLength, reserve, spend } from "../runtime/budget.js";
import { flatten, LAZY_STRING_LENGTH_MAX } from "../runtime/operators.js";

/** Pieces are joined into one block this often, because a lazily joined string takes 32 bytes for each piece. */
const BLOCK_LENGTH = 16 * 1024;
const STEPS_PER_PIECE = 4;

/** Builds a string from pieces, within the limits on time, memory and length. */
export class TextBuilder {
  private blocks = "";
  private recent = "";

  add(piece: string): void {
    spend(STEPS_PER_PIECE);
    if (piece === "") return;
    if (this.recent.length + piece.length < BLOCK_LENGTH) {
      this.recent += piece;
      return;
    }
    checkStringLength(this.blocks.length + this.recent.length + piece.length);
    reserve(this.recent.length + piece.length);
    this.blocks += flatten(this.recent + piece);
    this.recent = "";
  }

  finish(): string {
    const length = this.blocks.length + this.recent.length;
    if (length <= LAZY_STRING_LENGTH_MAX) return this.recent;
    checkStringLength(length);
    reserve(length);
    return flatten(this.blocks + this.recent);
  }
}
