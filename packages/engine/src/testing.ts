export { explore } from "./explore/explore.js";
export type { Exploration, ExploreOptions } from "./explore/options.js";
export { RaceError } from "./explore/race-error.js";
