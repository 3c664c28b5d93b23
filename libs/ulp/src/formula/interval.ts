// Interval arithmetic on decimal.js numbers. Every operation rounds outwards, so the true value never leaves its
// interval, however much a formula cancels or absorbs.
import { Decimal } from 'decimal.js';
import { type Context, contextAt, memoize } from '../decimals.js';

/** Thrown where the intervals are too wide to go on. A higher precision may help. */
export class Undecided extends Error {}

const rounding = (mode: Decimal.Rounding): ((digits: number) => Context) =>
  memoize((precision: number) => Decimal.clone({ defaults: true, precision, rounding: mode }));
const downwards = /*#__PURE__*/ (() => rounding(Decimal.ROUND_FLOOR))();
const upwards = /*#__PURE__*/ (() => rounding(Decimal.ROUND_CEIL))();

/** decimal.js overflows and underflows at exponents of ±9e15 whichever way it rounds, so bounds stay within this. */
const REACH = 1e15;

/** Moves a bound that is out of reach away from its interval. `side` is -1 for a lower bound, and 1 for an upper. */
function inReach(bound: Decimal, side: number): Decimal {
  if (!(Math.abs(bound.e) > REACH)) return bound;
  const [nearer, further] = bound.e > 0 ? [`1e${REACH}`, Infinity] : [0, `1e-${REACH}`];
  return new (contextAt(20))(bound.s === side ? further : nearer).times(bound.s);
}

type Rounded = (D: Context) => Decimal;

/** The reals from `lo` to `hi`. A point may also be NaN or an infinity; otherwise an infinite end means no bound. */
export class Interval {
  readonly lo: Decimal;
  readonly hi: Decimal;
  /** The significant digits that results are rounded to. */
  readonly digits: number;
  readonly isPoint: boolean;

  constructor(lo: Decimal, hi: Decimal, digits: number) {
    if (lo.isNaN() !== hi.isNaN()) throw new Undecided();
    // A bound's own constructor decides how its methods round.
    const D = contextAt(digits);
    this.hi = new D(inReach(hi, 1));
    const low = new D(inReach(lo, -1));
    this.isPoint = hi.isNaN() || low.eq(this.hi);
    // Rounding down makes x - x a negative zero.
    this.lo = this.isPoint ? this.hi : low;
    this.digits = digits;
  }

  /** An exact value, at this interval's precision. */
  of(value: Interval | Decimal.Value): Interval {
    if (value instanceof Interval) return value;
    const point = new (contextAt(this.digits))(value);
    return new Interval(point, point, this.digits);
  }

  /** Whether it is exactly zero, an infinity or NaN. */
  get isSpecial(): boolean {
    return this.isPoint && (this.lo.isZero() || !this.lo.isFinite());
  }

  get ends(): Decimal[] {
    return this.isPoint ? [this.lo] : [this.lo, this.hi];
  }

  /** -1, 1 or a special value: all that decides the result of an operation with a special value. */
  get kind(): number {
    if (this.isSpecial) return this.lo.toNumber();
    if (this.lo.gt(0) || this.hi.lt(0)) return this.lo.s;
    throw new Undecided();
  }

  /** The hull of correctly rounded operations. Those that give NaN, such as no bound over no bound, lie between the others. */
  private hull(operations: readonly Rounded[]): Interval {
    const [lo, hi] = [downwards(this.digits), upwards(this.digits)].map((D, side) => {
      const all = operations.map((operation) => operation(D));
      const values = all.filter((value) => !value.isNaN());
      return values.length === 0 ? all[0]! : side === 0 ? D.min(...values) : D.max(...values);
    });
    return new Interval(lo!, hi!, this.digits);
  }

  private corners(other: Interval, operation: 'mul' | 'div'): Interval {
    return this.hull(this.ends.flatMap((a) => other.ends.map((b) => (D: Context) => D[operation](a, b))));
  }

  neg(): Interval {
    return new Interval(this.hi.neg(), this.lo.neg(), this.digits);
  }

  abs(): Interval {
    const [near, far] = [this.lo.abs(), this.hi.abs()].sort((a, b) => a.cmp(b));
    return new Interval(this.lo.s === this.hi.s || this.isPoint ? near! : this.of(0).lo, far!, this.digits);
  }

  plus(value: Interval | Decimal.Value): Interval {
    const other = this.of(value);
    if (this.isPoint !== other.isPoint) {
      const point = this.isPoint ? this : other;
      if (!point.lo.isFinite()) return point;
    }
    const [down, up] = [downwards(this.digits), upwards(this.digits)];
    return new Interval(down.add(this.lo, other.lo), up.add(this.hi, other.hi), this.digits);
  }

  minus(value: Interval | Decimal.Value): Interval {
    return this.plus(this.of(value).neg());
  }

  times(value: Interval | Decimal.Value): Interval {
    const other = this.of(value);
    if (!this.isSpecial && !other.isSpecial) return this.corners(other, 'mul');
    const [special, rest] = this.isSpecial ? [this, other] : [other, this];
    const hasNoSign = !rest.isPoint && rest.lo.lte(0) && rest.hi.gte(0);
    return hasNoSign && Math.abs(special.kind) !== Infinity ? special : this.of(special.kind * rest.kind);
  }

  div(value: Interval | Decimal.Value): Interval {
    const other = this.of(value);
    if (other.isSpecial) return this.times(1 / other.kind);
    // This throws for a divisor that may be zero.
    const sign = other.kind;
    return this.isSpecial ? this.of(this.kind / sign) : this.corners(other, 'div');
  }

  root(degree: 'sqrt' | 'cbrt'): Interval {
    return new Interval(downwards(this.digits)[degree](this.lo), upwards(this.digits)[degree](this.hi), this.digits);
  }

  /** Everything within `radius` of this. */
  widened(radius: Interval): Interval {
    const { hi } = radius.abs();
    return this.plus(new Interval(hi.neg(), hi, this.digits));
  }

  /** A function that only rises or only falls, from its enclosures at points. */
  monotonic(at: (point: Interval) => Interval): Interval {
    if (this.isPoint) return at(this);
    const [a, b] = [at(this.of(this.lo)), at(this.of(this.hi))];
    // Ends on both sides of zero may be on both sides of the function's domain.
    if (a.lo.isNaN() !== b.lo.isNaN() || (a.lo.isNaN() && this.lo.s !== this.hi.s)) throw new Undecided();
    const D = contextAt(this.digits);
    return new Interval(D.min(a.lo, b.lo), D.max(a.hi, b.hi), this.digits);
  }

  /** A step function, which must be the same at both ends. */
  step<T>(at: (point: Decimal) => T): T {
    const [a, b = a] = this.ends.map(at);
    if (Decimal.isDecimal(a) ? !this.isPoint && !a.eq(b as Decimal) : !Object.is(a, b)) throw new Undecided();
    return b!;
  }

  /** -1, 0 or 1, or NaN if either is. */
  compare(value: Interval | Decimal.Value): number {
    const other = this.of(value);
    const order = this.lo.cmp(other.hi);
    if (!(this.isPoint && other.isPoint) && order <= 0 && this.hi.gte(other.lo)) throw new Undecided();
    return order;
  }
}
