// Fixed-point arithmetic on BigInt, and the functions that the tables approximate, to 200 bits or more.

/** A real number times 2^BITS. */
export type Fixed = bigint;

const BITS = 400n;
export const ONE: Fixed = 1n << BITS;
export const HALF: Fixed = ONE / 2n;

export const abs = (a: Fixed): Fixed => (a < 0n ? -a : a);
export const mul = (a: Fixed, b: Fixed): Fixed => (a * b) / ONE;
export const div = (a: Fixed, b: Fixed): Fixed => (a * ONE) / b;
export const fixed = (x: number): Fixed => BigInt(Math.round(x * Number(ONE)));
export const toNumber = (a: Fixed): number => Number(a) / Number(ONE);

/** Sums terms from `first` on, each made from the one before, until they vanish. */
function sum(first: Fixed, next: (term: Fixed, n: bigint) => Fixed): Fixed {
  let total = 0n;
  for (let term = first, n = 1n; term !== 0n; term = next(term, n++)) total += term;
  return total;
}

/** `x + x z / 3 + x z^2 / 5 + …`, which is atanh for `z = x^2` and atan for `z = -x^2`. */
const oddSeries = (x: Fixed, z: Fixed): Fixed => sum(x, (term, n) => (mul(term, z) * (2n * n - 1n)) / (2n * n + 1n));
const atanh = (x: Fixed): Fixed => oddSeries(x, mul(x, x));

export function sqrt(a: Fixed): Fixed {
  let root = fixed(Math.sqrt(toNumber(a)));
  for (let step = 0; step < 4; step++) root = (root + div(a, root)) / 2n;
  return root;
}

export function atan(x: Fixed): Fixed {
  const tangentOfHalf = div(x, ONE + sqrt(ONE + mul(x, x)));
  return 2n * oddSeries(tangentOfHalf, -mul(tangentOfHalf, tangentOfHalf));
}

export const LN2: Fixed = 2n * atanh(ONE / 3n);
export const PI: Fixed = 4n * atan(ONE);
export const SQRT_PI: Fixed = sqrt(PI);

export const exp = (x: Fixed): Fixed => sum(ONE, (term, n) => mul(term, x) / n);
export const sin = (x: Fixed): Fixed => sum(x, (term, n) => -mul(mul(term, x), x) / (2n * n * (2n * n + 1n)));

export function log(x: Fixed): Fixed {
  const exponent = BigInt(x.toString(2).length) - BITS - 1n;
  const mantissa = x >> exponent;
  return exponent * LN2 + 2n * atanh(div(mantissa - ONE, mantissa + ONE));
}

export function erf(x: Fixed): Fixed {
  const square = mul(x, x);
  const series = sum(x, (term, n) => (2n * mul(term, square)) / (2n * n + 1n));
  return div(2n * series, mul(SQRT_PI, exp(square)));
}

/** `exp(x^2) erfc(x)`; from 4 up by Laplace's continued fraction. */
export function scaledErfc(x: Fixed): Fixed {
  if (x < 4n * ONE) return mul(exp(mul(x, x)), ONE - erf(x));
  let tail = x;
  for (let n = 250n; n > 0n; n--) tail = x + div(n * HALF, tail);
  return div(ONE, mul(SQRT_PI, tail));
}

/** The `x` with `erfc(x) = exp(-w)`, by Newton's method on the logarithm, which is concave. */
export function erfcinvOfExp(w: Fixed): Fixed {
  let x = sqrt(w);
  for (let step = ONE; abs(step) > ONE >> 100n; x += step) {
    const scaled = scaledErfc(x);
    step = mul(log(scaled) - mul(x, x) + w, mul(SQRT_PI, scaled)) / 2n;
  }
  return x;
}

/** `B(2n) / (2n (2n - 1))` for n from 1, through the tangent numbers, which are whole. */
function stirlingCoefficients(count: number): Fixed[] {
  const tangent = [1n];
  for (let k = 1; k < count; k++) tangent.push(BigInt(k) * tangent[k - 1]!);
  for (let k = 1; k < count; k++) {
    for (let j = k; j < count; j++) tangent[j] = BigInt(j - k) * tangent[j - 1]! + BigInt(j - k + 2) * tangent[j]!;
  }
  return tangent.map((value, k) => {
    const power = 4n ** BigInt(k + 1);
    return ((k % 2 === 0 ? value : -value) * ONE) / (power * (power - 1n) * BigInt(2 * k + 1));
  });
}

export const STIRLING: readonly Fixed[] = stirlingCoefficients(30);
export const LOG_SQRT_TWO_PI: Fixed = log(2n * PI) / 2n;

/** The part of Stirling's formula that grows with `x`, and its constant. */
export const stirlingMainTerms = (x: Fixed): Fixed => mul(x - HALF, log(x)) - x + LOG_SQRT_TWO_PI;

/** `log |gamma(x)|`, by the recurrence up to 60 and Stirling's series from there. */
export function lgamma(x: Fixed): Fixed {
  let product = ONE;
  for (; x < 60n * ONE; x += ONE) product = mul(product, x);
  const square = mul(x, x);
  const series = STIRLING.reduceRight((total, coefficient) => coefficient + div(total, square), 0n);
  return stirlingMainTerms(x) + div(series, x) - log(abs(product));
}

/** The first `bits` binary places of `1 / pi`, as a whole number, by Machin's formula. */
export function inversePiBits(bits: bigint): bigint {
  const unit = 1n << (bits + 64n);
  const arccot = (m: bigint): bigint => sum(unit / m, (term, n) => (-term * (2n * n - 1n)) / ((2n * n + 1n) * m * m));
  return (unit << bits) / (16n * arccot(5n) - 4n * arccot(239n));
}
