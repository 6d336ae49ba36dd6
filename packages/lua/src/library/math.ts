import { power } from "../numbers/arithmetic.js";
import { argumentError, checkInteger, checkNumber } from "../runtime/arguments.js";
import { currentRun } from "../runtime/budget.js";
import { runtimeError } from "../runtime/error.js";
import { type LuaFunction, type LuaResult, type LuaValue, NO_VALUES } from "../runtime/values.js";

const RANDOM_MAX = 2 ** 31 - 1;
const HALF = 2 ** 24;

/** POSIX's lrand48, which Redis uses on every platform. The 48 bits of state are kept in two halves. */
class Rand48 {
  private high: number;
  private low: number;

  constructor(seed: number) {
    this.high = seed >>> 8;
    this.low = ((seed & 0xff) << 16) | 0x330e;
  }

  next(): number {
    const low = this.low * 0xece66d + 0xb;
    this.high = (this.high * 0xece66d + this.low * 0x5de + Math.floor(low / HALF)) % HALF;
    this.low = low % HALF;
    return this.high * 128 + (this.low >> 17);
  }
}

/** Scripts share one sequence, as in Redis. A seed holds only for the run that sets it. */
function randomFunctions(): Record<string, LuaFunction> {
  const shared = new Rand48(0x1234abcd);
  let seeded = { runId: -1, generator: shared };
  return {
    random(...args) {
      const fraction = ((seeded.runId === currentRun.id ? seeded.generator : shared).next() % RANDOM_MAX) / RANDOM_MAX;
      if (args.length === 0) return fraction;
      if (args.length > 2) throw runtimeError("wrong number of arguments");
      const least = args.length === 1 ? 1 : checkInteger(args[0], 1) | 0;
      const most = checkInteger(args.at(-1), args.length) | 0;
      if (least > most) throw argumentError(args.length, "interval is empty");
      return Math.floor(fraction * ((most - least + 1) | 0)) + least;
    },
    randomseed(seed) {
      seeded = { runId: currentRun.id, generator: new Rand48(checkInteger(seed, 1) | 0) };
      return NO_VALUES;
    },
  };
}

function max(...args: LuaValue[]): number {
  let largest = checkNumber(args[0], 1);
  for (let at = 1; at < args.length; at++) {
    const value = checkNumber(args[at], at + 1);
    if (value > largest) largest = value;
  }
  return largest;
}

function min(...args: LuaValue[]): number {
  let least = checkNumber(args[0], 1);
  for (let at = 1; at < args.length; at++) {
    const value = checkNumber(args[at], at + 1);
    if (value < least) least = value;
  }
  return least;
}

/** In three steps, because 2 ** exponent alone may be out of range where the product is not. */
function scale(value: number, exponent: number): number {
  const third = Math.trunc(Math.max(-1000, Math.min(1000, exponent / 3)));
  return value * 2 ** third * 2 ** third * 2 ** Math.max(-1000, Math.min(1000, exponent - 2 * third));
}

function frexp(argument: LuaValue): LuaResult {
  const value = checkNumber(argument, 1);
  if (value === 0 || !Number.isFinite(value)) return [value, 0];
  let exponent = Math.floor(Math.log2(Math.abs(value)));
  while (Math.abs(scale(value, -exponent)) >= 1) exponent++;
  return [scale(value, -exponent), exponent];
}

function modf(argument: LuaValue): LuaResult {
  const value = checkNumber(argument, 1);
  return [Math.trunc(value), Math.abs(value) === Number.POSITIVE_INFINITY ? 1 / value : value % 1];
}

const unary =
  (apply: (x: number) => number): LuaFunction =>
  (x) =>
    apply(checkNumber(x, 1));
const fmod: LuaFunction = (x, y) => checkNumber(x, 1) % checkNumber(y, 2);
const RADIANS_PER_DEGREE = Math.PI / 180;

/** `abs`, `ceil`, `floor` and `sqrt` are written out, so that V8 compiles each to one machine instruction. */
export const createMath = (): Record<string, LuaValue> => ({
  abs: (x) => Math.abs(checkNumber(x, 1)),
  acos: unary(Math.acos),
  asin: unary(Math.asin),
  atan2: (y, x) => Math.atan2(checkNumber(y, 1), checkNumber(x, 2)),
  atan: unary(Math.atan),
  ceil: (x) => Math.ceil(checkNumber(x, 1)),
  cosh: unary(Math.cosh),
  cos: unary(Math.cos),
  deg: unary((x) => x / RADIANS_PER_DEGREE),
  exp: unary(Math.exp),
  floor: (x) => Math.floor(checkNumber(x, 1)),
  fmod,
  frexp,
  ldexp: (x, exponent) => scale(checkNumber(x, 1), checkInteger(exponent, 2) | 0),
  log10: unary(Math.log10),
  log: unary(Math.log),
  max,
  min,
  modf,
  pow: (x, y) => power(checkNumber(x, 1), checkNumber(y, 2)),
  rad: unary((x) => x * RADIANS_PER_DEGREE),
  ...randomFunctions(),
  sinh: unary(Math.sinh),
  sin: unary(Math.sin),
  sqrt: (x) => Math.sqrt(checkNumber(x, 1)),
  tanh: unary(Math.tanh),
  tan: unary(Math.tan),
  pi: Math.PI,
  huge: Number.POSITIVE_INFINITY,
  mod: fmod,
});
