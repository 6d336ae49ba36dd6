import { BUILT_IN_COMMANDS } from "../commands/all.js";
import type { Host } from "../lane/host.js";
import { addInfoSections } from "../lane/info-sections.js";
import { Lane } from "../lane/lane.js";
import { type Life, LifeCycle } from "../lane/life-cycle.js";
import { Settings } from "../settings/settings.js";

/** A lane that knows the built-in commands. */
export function createLane(host: Host, settings = new Settings(), life: Life = new LifeCycle()): Lane {
  const lane = new Lane(host, settings, life);
  lane.commands.add(BUILT_IN_COMMANDS);
  addInfoSections(lane);
  return lane;
}
