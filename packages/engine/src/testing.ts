export { explore } from "./api/explore/explore.js";
export type { Exploration, ExploreOptions } from "./api/explore/options.js";
export { RaceError } from "./api/explore/race-error.js";
