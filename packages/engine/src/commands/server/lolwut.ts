import { defineCommands } from "../define.js";

export const lolwutCommands = defineCommands("server", []);
