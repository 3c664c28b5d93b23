// The math functions on intervals. A few come from the built-in oracles' series, with a margin for their error, and the
// rest are composed from those in forms that do not cancel.
import type { Decimal } from 'decimal.js';
import { type Context, contextAt, contextOf, pi as piAt, widen } from '../decimals.js';
import * as gaussian from '../functions/error-function.js';
import * as exponential from '../functions/exponential.js';
import { lnGammaOfPositive } from '../functions/gamma.js';
import * as circular from '../functions/trigonometric.js';
import { Interval, Undecided } from './interval.js';

type Unary = (x: Interval) => Interval;

/** The series may lose eight digits. */
const GUARD_DIGITS = 12;
/** decimal.js knows π and ln 10 to 1,025 digits, and a huge angle or the error function needs 380 on top. */
const MAX_DIGITS_WITH_CONSTANTS = 620;

/** Encloses a value that `compute` gives to the relative precision of its context. Zero and infinity are exact. */
function enclose(
  like: Interval,
  compute: (D: Context) => Decimal,
  maxDigits: number = MAX_DIGITS_WITH_CONSTANTS,
): Interval {
  const digits = Math.min(like.digits, maxDigits);
  const value = compute(contextAt(digits + GUARD_DIGITS));
  if (value.isZero() || !value.isFinite()) return like.of(value);
  const margin = value.abs().times(`1e-${digits}`);
  return new Interval(value.minus(margin), value.plus(margin), like.digits);
}

/** `x` in a context, without the digits that only cost time. 25 spare ones cover the conditioning of every use. */
const short = (D: Context, x: Interval): Decimal => new D(x.lo).toSignificantDigits(D.precision + 25);

/** `special` gives the result at zero, the infinities and NaN. */
function monotonic(special: (x: number) => number, regular: Unary): Unary {
  return (x) => x.monotonic((point) => (point.isSpecial ? x.of(special(point.kind)) : regular(point)));
}

/** An odd function, from its values at positive points. `limit` is its value at infinity. */
function odd(limit: number, positive: Unary): Unary {
  return monotonic(
    (x) => (x === 0 ? x : Math.sign(x) * limit),
    (x) => positive(x.abs()).times(x.kind),
  );
}

export const pi: Unary = (like) => enclose(like, piAt);
const sqrt: Unary = (x) => x.root('sqrt');
const square: Unary = (x) => x.abs().times(x.abs());
const inverse: Unary = (x) => x.of(1).div(x);

const smallExpm1: Unary = (x) => enclose(x, (D) => exponential.expm1(short(D, x)), Infinity);

/** Past ±3e15 the result is out of an interval's reach, and so becomes a bound on one side only. */
const exp: Unary = monotonic(Math.exp, (x) =>
  x.lo.abs().lt(0.5) ? smallExpm1(x).plus(1) : enclose(x, (D) => short(D, x).clamp(-3e15, 3e15).exp(), Infinity),
);
const expm1: Unary = monotonic(Math.expm1, (x) => (x.lo.abs().lt(0.5) ? smallExpm1(x) : exp(x).minus(1)));

const smallLog1p: Unary = (x) => enclose(x, (D) => exponential.log1p(short(D, x)), Infinity);
const ln: Unary = monotonic(Math.log, (x) =>
  x.lo.gt(0.91) && x.lo.lt(1.09) ? x.minus(1).monotonic(smallLog1p) : enclose(x, (D) => short(D, x).ln()),
);
const log1p: Unary = monotonic(Math.log1p, (x) => (x.lo.abs().lt(0.09) ? smallLog1p(x) : ln(x.plus(1))));

function wholePower(x: Interval, n: number): Interval {
  if (n < 0) return wholePower(inverse(x), -n);
  if (n < 2) return n === 0 ? x.of(1) : x;
  const even = square(wholePower(x, Math.floor(n / 2)));
  return n % 2 === 0 ? even : even.times(x);
}

/** Its special values are JavaScript's, as in decimal.js. */
function pow(x: Interval, y: Interval): Interval {
  if (y.isPoint && y.lo.isInteger() && y.lo.abs().lt(2 ** 53)) return wholePower(x, y.lo.toNumber());
  if (y.isSpecial) return x.of((1 + x.abs().compare(1) / 2) ** y.kind);
  const isWhole = x.lo.isNegative() && isInteger(y);
  const sign = isWhole && !isInteger(y.div(2)) ? x.step((end) => end.s) : 1;
  if (x.isSpecial) return x.of(sign * Math.abs(x.kind) ** y.kind);
  // Roots find the powers that are exact, and so the ties.
  if (!isWhole && y.isPoint && y.lo.abs().lt(1000) && y.lo.dp() <= 5 && y.lo.times(32).isInteger())
    return pow(sqrt(x), y.times(2));
  return exp(ln(isWhole ? x.abs() : x).times(y)).times(sign);
}

export function isInteger(x: Interval): boolean {
  if (!x.isPoint && x.lo.ceil().lte(x.hi)) throw new Undecided();
  return x.lo.isInteger();
}

