import { err, SYNTAX } from "../../base/protocol/errors.js";
import { type Point, pointOf } from "../../data/geo/grid.js";
import type { Shape } from "../../data/geo/sphere.js";
import type { ReadonlySortedSet } from "../../data/types/sorted-set.js";
import { doubleArg, integerArg, type Options } from "../arguments.js";
import { pointArgs, unitArg } from "./values.js";

/** A search, as it is read from the arguments of any of the six commands. */
export class GeoQuery {
  /** This stays undefined if the centre is given as a member and the key does not exist. */
  centre: Point | undefined;
  shape: Shape | undefined;
  metresPerUnit = 1;
  order: "asc" | "desc" | undefined;
  count = Infinity;
  /** The ANY option: the search stops at the first `count` members found, instead of finding the nearest. */
  takesAny = false;
  readonly extras = new Set<"withdist" | "withhash" | "withcoord">();
  destination: string | undefined;
  storesDistances = false;
  private origin: "member" | "position" | undefined;

  constructor(
    private readonly options: Options,
    private readonly set: ReadonlySortedSet | undefined,
  ) {}

  readPosition(): void {
    this.origin = "position";
    this.centre = pointArgs(this.options.next(), this.options.next());
  }

  readMember(): void {
    this.origin = "member";
    const member = this.options.next();
    if (this.set === undefined) return;
    const score = this.set.scoreOf(member);
    if (score === undefined) throw err("could not decode requested zset member");
    this.centre = pointOf(score);
  }

  readCircle(): void {
    const radius = doubleArg(this.options.next(), err("need numeric radius"));
    if (radius < 0) throw err("radius cannot be negative");
    this.readUnit(radius, radius, true);
  }

  /** The options of GEORADIUS and its variants. */
  readRadiusOptions(mayStore: boolean): void {
    this.readOptions((option) => {
      if (!mayStore || (option !== "store" && option !== "storedist")) throw SYNTAX;
      this.destination = this.options.next();
      this.storesDistances = option === "storedist";
    });
    this.checkStoring("STORE option in GEORADIUS");
    this.checkAny();
  }

  /** The options of GEOSEARCH, or, given a destination, of GEOSEARCHSTORE. */
  readSearchOptions(destination: string | undefined): void {
    const name = destination === undefined ? "GEOSEARCH" : "GEOSEARCHSTORE";
    this.destination = destination;
    this.readOptions((option) => {
      const { remaining } = this.options;
      if (option === "frommember" && this.origin !== "position") this.readMember();
      else if (option === "fromlonlat" && this.origin !== "member") this.readPosition();
      else if (option === "byradius" && remaining >= 2 && this.shape?.isRound !== false) this.readCircle();
      else if (option === "bybox" && remaining >= 3 && this.shape?.isRound !== true) this.readBox();
      else if (option === "storedist" && destination !== undefined) this.storesDistances = true;
      else throw SYNTAX;
    });
    this.checkStoring(name);
    if (this.origin === undefined) throw err(`exactly one of FROMMEMBER or FROMLONLAT can be specified for ${name}`);
    if (this.shape === undefined) throw err(`exactly one of BYRADIUS and BYBOX can be specified for ${name}`);
    this.checkAny();
  }

  private readOptions(readOther: (option: string) => void): void {
    while (this.options.remaining > 0) {
      const option = this.options.keyword();
      if (option === "withdist" || option === "withhash" || option === "withcoord") this.extras.add(option);
      else if (option === "asc" || option === "desc") this.order = option;
      else if (option === "any") this.takesAny = true;
      else if (option === "count") this.count = integerArg(this.options.next());
      else readOther(option);
      if (this.count <= 0) throw err("COUNT must be > 0");
    }
  }

  private readBox(): void {
    const width = doubleArg(this.options.next(), err("need numeric width"));
    const height = doubleArg(this.options.next(), err("need numeric height"));
    if (width < 0 || height < 0) throw err("height or width cannot be negative");
    this.readUnit(width / 2, height / 2, false);
  }

  private readUnit(halfWidth: number, halfHeight: number, isRound: boolean): void {
    const metres = unitArg(this.options.next());
    this.metresPerUnit = metres;
    this.shape = { halfWidth: halfWidth * metres, halfHeight: halfHeight * metres, isRound };
  }

  private checkStoring(subject: string): void {
    if (this.destination === undefined || this.extras.size === 0) return;
    throw err(`${subject} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
  }

  private checkAny(): void {
    if (this.takesAny && this.count === Infinity) throw err("the ANY argument requires COUNT argument");
  }
}
