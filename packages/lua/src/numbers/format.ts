// Number to text, as C's printf writes it. JavaScript rounds an exact tie up, where C rounds it to even.

/** All that a double holds exactly. */
export const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Whether `size` lies exactly halfway between two multiples of 10^-decimals. */
function isTie(size: number, decimals: number): boolean {
  if (decimals >= 0) return (size * 2 ** (decimals + 1)) % 2 === 1;
  const unit = POWERS_OF_TEN[-decimals];
  return unit !== undefined && size % unit === unit / 2;
}

/** Drops the final 5 of a tie, if that leaves an even digit. */
function roundTieDown(digits: string): string | undefined {
  const kept = digits.slice(0, digits.at(-2) === "." ? -2 : -1);
  return Number(kept.at(-1)) % 2 === 0 ? kept : undefined;
}

/** `%f` of a finite number that is not negative. */
export function formatFixed(size: number, decimals: number): string {
  // Away from a tie, rounding a scaled copy gives the right digits.
  const scaled = size * POWERS_OF_TEN[decimals];
  if (scaled < 1e13 && Math.abs(scaled - Math.round(scaled)) < 0.48) {
    const digits = `${Math.round(scaled)}`.padStart(decimals + 1, "0");
    return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
  }
  if (size >= 1e21) return BigInt(size) + (decimals > 0 ? `.${"0".repeat(decimals)}` : "");
  return (isTie(size, decimals) && roundTieDown(size.toFixed(decimals + 1))) || size.toFixed(decimals);
}

function scientific(size: number, decimals: number): [mantissa: string, exponent: number] {
  const text = size.toExponential(decimals);
  const mark = text.lastIndexOf("e");
  const exponent = Number(text.slice(mark + 1));
  const even = isTie(size, decimals - exponent) && roundTieDown(size.toExponential(decimals + 1).split("e")[0]);
  return [even || text.slice(0, mark), exponent];
}

const exponentSuffix = (exponent: number) => `e${exponent < 0 ? "-" : "+"}${`${Math.abs(exponent)}`.padStart(2, "0")}`;

/** `%e` of a finite number that is not negative. */
export function formatExponential(size: number, decimals: number): string {
  const [mantissa, exponent] = scientific(size, decimals);
  return mantissa + exponentSuffix(exponent);
}

/** `%g` of a finite number that is not negative. */
export function formatGeneral(size: number, digits: number, keepsZeros = false): string {
  const [mantissa, exponent] = scientific(size, digits - 1);
  const trim = (text: string) => (keepsZeros || !text.includes(".") ? text : text.replace(/\.?0*$/, ""));
  if (exponent < -4 || exponent >= digits) return trim(mantissa) + exponentSuffix(exponent);
  if (exponent >= 0) return trim(formatFixed(size, digits - 1 - exponent));
  return trim(`0.${"0".repeat(-exponent - 1)}${mantissa.replace(".", "")}`);
}

export const isNegative = (value: number): boolean => value < 0 || Object.is(value, -0);

/** `%.{digits}g` of any number. */
export function formatSignificant(value: number, digits: number): string {
  if (Number.isNaN(value)) return "nan";
  const size = Math.abs(value);
  return (isNegative(value) ? "-" : "") + (size === Number.POSITIVE_INFINITY ? "inf" : formatGeneral(size, digits));
}

const DIGITS = 14;

/** What `tostring` and `..` make of a number: `%.14g`. */
export function numberToString(value: number): string {
  const size = Math.abs(value);
  if (size < 1e14 && Number.isInteger(value)) return Object.is(value, -0) ? "-0" : `${value}`;
  // Away from a tie, rounding a scaled copy gives the right digits, and JavaScript writes the result with no more.
  const scale = size >= 1e-4 ? POWERS_OF_TEN[DIGITS - 1 - Math.floor(Math.log10(size))] : Number.NaN;
  const digits = Math.round(size * scale);
  if (size * scale >= 1e13 && digits < 1e14 && Math.abs(size * scale - digits) < 0.48)
    return `${(Math.sign(value) * digits) / scale}`;
  return formatSignificant(value, DIGITS);
}