function log(x: Interval, base: Interval): Interval {
  const value = ln(x).div(ln(base));
  const whole = value.hi.round();
  if (!x.isPoint || value.isPoint || whole.lt(value.lo) || whole.gt(value.hi)) return value;
  const power = pow(base, x.of(whole));
  return power.isPoint && power.lo.eq(x.lo) ? x.of(whole) : value;
}

/** The sine, `quarters` right angles on. Its slope is at most 1, so one point and the width enclose it. */
function sine(x: Interval, quarters: number): Interval {
  if (x.isSpecial) return x.of(quarters ? Math.cos(x.kind) : Math.sin(x.kind));
  const width = x.of(x.hi).minus(x.lo);
  if (!width.hi.lt(1) || x.lo.e > 330) return x.of(0).widened(x.of(1));
  let [angle, turned] = [x.of(x.lo), quarters];
  if (x.lo.abs().gt(0.78)) {
    const Wide = contextAt(Math.min(x.digits, MAX_DIGITS_WITH_CONSTANTS) + 20 * Math.ceil(x.lo.e / 20 + 1));
    const wide = new Interval(x.lo, x.lo, Wide.precision);
    const count = Wide.div(x.lo, piAt(Wide).div(2)).round();
    angle = wide.minus(enclose(wide, piAt, Infinity).times(count).div(2));
    turned += count.mod(4).toNumber();
  }
  const value = enclose(x, (D) => circular.sine({ quarters: turned, rest: short(D, angle) }), Infinity);
  return value.widened(width.plus(angle.of(angle.hi).minus(angle.lo)));
}

/** `sin(πx)`, `halves` right angles on. It is exact at whole multiples of a right angle. */
function sinpi(x: Interval, halves: number): Interval {
  if (x.isSpecial) return sine(x, halves);
  if (!x.isPoint) return sine(x.times(pi(x)), halves);
  const count = x.times(2).step((end) => end.round());
  const turned = (count.mod(4).toNumber() + halves) & 3;
  const rest = x.minus(x.of(count).div(2));
  if (rest.isSpecial) return x.of(turned & 1 ? 2 - turned : halves ? 0 : 0 * x.kind);
  return sine(rest.times(pi(x)), turned & 1).times(turned & 2 ? -1 : 1);
}

const atan: Unary = (x) =>
  x.monotonic((point) => {
    if (point.lo.isZero() || point.lo.isNaN()) return point;
    return enclose(x, (D) => circular.arctangent(short(D, point)), point.lo.abs().lt(1) ? Infinity : undefined);
  });

function atan2(y: Interval, x: Interval): Interval {
  if (x.isSpecial || y.isSpecial) {
    const eighths = (Math.atan2(y.kind, x.kind) / Math.PI) * 4;
    return pi(x).times(Math.round(eighths) / 4);
  }
  if (x.lo.gt(0)) return atan(y.div(x));
  return pi(x)
    .times(y.kind / 2)
    .minus(atan(x.div(y)));
}

const erf: Unary = odd(1, (x) => (x.lo.gt(2) ? x.of(1).minus(erfc(x)) : enclose(x, (D) => gaussian.erf(short(D, x)))));

/** Past 6e7 the result is out of an interval's reach. Squaring the argument costs up to 16 digits. */
const erfc: Unary = monotonic(
  (x) => 1 - Math.sign(x),
  (x) => {
    if (x.lo.lt(0.5)) return x.of(1).minus(erf(x));
    return enclose(x, (D) => {
      const t = short(widen(D, x.lo.gt(30) ? 16 : 0), x);
      return gaussian.erfc(contextOf(t).min(t, 6e7), Infinity);
    });
  },
);

const erfinv: Unary = odd(NaN, (x) =>
  x.lo.gt(0.5) ? erfcinv(x.of(1).minus(x)) : enclose(x, (D) => gaussian.erfinv(short(D, x))),
);

const erfcinv: Unary = monotonic(
  (q) => (q === 0 ? Infinity : NaN),
  (q) => {
    if (q.lo.lt(0) || q.lo.gt(2)) return q.of(NaN);
    if (q.lo.gt(1.5)) return erfcinv(q.of(2).minus(q)).neg();
    return q.lo.gte(0.5)
      ? erfinv(q.of(1).minus(q))
      : enclose(q, (D) => gaussian.erfcinvOfTail(short(widen(D, q.lo.e < -400 ? 16 : 0), q)));
  },
);

/** Whether `x` is one of gamma's poles. */
const isPole = (x: Interval): boolean => x.lo.lte(0) && isInteger(x);

function lgamma(x: Interval): Interval {
  if (x.isSpecial) return x.of(Number.isNaN(x.kind) ? NaN : Infinity);
  if (isPole(x)) return x.of(Infinity);
  if (x.kind < 0) return ln(pi(x).div(sinpi(x, 0).abs())).minus(lgamma(x.of(1).minus(x)));
  if (x.isPoint && (x.lo.eq(1) || x.lo.eq(2))) return x.of(0);
  // The sum is good to decimal places, not to digits. The slope is under 1 / x + ln(1 + x) + 1.
  const value = enclose(x, (D) => lnGammaOfPositive(short(D, x)));
  const slope = inverse(x).plus(2.4 * Math.max(x.hi.e + 2, 0) + 1);
  const places = x.of(`1e-${Math.min(x.digits, MAX_DIGITS_WITH_CONSTANTS)}`);
  return value.widened(x.of(x.hi).minus(x.lo).times(slope).plus(places));
}

