import type { Point } from "./grid.js";

/** Redis treats the Earth as a sphere with this radius. */
const EARTH_RADIUS_METRES = 6372797.560856;
const RADIANS_PER_DEGREE = Math.PI / 180;

/** A circle or box around a centre. */
export interface Shape {
  /** In metres from the centre, east or west, and north or south. */
  readonly halfWidth: number;
  readonly halfHeight: number;
  readonly isRound: boolean;
}

const radians = (degrees: number) => degrees * RADIANS_PER_DEGREE;
const northSouthMetres = (a: Point, b: Point) =>
  EARTH_RADIUS_METRES * Math.abs(radians(b.latitude) - radians(a.latitude));

/** The degrees of latitude that a distance spans. */
export const degreesNorth = (metres: number) => metres / EARTH_RADIUS_METRES / RADIANS_PER_DEGREE;
/** The degrees of longitude that a distance spans at this latitude. */
export const degreesEast = (metres: number, latitude: number) =>
  metres / EARTH_RADIUS_METRES / Math.cos(radians(latitude)) / RADIANS_PER_DEGREE;

/** This is the haversine formula. */
export function metresBetween(a: Point, b: Point): number {
  const across = Math.sin((radians(b.longitude) - radians(a.longitude)) / 2);
  if (across === 0) return northSouthMetres(a, b);
  const along = Math.sin((radians(b.latitude) - radians(a.latitude)) / 2);
  const haversine = along * along + Math.cos(radians(a.latitude)) * Math.cos(radians(b.latitude)) * across * across;
  return 2 * EARTH_RADIUS_METRES * Math.asin(Math.min(Math.sqrt(haversine), 1));
}

/** A point's distance from the centre, or undefined if it lies outside the shape. */
export function metresWithin(shape: Shape, centre: Point, point: Point): number | undefined {
  const metres = metresBetween(centre, point);
  if (shape.isRound) return metres <= shape.halfWidth ? metres : undefined;
  const abreast = { longitude: centre.longitude, latitude: point.latitude };
  const isInside =
    northSouthMetres(centre, point) <= shape.halfHeight && metresBetween(point, abreast) <= shape.halfWidth;
  return isInside ? metres : undefined;
}
