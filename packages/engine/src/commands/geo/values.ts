import { err } from "../../base/protocol/errors.js";
import { Double, type Reply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { formatDouble } from "../../base/text/doubles.js";
import { isOnMap, type Point } from "../../data/geo/grid.js";
import { doubleArg } from "../arguments.js";

export const UNIT_SYNTAX = "M | KM | FT | MI";
export const METRES_PER_UNIT = new Map(Object.entries({ m: 1, km: 1000, ft: 0.3048, mi: 1609.34 }));

/** The metres in one unit. */
export function unitArg(text: string): number {
  const metres = METRES_PER_UNIT.get(keyword(text));
  if (metres === undefined) throw err("unsupported unit provided. please use M, KM, FT, MI");
  return metres;
}

/** C's `%f`, which never uses an exponent. */
function sixPlaces(value: number): string {
  if (!Number.isFinite(value)) return formatDouble(value);
  return Number.isInteger(value) ? `${Object.is(value, -0) ? "-0" : BigInt(value)}.000000` : value.toFixed(6);
}

export function pointArgs(longitude: string, latitude: string): Point {
  const point = { longitude: doubleArg(longitude), latitude: doubleArg(latitude) };
  if (isOnMap(point)) return point;
  throw err(`invalid longitude,latitude pair ${sixPlaces(point.longitude)},${sixPlaces(point.latitude)}`);
}

export const distanceReply = (distance: number) => distance.toFixed(4);

export const pointReply = ({ longitude, latitude }: Point): Reply => [new Double(longitude), new Double(latitude)];
