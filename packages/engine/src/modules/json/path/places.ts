// Spells out the places that a path has found, as paths with only names and indexes.
import { JsonObject, type Parent } from "../values/value.js";
import { quoteName } from "./escapes.js";
import type { Match } from "./select.js";
import { isStaticStep, mayUndershoot, type Path, type Step } from "./syntax.js";

/** Keeps each path far below the length that its reader accepts, unless the names in it are long. */
const PLACES_PER_PATH = 1000;

const spellPlace = ({ parent, place }: Match) =>
  parent instanceof JsonObject ? quoteName(parent.slots[2 * place] as string) : String(place);

/** Whether a step picks the same single child in every dialect, so that it can be written down unchanged. */
const isPlainStep = (step: Step) =>
  isStaticStep(step) && !step.selectors.some((one) => one.kind === "index" && mayUndershoot(one.index));

function spellPlainStep({ selectors: [selector] }: Step): string {
  if (selector.kind === "name") return `[${quoteName(selector.name)}]`;
  return selector.kind === "index" ? `[${selector.index}]` : "";
}

function ancestorOf(match: Match, levels: number): Match {
  return levels === 0 ? match : ancestorOf(match.above as Match, levels - 1);
}

/**
 * Paths that together find just the targets. `$.a[?(@.n > 1)].b` may give `$["a"][7,4,0]["b"]`. The deepest places come
 * first, and the last of an array before its others, so that a change at one path moves nothing that a later one names.
 *
 * With `addsMember`, the path's last step names a member that is not there yet, and the targets are what will hold it.
 */
export function pathsTo(targets: readonly Match[], { steps }: Path, addsMember = false): string[] {
  const ending = steps.slice(steps.findLastIndex((step) => !isPlainStep(step)) + 1);
  const endingText = ending.map(spellPlainStep).join("");
  if (ending.length === steps.length) return [`$${endingText}`];

  const siblings = new Map<Parent, Match[]>();
  const picked = targets.map((target) => ancestorOf(target, ending.length - Number(addsMember)));
  for (const match of picked.sort((a, b) => b.depth - a.depth || b.place - a.place)) {
    if (siblings.get(match.parent)?.push(match) === undefined) siblings.set(match.parent, [match]);
  }

  // Many paths may start with the same long names, which are then quoted once and shared.
  const starts = new Map<Parent, string>();
  function pathToParent({ parent, above }: Match): string {
    if (above?.above === undefined) return "$";
    const start = starts.get(parent) ?? `${pathToParent(above)}[${spellPlace(above)}]`;
    starts.set(parent, start);
    return start;
  }

  const paths: string[] = [];
  for (const matches of siblings.values()) {
    for (let at = 0; at < matches.length; at += PLACES_PER_PATH) {
      const places = matches.slice(at, at + PLACES_PER_PATH).map(spellPlace);
      paths.push(`${pathToParent(matches[0])}[${places.join(",")}]${endingText}`);
    }
  }
  return paths;
}
