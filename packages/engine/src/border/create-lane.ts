import { Settings } from "../base/settings/settings.js";
import { BUILT_IN_COMMANDS } from "../commands/all.js";
import type { Host } from "../lane/dispatch/host.js";
import { Lane } from "../lane/dispatch/lane.js";
import { type Life, LifeCycle } from "../lane/dispatch/life-cycle.js";
import { addInfoSections } from "../lane/info/sections.js";

/** A lane that knows the built-in commands. */
export function createLane(host: Host, settings = new Settings(), life: Life = new LifeCycle()): Lane {
  const lane = new Lane(host, settings, life);
  lane.commands.add(BUILT_IN_COMMANDS);
  addInfoSections(lane);
  return lane;
}
