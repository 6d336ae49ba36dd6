import { codedError, engineShareBytes, isKeyword } from "@onelane/engine/border";
import { CommandParser } from "./commands.js";

/** A transaction of up to this size stays parsed, which saves reading it twice. */
const PARSED_BYTES_MAX = 64 * 1024;

export interface UnitSink {
  apply(command: string[]): void;
  /** Calls `applyAll`, which passes the commands between a MULTI and its EXEC to `apply`. */
  applyTogether(applyAll: () => void): void;
  /** Is shown each command that starts to wait for its EXEC, in which a long word may be empty. */
  hold?(command: string[], bytes: number): void;
  /** Is told before this many bytes are allocated, and that others may have become garbage. */
  makeRoom(bytes: number): void;
}

interface OpenTransaction {
  /** They start after the MULTI, and the last may go on past the EXEC. */
  readonly pieces: Uint8Array[];
  /** Where in the stream the first starts. */
  readonly position: number;
  commandCount: number;
  parsed: string[][] | undefined;
}

/**
 * Reads commands that may end inside a transaction, as a Redis AOF or a primary's stream may. An open transaction waits
 * as its bytes, since the objects for a short command take ten times as much.
 */
export class UnitReader {
  /** The bytes up to the end of the latest command or transaction that is whole, even while that is being applied. */
  wholeBytes = 0;

  private readonly parser: CommandParser;
  private readonly heldBytesMax = engineShareBytes();
  private open: OpenTransaction | undefined;
  private piece: Uint8Array = new Uint8Array();
  private fedBytes = 0;
  private readBytes = 0;

  constructor(private readonly sink: UnitSink) {
    this.parser = new CommandParser((command, bytes) => this.take(command, bytes), {
      makeRoom: (bytes) => sink.makeRoom(bytes),
      isUnwanted: (length) => this.open !== undefined && length > PARSED_BYTES_MAX,
    });
  }

  /** Whether the bytes so far stop short of the end of a command or of a transaction. */
  get isCutShort(): boolean {
    return this.wholeBytes < this.fedBytes;
  }

  /** How many commands wait for an EXEC, or undefined outside a transaction. */
  get queuedCommands(): number | undefined {
    return this.open?.commandCount;
  }

  /** It may keep the piece, so that must not be written again. */
  feed(piece: Uint8Array): void {
    if (this.open !== undefined && this.fedBytes - this.open.position > this.heldBytesMax)
      throw codedError("too-large", "One transaction does not fit in this machine's memory");
    this.piece = piece;
    this.fedBytes += piece.length;
    this.open?.pieces.push(piece);
    this.parser.feed(piece);
  }

  private take(command: string[], bytes: number): void {
    const { open, sink } = this;
    const is = (name: string) => command.length === 1 && isKeyword(command[0], name);
    this.readBytes += bytes;
    if (open === undefined && is("multi")) {
      const rest = this.piece.subarray(this.piece.length - (this.fedBytes - this.readBytes));
      this.open = { pieces: [rest], position: this.readBytes, commandCount: 0, parsed: [] };
    } else if (open === undefined) {
      this.wholeBytes = this.readBytes;
      sink.apply(command);
    } else if (is("exec") || is("discard")) {
      this.open = undefined;
      this.wholeBytes = this.readBytes;
      if (is("exec")) sink.applyTogether(() => this.applyAll(open, this.readBytes - bytes - open.position));
    } else {
      sink.hold?.(command, bytes);
      open.commandCount++;
      if (this.readBytes - open.position > PARSED_BYTES_MAX) open.parsed = undefined;
      open.parsed?.push(command);
    }
  }

  private applyAll({ pieces, parsed }: OpenTransaction, bytes: number): void {
    const { sink } = this;
    if (parsed !== undefined) {
      for (const command of parsed) sink.apply(command);
      return;
    }
    const parser = new CommandParser((command) => sink.apply(command), { makeRoom: (more) => sink.makeRoom(more) });
    // Each piece is let go once it has been applied, so that the data can grow into its room.
    pieces.reverse();
    for (let left = bytes; left > 0; ) {
      const piece = (pieces.pop() as Uint8Array).subarray(0, left);
      sink.makeRoom(piece.length);
      parser.feed(piece);
      left -= piece.length;
    }
  }
}
