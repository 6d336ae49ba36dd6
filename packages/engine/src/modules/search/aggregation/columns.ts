import type { Document } from "../documents/document.js";
import type { Cell, Cells } from "../expressions/cells.js";

export interface Row {
  /** The values, each at its column's place. */
  readonly cells: Cells;
  /** The document's id, until GROUPBY has made new rows. */
  readonly id?: number;
  /** It is read when it is first needed. */
  document?: Document;
  /** What LOAD * has loaded. */
  contents?: [string, Cell][];
}

export type Reader = (row: Row) => Cell | undefined;

/** The properties that rows have at some point of a pipeline, in the order in which a reply has them. */
export class Columns {
  private readonly places = new Map<string, number>();

  has(name: string): boolean {
    return this.places.has(name);
  }

  /** Returns the place of a column, which may be new. */
  add(name: string): number {
    const place = this.places.get(name) ?? this.places.size;
    this.places.set(name, place);
    return place;
  }

  fieldsOf({ cells, contents = [] }: Row): [string, Cell | undefined][] {
    const named = Array.from(this.places, ([name, place]): [string, Cell | undefined] => [name, cells[place]]);
    return named.concat(contents.filter(([name]) => !this.has(name)));
  }
}
