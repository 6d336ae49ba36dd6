// A token lists the steps that were not the default, each as "position:name". After an "@" comes the address of the
// given connections, if the functions have led the search to one.
import { invalidOption } from "../../../base/coded-error.js";
import type { Chooser, Step } from "./steps.js";

const ALL_DEFAULT = "0";

export function tokenOf(steps: readonly Step[], address: string | undefined): string {
  const choices = steps.flatMap(({ name, moves }, at) => (name === moves[0].name ? [] : [`${at}:${name}`]));
  return (choices.join(".") || ALL_DEFAULT) + (address === undefined ? "" : `@${address}`);
}

export function readToken(token: string): { address?: string; choose: Chooser; checkEnd(stepCount: number): void } {
  const misfit = () => invalidOption(`The token '${token}' does not fit these functions`);
  const [, list, address] = /^(0|\d+:[^.@]+(?:\.\d+:[^.@]+)*)(?:@(.+))?$/.exec(token.trim()) ?? [];
  if (list === undefined) throw misfit();
  const pairs = list === ALL_DEFAULT ? [] : list.split(".").map((choice) => choice.split(":"));
  const choices = new Map(pairs.map(([at, name]) => [Number(at), name]));
  return {
    address,
    choose(moves, { length }) {
      const move = moves.find(({ name }) => name === (choices.get(length) ?? name));
      if (move === undefined) throw misfit();
      return move;
    },
    checkEnd(stepCount) {
      if ([...choices.keys()].some((at) => at >= stepCount)) throw misfit();
    },
  };
}
