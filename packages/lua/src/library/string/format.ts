// string.format, which hands each conversion to C's printf.
import { formatExponential, formatFixed, formatGeneral, isNegative } from "../../numbers/format.js";
import { toInteger64 } from "../../numbers/integers.js";
import { argumentError, checkNumber, checkString } from "../../runtime/arguments.js";
import { reserve } from "../../runtime/budget.js";
import { runtimeError } from "../../runtime/error.js";
import type { LuaValue } from "../../runtime/values.js";
import { TextBuilder } from "../text-builder.js";
import { cached } from "./cache.js";
import { beforeZeroByte } from "./pattern.js";

interface Specifier {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
}

const PLAIN: Specifier = { flags: "", width: 0, precision: undefined };
const DIRECTIVE = /%([-+ #0]{0,6})(\d{0,2})(?:\.(\d{0,2}))?(.?)/gs;
const BYTES_PER_DIRECTIVE = 400;
const FLAGS_MAX = 5;
/** Lua copies a string of this length itself, zero bytes and all. */
const LONG_STRING_LENGTH = 100;

function pad(text: string, { flags, width }: Specifier): string {
  if (width <= text.length) return text;
  return flags.includes("-") ? text.padEnd(width) : text.padStart(width);
}

function padNumber(prefix: string, digits: string, specifier: Specifier, mayPadWithZeros: boolean): string {
  const { flags, width } = specifier;
  const hasZeros = mayPadWithZeros && width > 0 && flags.includes("0") && !flags.includes("-");
  return pad(prefix + (hasZeros ? digits.padStart(width - prefix.length, "0") : digits), specifier);
}

function signOf(isMinus: boolean, { flags }: Specifier): string {
  if (isMinus) return "-";
  if (flags === "") return "";
  return ["+", " "].find((flag) => flags.includes(flag)) ?? "";
}

function formatInteger(value: number, conversion: string, specifier: Specifier): string {
  const { flags, precision } = specifier;
  const isSigned = conversion === "d" || conversion === "i";
  const isExact = Number.isSafeInteger(value) && (isSigned || value >= 0);
  if (isExact && isSigned && specifier === PLAIN) return `${value}`;
  const whole = isExact ? value : toInteger64(value, isSigned);
  const radix = conversion === "x" ? 16 : conversion === "o" ? 8 : 10;
  const magnitude = whole < 0 ? -whole : whole;
  const size = radix === 10 ? `${magnitude}` : magnitude.toString(radix);
  const digits = precision === 0 && size === "0" ? "" : size.padStart(precision ?? 0, "0");
  let prefix = isSigned ? signOf(whole < 0, specifier) : "";
  if (flags.includes("#") && radix === 16 && size !== "0") prefix = "0x";
  if (flags.includes("#") && radix === 8 && digits[0] !== "0") prefix = "0";
  return padNumber(prefix, digits, specifier, precision === undefined);
}

function formatFloat(value: number, conversion: string, specifier: Specifier): string {
  const { flags, precision = 6 } = specifier;
  const sign = signOf(isNegative(value), specifier);
  if (!Number.isFinite(value)) return padNumber(sign, Number.isNaN(value) ? "nan" : "inf", specifier, false);
  const size = Math.abs(value);
  const keepsPoint = flags !== "" && flags.includes("#");
  const digits =
    conversion === "g"
      ? formatGeneral(size, precision || 1, keepsPoint)
      : (conversion === "f" ? formatFixed : formatExponential)(size, precision);
  return padNumber(sign, keepsPoint ? digits.replace(/^\d+(?=e|$)/, "$&.") : digits, specifier, true);
}

const QUOTED = new Map([
  ["\r", "\\r"],
  ["\0", "\\000"],
]);

function addQuoted(output: TextBuilder, text: string): void {
  let copied = 0;
  output.add('"');
  for (const { 0: special, index } of text.matchAll(/["\\\n\r\0]/g)) {
    output.add(text.slice(copied, index) + (QUOTED.get(special) ?? `\\${special}`));
    copied = index + 1;
  }
  output.add(text.slice(copied));
  output.add('"');
}

function convert(conversion: string, specifier: Specifier, value: LuaValue, position: number): string {
  switch (conversion) {
    case "s": {
      const text = checkString(value, position);
      if (specifier.precision === undefined && text.length >= LONG_STRING_LENGTH) return text;
      return pad(beforeZeroByte(specifier === PLAIN ? text : text.slice(0, specifier.precision)), specifier);
    }
    case "c":
      return beforeZeroByte(pad(String.fromCharCode(checkNumber(value, position) & 0xff), specifier));
    case "d":
    case "i":
    case "o":
    case "u":
    case "x":
      return formatInteger(checkNumber(value, position), conversion, specifier);
    case "e":
    case "f":
    case "g":
      return formatFloat(checkNumber(value, position), conversion, specifier);
    case "E":
    case "G":
    case "X":
      return convert(conversion.toLowerCase(), specifier, value, position).toUpperCase();
    default:
      throw runtimeError(`invalid option '%${beforeZeroByte(conversion)}' to 'format'`);
  }
}

interface Directive {
  /** The text since the directive before. */
  readonly literal: string;
  readonly specifier: Specifier;
  readonly conversion: string;
  /** Reported only when formatting gets this far. */
  readonly fault: string | undefined;
}

const parseTemplate = cached((template) => {
  const directives: Directive[] = [];
  let copied = 0;
  for (const match of template.matchAll(DIRECTIVE)) {
    reserve(BYTES_PER_DIRECTIVE);
    const [written, flags, width, precision, conversion] = match;
    const modified = {
      flags,
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
    };
    const tooLong = /\d/.test(conversion) ? "width or precision too long" : undefined;
    directives.push({
      literal: template.slice(copied, match.index),
      specifier: written.length === 2 ? PLAIN : modified,
      conversion,
      fault: flags.length > FLAGS_MAX ? "repeated flags" : tooLong,
    });
    copied = match.index + written.length;
  }
  return { directives, rest: template.slice(copied) };
});

export function format(...args: LuaValue[]): string {
  const { directives, rest } = parseTemplate(checkString(args[0], 1));
  const output = new TextBuilder();
  let position = 1;
  for (const { literal, specifier, conversion, fault } of directives) {
    output.add(literal);
    if (conversion === "%" && specifier === PLAIN) {
      output.add("%");
      continue;
    }
    if (++position > args.length) throw argumentError(position, "no value");
    if (fault) throw runtimeError(`invalid format (${fault})`);
    if (conversion === "q") addQuoted(output, checkString(args[position - 1], position));
    else output.add(convert(conversion, specifier, args[position - 1], position));
  }
  output.add(rest);
  return output.finish();
}
