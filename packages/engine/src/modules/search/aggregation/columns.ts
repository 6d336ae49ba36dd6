import { clip } from "../../../base/protocol/errors.js";
import type { Document } from "../documents/document.js";
import { failure } from "../errors.js";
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

  /** `loadImplicitly` is asked for a property that no step has made, and returns whether it has added it. */
  constructor(private readonly loadImplicitly: (name: string) => boolean = () => false) {}

  has(name: string): boolean {
    return this.places.has(name);
  }

  /** Returns the place of a column, which may be new. */
  add(name: string): number {
    const place = this.places.get(name) ?? this.places.size;
    this.places.set(name, place);
    return place;
  }

  /** Throws if rows cannot have the property. `complain` gives the error's text. */
  reader(name: string, complain = (quoted: string) => `Property ${quoted} not loaded nor in pipeline`): Reader {
    if (!this.has(name) && !this.loadImplicitly(name)) throw failure(complain(`\`${clip(name)}\``));
    const place = this.add(name);
    return (row) => row.cells[place];
  }

  fieldsOf({ cells, contents = [] }: Row): [string, Cell | undefined][] {
    const named = Array.from(this.places, ([name, place]): [string, Cell | undefined] => [name, cells[place]]);
    return named.concat(contents.filter(([name]) => !this.has(name)));
  }
}
