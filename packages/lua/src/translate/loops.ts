// Translates the heads of loops. Each turn pays for the instructions of the loop's body.
import { Op } from "../compiler/bytecode.js";
import { asFunction, storeResults } from "./calls.js";
import type { Scope } from "./scope.js";
import type { Span } from "./spans.js";

const payForTurn = (scope: Scope, { start, end }: Span): string =>
  `if((machine.fuel-=${end - start})<0){positions[${scope.depth}]=${end - 1};checkpoint()}`;

export const openLoop = (scope: Scope, span: Span): string => `loop${span.start}:for(;;){${payForTurn(scope, span)}`;

function openNumericFor(scope: Scope, span: Span): string {
  const { A } = scope.prototype.code[span.start];
  const bounds = scope.registers(A, A + 3);
  const [index, limit, step] = bounds;
  return (
    bounds
      .map((name, which) => `if(typeof ${name}!=="number")${name}=loopBound(${name},${which},${span.start});`)
      .join("") +
    // Stepping back first is what Lua does, and rounds the same way.
    `for(${index}=${index}-${step}+${step};${step}>0?${index}<=${limit}:${index}>=${limit};${index}+=${step}){` +
    `${payForTurn(scope, span)}r${A + 3}=${index};`
  );
}

/** For `pairs` and `ipairs`, the loop steps through the table itself, and the iterator is never called. */
function openGenericFor(scope: Scope, span: Span): string {
  const callAt = span.end - 2;
  const { A, C: count } = scope.prototype.code[callAt];
  const [iterator, state, control, key] = scope.registers(A, A + 4);
  const walk = `walk${span.start}`;
  const cursor = `cursor${span.start}`;
  const clearOthers = scope
    .registers(A + 5, A + 3 + count)
    .map((name) => `${name}=undefined;`)
    .join("");
  const storeValue = (value: string) => (count > 1 ? `r${A + 4}=${value};${clearOthers}` : "");
  return (
    `var ${walk}=0,${cursor}=-1;if(${state} instanceof LuaTable){` +
    `if(${iterator}===nextElement&&${control}===0)${walk}=1;` +
    `else if(${iterator}===nextPair&&${control}===undefined)${walk}=2}` +
    `for(;;){${payForTurn(scope, span)}` +
    `if(${walk}===1){results=${state}.get(++${control});if(results===undefined)break;${key}=${control};${storeValue("results")}}` +
    `else if(${walk}===2){positions[${scope.depth}]=${callAt};${cursor}=nextCursor(${state},${cursor},${control});if(${cursor}<0)break;` +
    `${key}=${control}=${state}.keyAt(${cursor});${storeValue(`${state}.valueAt(${cursor})`)}}` +
    `else{positions[${scope.depth}]=${callAt};${storeResults(`${asFunction(A)}(${state},${control})`, A + 3, count)}` +
    `if(${key}===undefined)break;${control}=${key}}`
  );
}

export function openFor(scope: Scope, span: Span): string {
  const isNumeric = scope.prototype.code[span.start].opcode === Op.ForPrepare;
  return isNumeric ? openNumericFor(scope, span) : openGenericFor(scope, span);
}
