import { FINEST_LEVEL, interleave, LATITUDE, LONGITUDE, type Point } from "./grid.js";
import { degreesEast, degreesNorth, type Shape } from "./sphere.js";

// A search reads the cell of its centre and up to eight neighbours. The size and order of those cells are Redis's,
// because they decide the order of an unsorted reply, and which members COUNT ANY finds.

const HALF_EQUATOR_METRES = 20037726.37;
const NEIGHBOURS = [
  { east: 0, north: 0 },
  { east: 0, north: 1 },
  { east: 0, north: -1 },
  { east: 1, north: 0 },
  { east: -1, north: 0 },
  { east: 1, north: 1 },
  { east: -1, north: 1 },
  { east: 1, north: -1 },
  { east: -1, north: -1 },
];

/** From `min` up to, but not including, `max`. */
interface ScoreRange {
  readonly min: number;
  readonly max: number;
}

/** A shape's extent along one axis, relative to the cell that holds its centre. */
class Extent {
  constructor(
    private readonly axis: typeof LONGITUDE,
    private readonly centre: number,
    private readonly reach: number,
  ) {}

  /** The cell that is `step` away. The grid wraps around. */
  cell(step: number, level: number): number {
    const own = this.axis.cellAt(this.centre, level);
    return step === 0 ? own : (own + step) & (2 ** level - 1);
  }

  /** Whether the shape ends within the cells on either side. */
  fitsNeighbours(level: number): boolean {
    const { axis, centre, reach } = this;
    const start = axis.edgeOf(this.cell(-1, level), level);
    return start <= centre - reach && centre + reach <= axis.edgeOf(this.cell(1, level) + 1, level);
  }

  /** Whether the shape reaches the cell that is `step` away. */
  touches(step: number, level: number): boolean {
    const cell = this.cell(0, level);
    if (step === 0 || level === 1) return true;
    if (step > 0) return this.axis.edgeOf(cell + 1, level) <= this.centre + this.reach;
    return this.axis.edgeOf(cell, level) >= this.centre - this.reach;
  }
}

/** Cells are narrower near the poles, so a coarser level is needed there. */
function levelFor({ halfWidth, halfHeight, isRound }: Shape, latitude: number): number {
  const radius = isRound ? halfWidth : Math.hypot(halfWidth, halfHeight);
  const halvings = Math.ceil(Math.log2(HALF_EQUATOR_METRES / radius));
  const polar = [66, 80].filter((parallel) => Math.abs(latitude) > parallel).length;
  return Math.min(Math.max(halvings - 1 - polar, 1), FINEST_LEVEL);
}

/** Returns ranges of scores that cover a shape, and that do not overlap. */
export function coveringRanges(shape: Shape, { longitude, latitude }: Point): ScoreRange[] {
  const northReach = degreesNorth(shape.halfHeight);
  const rows = new Extent(LATITUDE, latitude, northReach);
  const columns = new Extent(LONGITUDE, longitude, degreesEast(shape.halfWidth, Math.abs(latitude) + northReach));
  const estimate = levelFor(shape, latitude);
  const fits = rows.fitsNeighbours(estimate) && columns.fitsNeighbours(estimate);
  const level = fits ? estimate : Math.max(estimate - 1, 1);

  const cells = NEIGHBOURS.filter(({ east, north }) => columns.touches(east, level) && rows.touches(north, level)).map(
    ({ east, north }) => interleave(columns.cell(east, level), rows.cell(north, level)),
  );
  const scoresPerCell = 4 ** (FINEST_LEVEL - level);
  return Array.from(new Set(cells), (cell) => ({ min: cell * scoresPerCell, max: (cell + 1) * scoresPerCell }));
}
