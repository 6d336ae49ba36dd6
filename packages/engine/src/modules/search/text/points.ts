import { parseDouble } from "../../../base/text/doubles.js";
import type { Point } from "../../../data/geo/grid.js";

const POINT_BYTES_MAX = 128;

/** Reads a longitude and a latitude, with a comma or a blank between them. The point may be off the map. */
export function parsePoint(text: string): Point | undefined {
  const parts = text.length > POINT_BYTES_MAX ? null : /^ *([^, ]+)[, ] *([^, ]+)$/.exec(text);
  if (parts === null) return undefined;
  const [longitude, latitude] = [parseDouble(parts[1]), parseDouble(parts[2])];
  return longitude === undefined || latitude === undefined ? undefined : { longitude, latitude };
}
