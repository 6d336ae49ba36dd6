// Globals. They are read-only, so each name, and each "library.field", is given a numbered slot that translated code
// reads directly. The numbers are shared by all environments, and only the host can add a name.
import { runtimeError } from "./error.js";
import { LuaTable } from "./table.js";
import { type LuaValue, toText } from "./values.js";

const slotNumbers = new Map<string, number>();

const variableNames = new Set<string>();

/** The slot of a global, or of a field in a global table. */
export const slotOf = (name: string, field?: string): number | undefined =>
  slotNumbers.get(field === undefined ? name : `${name}.${field}`);

/** Whether a global, or a field in one, is the same in all the runs of an environment. */
export const isFixedGlobal = (name: string, field?: string): boolean =>
  !variableNames.has(name) && slotOf(name, field) !== undefined;

function makeReadOnly(table: LuaTable): void {
  if (table.isReadOnly) return;
  table.isReadOnly = true;
  if (table.metatable) makeReadOnly(table.metatable);
  for (const [, value] of table) if (value instanceof LuaTable) makeReadOnly(value);
}

function refuseMissingField(_table: LuaValue, key: LuaValue): never {
  const name = toText(key);
  if (name === undefined) throw runtimeError("Second argument to luaProtectedTableError must be a string or number");
  throw runtimeError(`Script attempted to access nonexistent global variable '${name}'`);
}

/** A table in which reading a missing field is the error that reading a missing global is. */
export function strictTable(fields: Readonly<Record<string, LuaValue>>): LuaTable {
  const table = LuaTable.fromRecord(fields);
  table.metatable = LuaTable.fromRecord({ __index: refuseMissingField });
  return table;
}

export class Environment {
  readonly table: LuaTable;
  readonly slots: LuaValue[] = [];

  /** Makes the given tables read-only, at every depth. A global named `_G` becomes the table of globals itself. */
  constructor(globals: Readonly<Record<string, LuaValue>>) {
    this.table = strictTable(globals);
    if ("_G" in globals) this.table.set("_G", this.table);
    makeReadOnly(this.table);
    for (const [name, value] of this.table) {
      this.slots[this.claimSlot(`${name}`)] = value;
      if (!(value instanceof LuaTable) || value === this.table) continue;
      for (const [field, member] of value) {
        if (typeof field === "string") this.slots[this.claimSlot(`${name}.${field}`)] = member;
      }
    }
  }

  /** Adds a global that the host changes between runs, and returns its setter. A table put there stays writable. */
  variable(name: string): (value: LuaValue) => void {
    const { slots, table } = this;
    variableNames.add(name);
    const slot = this.claimSlot(name);
    const valueAt = table.reserveField(name);
    return (value) => {
      slots[slot] = value;
      table.entries[valueAt] = value;
    };
  }

  private claimSlot(name: string): number {
    const slot = slotNumbers.get(name) ?? slotNumbers.size;
    slotNumbers.set(name, slot);
    while (this.slots.length <= slot) this.slots.push(undefined);
    return slot;
  }
}

/** The globals of the run in progress. */
export const globals: { table: LuaTable; slots: readonly LuaValue[] } = { table: new LuaTable(), slots: [] };
