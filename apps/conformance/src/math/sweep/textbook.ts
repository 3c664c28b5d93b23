// The functions that JavaScript's `Math` lacks, in plain binary64 from their series and recurrences. They take
// binary32 arguments, whose squares and small sums are exact. references.ts states their errors.

const ROOT_PI = Math.sqrt(Math.PI);

const isOdd = (whole: number): boolean => Math.floor(whole / 2) !== whole / 2;

export function sinpi(x: number): number {
  const whole = Math.round(x);
  if (x === whole) return x * 0;
  return Math.sin(Math.PI * (isOdd(whole) ? whole - x : x - whole));
}

export function cospi(x: number): number {
  const whole = Math.round(x);
  const size = Math.sin(Math.PI * (0.5 - Math.abs(x - whole)));
  return isOdd(whole) ? 0 - size : size;
}

/** `erf z`, for `|z|` up to 1. The series has no negative term. */
function erfBySeries(z: number): number {
  let sum = 1;
  for (let n = 41; n > 1; n -= 2) sum = 1 + (sum * 2 * z * z) / n;
  return (2 / ROOT_PI) * z * Math.exp(-z * z) * sum;
}

/** `exp(z²) erfc z`, for positive `z`. Laplace's fraction gains 55 bits in about 190 / z² terms. */
function scaledErfc(z: number): number {
  if (z < 0.75) return (1 - erfBySeries(z)) * Math.exp(z * z);
  let fraction = z;
  for (let n = 16 + Math.floor(250 / (z * z)); n > 0; n--) fraction = z + n / 2 / fraction;
  return 1 / (ROOT_PI * fraction);
}

/** `square` is `z²`. It is given apart, since the exponential would magnify an error in it. */
export function erfc(z: number, square: number = z * z): number {
  if (!(Math.abs(z) >= 0.75)) return 1 - erfBySeries(z);
  const tail = Math.exp(-square) * scaledErfc(Math.abs(z));
  return z < 0 ? 2 - tail : tail;
}

export function erf(x: number): number {
  return Math.abs(x) < 1 ? erfBySeries(x) : Math.sign(x) * (1 - erfc(Math.abs(x)));
}

/** Newton's method. After a step under 2^-33 of the root, only rounding errors are left. */
function solve(guess: number, stepAt: (z: number) => number): number {
  for (let z = guess; ;) {
    const step = stepAt(z);
    z -= step;
    if (!(Math.abs(step) > 1e-10 * Math.abs(z))) return z;
  }
}

export function erfinv(y: number): number {
  if (Math.abs(y) > 0.5) return Math.sign(y) * erfcinv(1 - Math.abs(y));
  return solve((ROOT_PI / 2) * y, (z) => (ROOT_PI / 2) * (erfBySeries(z) - y) * Math.exp(z * z));
}

export function erfcinv(q: number): number {
  if (q >= 0.5) return erfinv(1 - q);
  if (!(q > 0)) return q === 0 ? Infinity : NaN;
  return solve(Math.sqrt(-Math.log(q)), (z) => {
    const scaled = scaledErfc(z);
    return (ROOT_PI / 2) * scaled * (z * z - Math.log(scaled / q));
  });
}

/** From here up, what `stirling` leaves out is under 2^-54. */
const STIRLING_START = 10;
const STIRLING_SERIES = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156];

function stirling(x: number): number {
  let series = 0;
  for (let k = STIRLING_SERIES.length - 1; k >= 0; k--) series = STIRLING_SERIES[k]! + series / (x * x);
  return (x - 0.5) * (Math.log(x) - 1) + (Math.log(2 * Math.PI) - 1) / 2 + series / x;
}

export function tgamma(x: number): number {
  if (x === 0) return 1 / x;
  if (x < 0 && Number.isInteger(x)) return NaN;
  if (x < -200 && x > -Infinity) return isOdd(Math.floor(x)) ? -0 : 0;
  if (x < 0) return -Math.PI / (x * sinpi(x)) / tgamma(-x);
  let [product, n] = [1, 0];
  for (; x + n < STIRLING_START; n++) product *= x + n;
  return Math.exp(stirling(x + n)) / product;
}

export function lgamma(x: number): number {
  if (x === 1 || x === 2) return 0;
  if (x <= 0 && x === Math.floor(x)) return Infinity;
  if (Math.abs(x) < STIRLING_START) return Math.log(Math.abs(tgamma(x)));
  return x > 0 ? stirling(x) : Math.log(Math.abs(Math.PI / (x * sinpi(x)))) - stirling(-x);
}
