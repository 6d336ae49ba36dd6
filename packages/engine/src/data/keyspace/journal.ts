import { GrowingWriter } from "../../base/protocol/growing-writer.js";

/** Whole units of work as RESP commands. It starts with SELECT, so it replays without the batches before it. */
export interface JournalBatch {
  /** The first chunk is the opening SELECT. A reader that has had the previous batch may skip it. */
  readonly chunks: Uint8Array[];
  readonly commands: number;
}

/** Why all the data has been replaced. After a "reload" it is the same as before. */
export type Replacement = "load" | "sync" | "reload";

/** A place inside the open unit. */
export interface JournalMark {
  readonly bytes: number;
  readonly commands: number;
  readonly dbIndex: number;
  readonly needs: number;
}

/** Returns a bit for each feature that a replica needs to apply a command. The journal only combines the bits. */
export type NeedsOf = (name: string, args: readonly string[]) => number;

const MULTI = Buffer.from("*1\r\n$5\r\nMULTI\r\n");
const selectCommand = (dbIndex: number) =>
  Buffer.from(`*2\r\n$6\r\nSELECT\r\n$${`${dbIndex}`.length}\r\n${dbIndex}\r\n`);

/**
 * The effects of commands, as deterministic Redis commands. A unit is what one command, transaction or script did. A
 * unit can be taken only once it has ended, and is wrapped in MULTI/EXEC if it holds several commands.
 */
export class Journal {
  /** Recording is off while nobody would take the batches, and while stored commands are replayed. */
  isRecording = false;
  /** Called when all the data is replaced, which is the one change that the journal holds no commands for. */
  onReplaced: ((cause: Replacement) => void) | undefined;
  needsOf: NeedsOf | undefined;
  /** The bits from `needsOf` that count only in a unit of several commands. */
  transactionOnlyNeeds = 0;
  /** What `needsOf` has said of the next batch's commands, taken together. */
  batchNeeds = 0;

  private readonly writer = new GrowingWriter();
  private dbIndex = 0;
  private unitCommands = 0;
  private unitNeeds = 0;

  private finishedBytes = 0;
  private finishedCommands = 0;
  private finishedDbIndex = 0;
  private batchOpening = selectCommand(0);
  private batchDbIndex = 0;

  get hasFinishedUnits(): boolean {
    return this.finishedCommands > 0;
  }

  /** All the bytes that have not been taken. */
  get pendingBytes(): number {
    return this.writer.size;
  }

  /** How long the next batch is so far, with or without the unit that is still open. */
  batchBytes(includesOpenUnit: boolean): number {
    const bytes = includesOpenUnit ? this.writer.size : this.finishedBytes;
    return bytes === 0 ? 0 : this.batchOpening.length + bytes;
  }

  record(dbIndex: number, name: string, args: readonly string[]): void {
    if (!this.isRecording) return;
    if (dbIndex !== this.dbIndex) {
      this.writer.writeCommand("SELECT", [String(dbIndex)]);
      this.dbIndex = dbIndex;
    }
    this.writer.writeCommand(name, args);
    this.unitCommands++;
    if (this.needsOf !== undefined) this.unitNeeds |= this.needsOf(name, args);
  }

  /** Forces a SELECT before the next command, for a reader that joins here and skips each batch's opening SELECT. */
  forgetDatabase(): void {
    this.dbIndex = -1;
  }

  mark(): JournalMark {
    const bytes = this.writer.size - this.finishedBytes;
    return { bytes, commands: this.unitCommands, dbIndex: this.dbIndex, needs: this.unitNeeds };
  }

  rewind(mark: JournalMark): void {
    this.writer.truncate(this.finishedBytes + mark.bytes);
    this.unitCommands = mark.commands;
    this.unitNeeds = mark.needs;
    this.dbIndex = mark.dbIndex;
  }

  endUnit(): void {
    if (this.unitCommands > 0) this.finishUnit();
  }

  /** Hands over the units that have ended since the last call. */
  take(): JournalBatch | undefined {
    if (!this.hasFinishedUnits) return undefined;
    const batch = {
      chunks: [this.batchOpening, this.writer.take(this.finishedBytes)],
      commands: this.finishedCommands,
    };
    this.finishedBytes = 0;
    this.finishedCommands = 0;
    this.batchNeeds = 0;
    if (this.batchDbIndex !== this.finishedDbIndex) {
      this.batchDbIndex = this.finishedDbIndex;
      this.batchOpening = selectCommand(this.batchDbIndex);
    }
    return batch;
  }

  private finishUnit(): void {
    if (this.unitCommands > 1) {
      this.writer.insert(this.finishedBytes, MULTI);
      this.writer.writeCommand("EXEC", []);
    } else {
      this.unitNeeds &= ~this.transactionOnlyNeeds;
    }
    this.finishedBytes = this.writer.size;
    this.finishedCommands += this.unitCommands;
    this.batchNeeds |= this.unitNeeds;
    this.finishedDbIndex = this.dbIndex;
    this.unitCommands = 0;
    this.unitNeeds = 0;
  }
}
