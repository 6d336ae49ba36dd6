import { SYNTAX } from "../../base/protocol/errors.js";
import { NULL_ARRAY, type Reply } from "../../base/protocol/reply.js";
import { geohashOf, type Point, pointOf, scoreAt } from "../../data/geo/grid.js";
import { metresBetween } from "../../data/geo/sphere.js";
import type { Database } from "../../data/keyspace/database.js";
import { readSortedSet } from "../../data/types/sorted-set.js";
import type { Client } from "../../lane/dispatch/client.js";
import { oneKey } from "../../lane/table/key-specs.js";
import { Options } from "../arguments.js";
import { defineCommands } from "../define.js";
import { addMembers } from "../sorted-sets/adding.js";
import { distanceReply, pointArgs, pointReply, UNIT_SYNTAX, unitArg } from "./values.js";

function addPositions({ db }: Client, args: string[]): Reply {
  const options = new Options(args, 1);
  const flags = new Set<string>();
  const nextFlag = () => ["nx", "xx", "ch"].find((flag) => options.accept(flag));
  for (let flag = nextFlag(); flag !== undefined; flag = nextFlag()) flags.add(flag);
  if (options.remaining % 3 !== 0 || (flags.has("nx") && flags.has("xx"))) throw SYNTAX;
  const scored = [args[0], ...flags];
  while (options.remaining > 0) scored.push(String(scoreAt(pointArgs(options.next(), options.next()))), options.next());
  return addMembers(db, scored);
}

function locate(db: Database, key: string, members: string[]): (Point | undefined)[] {
  const set = readSortedSet(db, key);
  return members.map((member) => {
    const score = set?.scoreOf(member);
    return score === undefined ? undefined : pointOf(score);
  });
}

export const geoPositionCommands = defineCommands("geo", [
  {
    name: "geoadd",
    summary: "Adds members to a sorted set with positions as their scores, or moves them.",
    syntax: "key [NX | XX] [CH] <longitude latitude member>...",
    arity: -5,
    flags: ["write", "denyoom"],
    keys: oneKey("RW update"),
    run: addPositions,
  },
  {
    name: "geopos",
    summary: "Reads the longitude and latitude of members.",
    syntax: "key [member...]",
    arity: -2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: ({ db }, args) => locate(db, args[0], args.slice(1)).map((point) => (point ? pointReply(point) : NULL_ARRAY)),
  },
  {
    name: "geohash",
    summary: "Reads the positions of members as standard geohashes.",
    syntax: "key [member...]",
    arity: -2,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: ({ db }, args) => locate(db, args[0], args.slice(1)).map((point) => (point ? geohashOf(point) : null)),
  },
  {
    name: "geodist",
    summary: "Gives the distance between two members.",
    syntax: `key member member [${UNIT_SYNTAX}]`,
    arity: -4,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run({ db }, args) {
      if (args.length > 4) throw SYNTAX;
      const metresPerUnit = unitArg(args[3] ?? "m");
      const [from, to] = locate(db, args[0], args.slice(1, 3));
      return from && to ? distanceReply(metresBetween(from, to) / metresPerUnit) : null;
    },
  },
]);
