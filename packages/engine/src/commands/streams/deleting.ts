import { defineCommands } from "../define.js";

export const streamDeleteCommands = defineCommands("stream", []);
