import { defineCommands } from "../define.js";

export const streamIdempotenceCommands = defineCommands("stream", []);
