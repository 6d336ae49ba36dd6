import { OPCODE } from "../../data/codec/format.js";
import type { Module } from "../../lane/dispatch/module.js";
import { functionCommands } from "./commands.js";
import { Libraries } from "./libraries.js";

/** Function libraries: FUNCTION and FCALL. Redis has them built in, so MODULE LIST does not show them. */
export const FUNCTIONS_MODULE: Module = {
  name: "functions",
  commands: functionCommands,
  state: Libraries,
  rdbOpcode: OPCODE.library,
  info: {
    memory({ modules }) {
      const { functionCount, libraryCount, bytes } = modules.stateOf(Libraries);
      return { number_of_functions: functionCount, number_of_libraries: libraryCount, used_memory_functions: bytes };
    },
  },
};
