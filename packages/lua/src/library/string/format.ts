// string.format, which hands each conversion to C's printf.
import { formatExponential, formatFixed, formatGeneral, isNegative } from "../../numbers/format.js";
import { toInteger64 } from "../../numbers/integers.js";
import { argumentError, checkNumber, checkString } from "../../runtime/arguments.js";
import { runtimeError } from "../../runtime/error.js";
import type { LuaValue } from "../../runtime/values.js";
import { TextBuilder } from "../text-builder.js";
import { beforeZeroByte } from "./pattern.js";

interface Specifier {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
}

const PLAIN: Specifier = { flags: "", width: 0, precision: undefined };
const MODIFIERS = /([-+ #0]*)(\d{0,2})(?:\.(\d{0,2}))?(\d?)/y;
const FLAGS_MAX = 5;
/** Lua copies a string of this length itself, zero bytes and all. */
const LONG_STRING_LENGTH = 100;

function pad(text: string, { flags, width }: Specifier): string {
  if (width <= text.length) return text;
  return flags.includes("-") ? text.padEnd(width) : text.padStart(width);
}

function padNumber(prefix: string, digits: string, specifier: Specifier, mayPadWithZeros: boolean): string {
  const { flags, width } = specifier;
  const hasZeros = mayPadWithZeros && flags.includes("0") && !flags.includes("-");
  return pad(prefix + (hasZeros ? digits.padStart(width - prefix.length, "0") : digits), specifier);
}

function signOf(isMinus: boolean, { flags }: Specifier): string {
  if (isMinus) return "-";
  return ["+", " "].find((flag) => flags.includes(flag)) ?? "";
}

function formatInteger(value: number, conversion: string, specifier: Specifier): string {
  const { flags, precision } = specifier;
  const isSigned = conversion === "d" || conversion === "i";
  const isExact = Number.isSafeInteger(value) && (isSigned || value >= 0);
  if (isExact && isSigned && specifier === PLAIN) return `${value}`;
  const whole = isExact ? value : toInteger64(value, isSigned);
  const radix = { o: 8, x: 16 }[conversion] ?? 10;
  const size = (whole < 0 ? -whole : whole).toString(radix);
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
  const keepsPoint = flags.includes("#");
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
      return pad(beforeZeroByte(text.slice(0, specifier.precision)), specifier);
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

function readModifiers(template: string, at: number): [Specifier, end: number] {
  MODIFIERS.lastIndex = at;
  const [written = "", flags = "", width, precision, excess] = MODIFIERS.exec(template) ?? [];
  if (flags.length > FLAGS_MAX) throw runtimeError("invalid format (repeated flags)");
  if (excess) throw runtimeError("invalid format (width or precision too long)");
  const specifier = { flags, width: Number(width), precision: precision === undefined ? undefined : Number(precision) };
  return [specifier, at + written.length];
}

export function format(...args: LuaValue[]): string {
  const template = checkString(args[0], 1);
  const output = new TextBuilder();
  let position = 1;
  let copied = 0;
  for (let at = template.indexOf("%"); at >= 0; at = template.indexOf("%", copied)) {
    output.add(template.slice(copied, at++));
    if (template[at] === "%") {
      output.add("%");
    } else {
      if (++position > args.length) throw argumentError(position, "no value");
      let specifier = PLAIN;
      if (template.charCodeAt(at) < 65) [specifier, at] = readModifiers(template, at);
      if (template[at] === "q") addQuoted(output, checkString(args[position - 1], position));
      else output.add(convert(template.charAt(at), specifier, args[position - 1], position));
    }
    copied = at + 1;
  }
  output.add(template.slice(copied));
  return output.finish();
}
