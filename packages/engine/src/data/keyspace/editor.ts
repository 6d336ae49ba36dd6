import { PackedList } from "../../base/structures/packed-list.js";
import type { Database, Inverse } from "./database.js";
import type { Container, ContainerClass } from "./value.js";

const packedCountOf = ({ packedText }: Container) => (packedText === undefined ? -1 : PackedList.lengthOf(packedText));

/**
 * The only way to change a container. Each type's editor adds a few mutators, which all take the form
 * `open()`, change, `changed(inverse)`. A mutator that finds nothing to do calls neither.
 *
 * An editor lasts for one command. The key is created by the first change, and removed by `finish` if left empty.
 */
export abstract class Editor<T extends Container> {
  protected value: T | undefined;
  private isAnnounced = false;
  private isChanged = false;
  private bytesBefore = 0;
  /** The number of elements before the change, if the value was packed, and otherwise -1. */
  private packedCountBefore = -1;
  private rdbVersionBefore: Container["rdbVersion"];

  /** `value` is what the key holds now. */
  protected constructor(
    protected readonly db: Database,
    readonly key: string,
    private readonly type: ContainerClass<T>,
    value: T | undefined,
  ) {
    this.value = value;
  }

  /** Publishes the notification `event` and removes a key left empty, if anything has changed since the last call. */
  finish(event: string, subkeys?: readonly string[]): void {
    if (!this.isChanged || this.value === undefined) return;
    this.isChanged = false;
    this.db.notify(this.value.type, event, this.key, subkeys);
    if (!this.value.isExhausted) return;
    this.db.removeAfterEdit(this.key, this.isDiscarding);
    this.db.notify("generic", "del", this.key);
    this.value = undefined;
  }

  /** Whether the changes are an expiry, which is no client's doing. */
  protected get isDiscarding(): boolean {
    return false;
  }

  protected get isUndoable(): boolean {
    return this.db.shared.undo.isActive;
  }

  /** Returns the value, ready to be changed. */
  protected open(): T {
    const value = this.openUnwatched();
    if (!this.isAnnounced) this.db.shared.observer.keyChanged(this.db.index, this.key, this.isDiscarding);
    this.isAnnounced = true;
    return value;
  }

  /** Like `open`, for the changes that Redis hides from WATCH and tracking: those to a stream's consumer groups. */
  protected openUnwatched(): T {
    if (this.value === undefined) {
      this.value = new this.type();
      this.install(this.value);
    } else {
      this.db.beginEdit(this.key);
    }
    this.bytesBefore = this.value.bytes;
    this.packedCountBefore = packedCountOf(this.value);
    this.rdbVersionBefore = this.value.rdbVersion;
    return this.value;
  }

  protected changed(inverse: Inverse<T>): void {
    const { db, key, bytesBefore: bytes, packedCountBefore, rdbVersionBefore: rdbVersion } = this;
    const value = this.value as T;
    this.isChanged = true;
    if (packedCountBefore >= 0) db.endPackedEdit(key, value, packedCountOf(value) > packedCountBefore, inverse);
    else if ((rdbVersion ?? value.rdbVersion) === undefined) db.endEdit(value, bytes, inverse);
    else db.endTrackedEdit(key, value, { bytes, rdbVersion }, inverse);
  }

  /** Puts a value under the key, as part of the change that follows. */
  protected install(value: T, expiry?: "keep"): void {
    this.db.createForEdit(this.key, value, expiry);
    this.isAnnounced = true;
  }
}
