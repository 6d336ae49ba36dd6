// The part of fengari that Onelane uses: source text in, function prototypes out. Typed in src/compiler/fengari.d.ts.
import { lua_load, lua_settop, lua_tolstring, lua_topointer } from "fengari/src/lapi.js";
import { lua_newstate } from "fengari/src/lstate.js";
import { luaS_hashlongstr } from "fengari/src/lstring.js";

const OK = 0;
const SYNTAX_ERROR = 3;
const NO_NAME = Uint8Array.from(Buffer.from("="));
const L = lua_newstate();

/** The lexer hashes the names that it reads, and this one is not in the source. */
function withGlobalsNamed(main) {
  luaS_hashlongstr(main.upvalues[0].name);
  return main;
}

export function parse(bytes, parseNumber, instructionsMax) {
  Object.assign(L, { parseNumber, instructionsLeft: instructionsMax });
  // Under jsdom a Buffer is no instance of the Uint8Array that fengari looks for.
  const pieces = [new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length)];
  try {
    const status = lua_load(L, () => pieces.pop() ?? null, null, NO_NAME, null);
    if (status === OK) return withGlobalsNamed(lua_topointer(L, -1).p);
    if (status === SYNTAX_ERROR) return Buffer.from(lua_tolstring(L, -1)).toString("latin1");
    throw lua_topointer(L, -1);
  } finally {
    lua_settop(L, 0);
  }
}
