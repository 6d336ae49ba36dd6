import { currentRegistration } from "./api/register/realms.js";
import { register } from "./api/register/register.js";

export { explore } from "./api/explore/explore.js";
export type { Coverage, Exploration, ExploreOptions } from "./api/explore/options.js";
export { RaceError } from "./api/explore/race-error.js";
export { step } from "./api/explore/step.js";
export { assertNothingFailedHalfway, type HalfwayTarget } from "./api/halfway/assertion.js";
export { allow, type Permission } from "./api/register/allow.js";
export { inject, record, reset } from "./api/stand-ins/controls.js";
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "./border/testing/types.js";

// If `register` was loaded outside Jest's sandbox, the clients would use other engines than the ones controlled here.
if (currentRegistration() !== undefined) register();
