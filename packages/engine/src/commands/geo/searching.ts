import type { Reply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { coveringRanges } from "../../data/geo/cover.js";
import { pointOf } from "../../data/geo/grid.js";
import { metresWithin } from "../../data/geo/sphere.js";
import { type ReadonlySortedSet, readSortedSet, type ScoredMember } from "../../data/types/sorted-set.js";
import type { Client } from "../../lane/dispatch/client.js";
import { reserveWork } from "../../lane/memory/costs.js";
import { type FoundKey, foundKeys, type KeySpec, keyAt, oneKey } from "../../lane/table/key-specs.js";
import { Options } from "../arguments.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { journalEntries, storeEntries } from "../sorted-sets/results.js";
import { GeoQuery } from "./query.js";
import { distanceReply, pointReply, UNIT_SYNTAX } from "./values.js";

/** Members are read this many at a time, so that COUNT ANY can stop early. */
const BATCH_SIZE = 256;

interface Match extends ScoredMember {
  readonly metres: number;
}

function findMatches(
  { db }: Client,
  set: ReadonlySortedSet | undefined,
  { centre, shape, takesAny, count }: GeoQuery,
): Match[] {
  const matches: Match[] = [];
  if (set === undefined || centre === undefined || shape === undefined) return matches;
  const wanted = takesAny ? count : Infinity;
  const consider = (member: string, score: number) => {
    const metres = metresWithin(shape, centre, pointOf(score));
    if (metres !== undefined && matches.length < wanted) matches.push({ member, score, metres });
  };
  for (const { min, max } of coveringRanges(shape, centre)) {
    const end = set.countWhile((_, score) => score < max);
    for (let at = set.countWhile((_, score) => score < min); at < end && matches.length < wanted; at += BATCH_SIZE) {
      reserveWork(db, Math.min(BATCH_SIZE, end - at));
      set.walk(consider, at, Math.min(at + BATCH_SIZE, end));
    }
  }
  return matches;
}

function matchReply({ member, score, metres }: Match, { extras, metresPerUnit }: GeoQuery): Reply {
  if (extras.size === 0) return member;
  const reply: Reply[] = [member];
  if (extras.has("withdist")) reply.push(distanceReply(metres / metresPerUnit));
  if (extras.has("withhash")) reply.push(Number.isSafeInteger(score) ? score : BigInt(Math.trunc(score)));
  if (extras.has("withcoord")) reply.push(pointReply(pointOf(score)));
  return reply;
}

function search(client: Client, set: ReadonlySortedSet | undefined, query: GeoQuery, event: string): Reply {
  const found = findMatches(client, set, query);
  if (query.order === "desc") found.sort((a, b) => b.metres - a.metres);
  else if (query.order === "asc" || (query.count < Infinity && !query.takesAny))
    found.sort((a, b) => a.metres - b.metres);
  const matches = found.slice(0, query.count);
  reserveWork(client.db, matches.length * (1 + query.extras.size));
  if (query.destination === undefined) return matches.map((match) => matchReply(match, query));
  const withDistance = ({ member, metres }: Match) => ({ member, score: metres / query.metresPerUnit });
  const entries = query.storesDistances ? matches.map(withDistance) : matches;
  storeEntries(client.db, query.destination, entries, event);
  // The last digit of a sine differs between machines, so the journal gets the result and not the search.
  journalEntries(client, query.destination, entries);
  return entries.length;
}

/** Finds the destination key. If STORE or STOREDIST is repeated, the last one counts. */
const storedKey = (optionsAt: number): KeySpec =>
  foundKeys("OW update", (args) => {
    let found: FoundKey[] = [];
    for (let at = optionsAt; at < args.length - 1; at++) {
      if (["store", "storedist"].includes(keyword(args[at]))) found = [{ position: ++at + 1, use: "OW update" }];
    }
    return found;
  });

const ORDER_SYNTAX = "[ASC | DESC] [COUNT count [ANY]]";
const EXTRAS_SYNTAX = "[WITHCOORD] [WITHDIST] [WITHHASH]";
const AREA_SYNTAX =
  "<FROMMEMBER member | FROMLONLAT longitude latitude> " +
  `<BYRADIUS radius <${UNIT_SYNTAX}> | BYBOX width height <${UNIT_SYNTAX}>>`;

function radiusCommand(name: string, around: "position" | "member", mayStore: boolean): CommandSpec {
  const optionsAt = around === "position" ? 5 : 4;
  const centreSyntax = around === "position" ? "longitude latitude" : "member";
  const storeSyntax = mayStore ? " [STORE destination | STOREDIST destination]" : "";
  return {
    name,
    summary: `${mayStore ? "Lists or stores" : "Lists"} the members within a distance of a ${around}.`,
    syntax: `key ${centreSyntax} radius <${UNIT_SYNTAX}> ${EXTRAS_SYNTAX} ${ORDER_SYNTAX}${storeSyntax}`,
    arity: -(optionsAt + 1),
    flags: mayStore ? ["write", "denyoom"] : ["readonly"],
    keys: mayStore ? [keyAt(1, "RO access"), storedKey(optionsAt)] : oneKey("RO access"),
    run(client, args) {
      const set = readSortedSet(client.db, args[0]);
      // If the centre is a member and the key does not exist, Redis 7.2 does not check the radius or the unit.
      const skipsArea = around === "member" && set === undefined;
      const query = new GeoQuery(new Options(args, skipsArea ? optionsAt : 1), set);
      if (!skipsArea) {
        if (around === "position") query.readPosition();
        else query.readMember();
        query.readCircle();
      }
      query.readRadiusOptions(mayStore);
      return search(client, set, query, "georadiusstore");
    },
  };
}

/** `args` start with the key that is searched. */
function searchArea(client: Client, args: string[], destination?: string): Reply {
  const set = readSortedSet(client.db, args[0]);
  const query = new GeoQuery(new Options(args, 1), set);
  query.readSearchOptions(destination);
  return search(client, set, query, "geosearchstore");
}

export const geoSearchCommands = defineCommands("geo", [
  {
    name: "geosearch",
    summary: "Lists the members within a circle or box.",
    syntax: `key ${AREA_SYNTAX} ${ORDER_SYNTAX} ${EXTRAS_SYNTAX}`,
    arity: -7,
    flags: ["readonly"],
    keys: oneKey("RO access"),
    run: (client, args) => searchArea(client, args),
  },
  {
    name: "geosearchstore",
    summary: "Stores the members within a circle or box in another key.",
    syntax: `destination source ${AREA_SYNTAX} ${ORDER_SYNTAX} [STOREDIST]`,
    arity: -8,
    flags: ["write", "denyoom"],
    keys: [keyAt(1, "OW update"), keyAt(2, "RO access")],
    run: (client, args) => searchArea(client, args.slice(1), args[0]),
  },
  radiusCommand("georadius", "position", true),
  radiusCommand("georadius_ro", "position", false),
  radiusCommand("georadiusbymember", "member", true),
  radiusCommand("georadiusbymember_ro", "member", false),
]);
