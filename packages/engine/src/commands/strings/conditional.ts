import { defineCommands } from "../define.js";

export const conditionalStringCommands = defineCommands("string", []);
