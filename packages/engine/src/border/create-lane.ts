import type { Settings } from "../base/settings/settings.js";
import * as CORE_COMMANDS from "../commands/all.js";
import type { Host } from "../lane/dispatch/host.js";
import { Lane } from "../lane/dispatch/lane.js";
import { type Life, LifeCycle } from "../lane/dispatch/life-cycle.js";
import { addInfoSections } from "../lane/info/sections.js";
import { MODULES } from "../modules/all.js";

/** Puts a lane together with its commands and modules. */
export function createLane(host: Host, settings: Settings, modules = MODULES, life: Life = new LifeCycle()): Lane {
  const lane = new Lane(host, settings, life, modules);
  lane.commands.add(Object.values(CORE_COMMANDS).flat());
  addInfoSections(lane);
  lane.modules.installIn(lane);
  return lane;
}
