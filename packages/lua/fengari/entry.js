// The part of fengari that Onelane uses: tokens in, function prototypes out. Typed in src/compiler/parse.ts.
import { Dyndata, FuncState, mainfunc } from "fengari/src/lparser.js";
import { LexState, Proto } from "./runtime.cjs";

export function parse(lexer, globalsName, instructionsMax) {
  const dyd = new Dyndata();
  dyd.actvar.n = dyd.gt.n = dyd.label.n = 0;
  dyd.names = [];
  const state = new LexState(lexer, globalsName, dyd, instructionsMax);
  const main = Object.assign(new FuncState(), { f: new Proto() });
  mainfunc(state, main);
  return main.f;
}