function tgamma(x: Interval): Interval {
  if (x.isSpecial) return x.of(x.kind === 0 ? 1 / x.kind : x.kind > 0 ? Infinity : NaN);
  if (isPole(x)) return x.of(NaN);
  if (x.isPoint && x.lo.isInteger() && x.lo.lt(200)) return x.lo.eq(1) ? x : x.minus(1).times(tgamma(x.minus(1)));
  return exp(lgamma(x)).times(x.kind < 0 ? sinpi(x, 0).kind : 1);
}

const tanh: Unary = odd(1, (x) => {
  const shrunk = expm1(x.times(-2));
  return shrunk.neg().div(shrunk.plus(2));
});

function extreme(name: 'min' | 'max', values: readonly Interval[]): Interval {
  const { digits } = values[0]!;
  const [lo, hi] = (['lo', 'hi'] as const).map((end) => contextAt(digits)[name](...values.map((value) => value[end])));
  return new Interval(lo!, hi!, digits);
}

function hypot(...values: Interval[]): Interval {
  const infinite = values.find((value) => value.isSpecial && Math.abs(value.kind) === Infinity);
  return infinite?.abs() ?? sqrt(values.map(square).reduce((a, b) => a.plus(b)));
}

/** The remainder of a division that is rounded towards zero. */
function mod(x: Interval, y: Interval): Interval {
  if (x.isPoint && y.isPoint)
    return x.of(contextAt(x.lo.sd() + y.lo.sd() + Math.abs(y.lo.e) + 20 || 20).mod(x.lo, y.lo));
  return x.minus(y.times(x.div(y).step((end) => end.trunc())));
}

/** By decimal.js's short name where it has the function, and otherwise by C's. */
export const FUNCTIONS: Readonly<Record<string, (x: Interval, ...rest: Interval[]) => Interval>> = {
  abs: (x) => x.abs(),
  neg: (x) => x.neg(),
  plus: (x, y) => x.plus(y!),
  minus: (x, y) => x.minus(y!),
  times: (x, y) => x.times(y!),
  div: (x, y) => x.div(y!),
  divToInt: (x, y) => x.of(x.div(y!).step((end) => end.trunc())),
  mod,
  sum: (...values) => values.reduce((a, b) => a.plus(b)),
  min: (...values) => extreme('min', values),
  max: (...values) => extreme('max', values),
  clamp: (x, low, high) => extreme('min', [extreme('max', [x, low!]), high!]),
  sqrt,
  rsqrt: (x) => inverse(sqrt(x)),
  cbrt: (x) => x.root('cbrt'),
  rcbrt: (x) => inverse(x.root('cbrt')),
  hypot,
  pow,
  exp,
  exp2: (x) => pow(x.of(2), x),
  exp10: (x) => pow(x.of(10), x),
  expm1,
  ln,
  log: (x, base = x.of(10)) => log(x, base),
  log2: (x) => log(x, x.of(2)),
  log10: (x) => log(x, x.of(10)),
  log1p,
  pi,
  sin: (x) => sine(x, 0),
  cos: (x) => sine(x, 1),
  tan: (x) => sine(x, 0).div(sine(x, 1)),
  sinpi: (x) => sinpi(x, 0),
  cospi: (x) => sinpi(x, 1),
  tanpi: (x) => sinpi(x, 0).div(sinpi(x, 1)),
  asin: odd(NaN, (x) => atan(x.div(sqrt(x.of(1).minus(x).times(x.plus(1)))))),
  acos: (x) => x.monotonic((point) => atan(sqrt(x.of(1).minus(point).div(point.plus(1)))).times(2)),
  atan,
  atan2,
  sinh: odd(Infinity, (x) => expm1(x).minus(expm1(x.neg())).div(2)),
  cosh: (x) => x.abs().monotonic((point) => exp(point).plus(exp(point.neg())).div(2)),
  tanh,
  asinh: odd(Infinity, (x) =>
    log1p(
      square(x)
        .div(sqrt(square(x).plus(1)).plus(1))
        .plus(x),
    ),
  ),
  acosh: monotonic(Math.acosh, (x) =>
    x.lo.lt(1) ? x.of(NaN) : log1p(sqrt(x.minus(1).times(x.plus(1))).plus(x.minus(1))),
  ),
  atanh: odd(NaN, (x) => log1p(x).minus(log1p(x.neg())).div(2)),
  erf,
  erfc,
  erfinv,
  erfcinv,
  phi: (x) => erfc(x.neg().div(sqrt(x.of(2)))).div(2),
  probit: (x) => x.of(0).minus(erfcinv(x.times(2)).times(sqrt(x.of(2)))),
  lgamma,
  tgamma,
};
