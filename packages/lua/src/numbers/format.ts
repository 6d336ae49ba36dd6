// Number to text, as C's printf writes it. JavaScript rounds an exact tie up, where C rounds it to even.

/** Whether `size` lies exactly halfway between two multiples of 10^-decimals. */
function isTie(size: number, decimals: number): boolean {
  if (decimals >= 0) return (size * 2 ** (decimals + 1)) % 2 === 1;
  const unit = Number(`1e${-decimals}`);
  return decimals >= -22 && size % unit === unit / 2;
}

/** Drops the final 5 of a tie, if that leaves an even digit. */
function roundTieDown(digits: string): string | undefined {
  const kept = digits.slice(0, digits.at(-2) === "." ? -2 : -1);
  return Number(kept.at(-1)) % 2 === 0 ? kept : undefined;
}

/** `%f` of a finite number that is not negative. */
export function formatFixed(size: number, decimals: number): string {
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

/** What `tostring` and `..` make of a number: `%.14g`. */
export function numberToString(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e-4 && size < 1e14) {
    const shortest = `${value}`;
    if (shortest.length <= 14) return shortest;
  }
  return Object.is(value, 0) ? "0" : formatSignificant(value, 14);
}
