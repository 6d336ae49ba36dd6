import { Verbatim } from "../../base/protocol/reply.js";
import { parseInt64 } from "../../base/text/integers.js";
import { ONELANE_VERSION, REDIS_VERSION } from "../../base/version.js";
import { int64Arg, Options } from "../arguments.js";
import { defineCommands } from "../define.js";

const COLUMNS = { usual: 72, max: 200 };
const ROWS = { usual: 20, max: 100 };
/** The road is just over half full, which is the density above which a jam never clears. */
const CAR_DENSITY = 0.56;

/** Redis 8.8 draws a picture whatever follows the version, so a size that is not a number is ignored. */
function sizeArg(text: string | undefined, { usual, max }: typeof COLUMNS): number {
  return Math.min(Math.max(Number(parseInt64(text ?? "") ?? usual), 1), max);
}

/** Rule 184 on a ring road: at each step, a car moves on if the place ahead of it is free. */
function drawTraffic(columns: number, rows: number, random: () => number): string {
  let road = Array.from({ length: columns }, () => random() < CAR_DENSITY);
  let picture = "";
  for (let row = 0; row < rows; row++) {
    const isTaken = (place: number) => road[(place + columns) % columns];
    picture += `|${road.map((hasCar, place) => (hasCar ? (isTaken(place + 1) ? "#" : ">") : " ")).join("")}|\n`;
    road = road.map((hasCar, place) => isTaken(hasCar ? place + 1 : place - 1));
  }
  return picture;
}

export const lolwutCommands = defineCommands("server", [
  {
    name: "lolwut",
    summary: "Draws traffic on one lane, and tells the version. VERSION makes no difference.",
    syntax: "[VERSION version] [columns [rows]]",
    arity: -1,
    flags: ["readonly", "fast"],
    run({ db }, args) {
      const options = new Options(args);
      if (args.length > 1 && options.accept("version")) int64Arg(options.next());
      const [columns, rows] = options.rest();
      const picture = drawTraffic(sizeArg(columns, COLUMNS), sizeArg(rows, ROWS), db.shared.random);
      const caption = "One lane, with time running down: the cars drive on, and the jams drift back.";
      return new Verbatim(`${picture}\n${caption}\nOnelane ${ONELANE_VERSION}. Redis ver. ${REDIS_VERSION}\n`);
    },
  },
]);
