const SIGNED_LIMIT = 2n ** 63n;

/** C's cast to a 64-bit integer, which stops at the ends of the range. A negative number wraps if unsigned. */
export function toInteger64(value: number, isSigned: boolean): bigint {
  const limit = isSigned ? SIGNED_LIMIT : 2n * SIGNED_LIMIT;
  if (value >= limit) return limit - 1n;
  const whole = value <= -SIGNED_LIMIT ? -SIGNED_LIMIT : BigInt(Math.trunc(value) || 0);
  return isSigned ? whole : BigInt.asUintN(64, whole);
}
