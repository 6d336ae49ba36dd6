export { jsonArrayCommands } from "./arrays.js";
export { jsonGetCommands } from "./getting.js";
export { jsonInspectCommands } from "./inspecting.js";
export { jsonRemoveCommands } from "./removing.js";
export { jsonScalarCommands } from "./scalars.js";
export { jsonSetCommands } from "./setting.js";
