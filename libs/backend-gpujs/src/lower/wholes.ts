// Exact arithmetic on whole numbers that fit one float. Each carries its range, so that needless steps are left
// out. No value but 0 is ever taken from a range into the code, so launches of other sizes share their kernels.
import { type Builder, constant, type Value } from '@tessamp/ir';
import { corners, isWithin, magnitude, type Range, rangeOf, unite } from '@tessamp/ir/internal';
import type { Dialect } from '../dialect.js';
import { primitive } from './primitives.js';

/** A float holds every whole number up to this. */
export const EXACT_LIMIT: number = 2 ** 24;

export interface Whole extends Range {
  readonly value: Value;
}

type Operand = Whole | number;

export function fitsOneFloat(range: Range): boolean {
  return magnitude(range) <= EXACT_LIMIT;
}

export function whole(value: Value, { min, max }: Range): Whole {
  // The folding below relies on a constant's range being exact.
  if (value.kind === 'constant') return known(value.value);
  return min === 0 && max === 0 ? known(0) : { value, min, max };
}

function known(operand: Operand): Whole {
  return typeof operand === 'number' ? { value: constant('f64', operand), min: operand, max: operand } : operand;
}

export function constantOf({ value }: Whole): number | undefined {
  return value.kind === 'constant' ? value.value : undefined;
}

/** The caller sees to it that every result is a float. Scaling by a power of two always is. */
export class Wholes {
  readonly builder: Builder;
  readonly dialect: Dialect;

  constructor(builder: Builder, dialect: Dialect) {
    this.builder = builder;
    this.dialect = dialect;
  }

  of(operand: Operand): Whole {
    return known(operand);
  }

  add(a: Operand, b: Operand): Whole {
    if (magnitude(known(a)) === 0) return known(b);
    return magnitude(known(b)) === 0 ? known(a) : this.#binary('add', a, b, (x, y) => x + y);
  }

  sub(a: Operand, b: Operand): Whole {
    return magnitude(known(b)) === 0 ? known(a) : this.#binary('sub', a, b, (x, y) => x - y);
  }

  mul(a: Operand, b: Operand): Whole {
    return this.#binary('mul', a, b, (x, y) => x * y + 0);
  }

  extreme(op: 'min' | 'max', a: Operand, b: Operand): Whole {
    const [x, y] = [known(a), known(b)];
    if (x.max <= y.min) return op === 'min' ? x : y;
    if (y.max <= x.min) return op === 'min' ? y : x;
    return this.#binary(op, x, y, Math[op]);
  }

  abs(a: Whole): Whole {
    return a.min >= 0 ? a : whole(this.builder.op('abs', a.value), rangeOf(0, magnitude(a)));
  }

  floor(a: Whole): Whole {
    const range = rangeOf(Math.floor(a.min), Math.floor(a.max));
    return a.value.kind === 'constant' ? known(range.min) : whole(this.builder.op('floor', a.value), range);
  }

  /** The quotient, rounded down, and the remainder, by a power of two. */
  split(a: Whole, power: number): [Whole, Whole] {
    const quotient = this.floor(this.mul(a, 1 / power));
    const remainder = this.sub(a, this.mul(quotient, power));
    return [
      quotient,
      isWithin(remainder, rangeOf(0, power - 1)) ? remainder : whole(remainder.value, rangeOf(0, power - 1)),
    ];
  }

  mod(a: Whole, power: number): Whole {
    return this.split(a, power)[1];
  }

  lt(a: Operand, b: Operand): Value {
    const [x, y] = [known(a), known(b)];
    if (x.max < y.min || x.min >= y.max) return constant('bool', +(x.max < y.min));
    return this.builder.op('lt', x.value, y.value);
  }

  le(a: Operand, b: Operand): Value {
    const [x, y] = [known(a), known(b)];
    if (x.max <= y.min || x.min > y.max) return constant('bool', +(x.max <= y.min));
    return this.builder.op('le', x.value, y.value);
  }

  eq(a: Operand, b: Operand): Value {
    const [x, y] = [known(a), known(b)];
    return x.max < y.min || y.max < x.min ? constant('bool', 0) : this.builder.op('eq', x.value, y.value);
  }

  select(condition: Value, a: Operand, b: Operand): Whole {
    const [x, y] = [known(a), known(b)];
    if (condition.kind === 'constant') return condition.value ? x : y;
    return whole(this.builder.op('select', condition, x.value, y.value), unite(x, y));
  }

  /** `base` to a whole power from 0 to 31, where `base` is 2 or 1/2. A GPU's `pow` is not exact. */
  power(base: number, exponent: Whole): Whole {
    let [result, rest] = [known(1), exponent];
    for (let bit = 16; bit >= 1; bit /= 2) {
      const isSet = this.le(bit, rest);
      result = this.mul(result, this.select(isSet, base ** bit, 1));
      rest = this.sub(rest, this.select(isSet, bit, 0));
    }
    return whole(result.value, rangeOf(base ** exponent.min, base ** exponent.max));
  }

  /** The quotient of `a` >= 0 and `b` >= 1, rounded down. */
  quotient(a: Whole, b: Whole): Whole {
    const divisor = constantOf(b) ?? 3;
    if (a.max < b.min) return known(0);
    if ((divisor & (divisor - 1)) === 0) return this.split(a, divisor)[0];
    const range = rangeOf(Math.floor(a.min / b.max), Math.floor(a.max / b.min));
    // A correctly rounded quotient of smaller numbers never reaches the next whole number.
    if (!this.dialect.isGl && a.max < EXACT_LIMIT - 1) return whole(this.#estimate(a, b), range);
    // A GPU's may be off by 2.5 ULP, and half a unit is margin enough for that below 2^20.
    if (a.max < 2 ** 20) return whole(this.#estimate(this.add(a, 0.5), b), range);
    const first = this.underestimate(a, b, range);
    const excess = this.sub(this.sub(a, this.mul(first, b)), b);
    const rest = this.add(whole(this.#estimate(this.add(excess, 0.5), b), rangeOf(-1, 32)), 1);
    return whole(this.add(first, this.select(this.lt(excess, 0), 0, rest)).value, range);
  }

  /** Never above the true quotient, and short of it by less than 1 and a 2^-19th part. Operands may be rounded. */
  underestimate(a: Whole, b: Whole, range: Range): Whole {
    return whole(this.#estimate(this.mul(a, 1 - 2 ** -20), b), rangeOf(0, range.max));
  }

  /** The bits that two numbers from 0 to 65535 share. */
  and(a: Whole, b: Whole): Whole {
    if (a.value.kind === 'constant' && b.value.kind !== 'constant') return this.and(b, a);
    const range = rangeOf(0, Math.min(a.max, b.max));
    const mask = constantOf(b);
    if (range.max === 0) return known(0);
    if (mask !== undefined) {
      const lowest = mask & -mask;
      const top = mask + lowest;
      const isOneRun = (top & (top - 1)) === 0;
      if (isOneRun) return whole(this.sub(this.mod(a, top), lowest > 1 ? this.mod(a, lowest) : 0).value, range);
    }
    return whole(primitive(this.builder, 'andBits', 'f64', [a.value, b.value]), range);
  }

  #estimate(a: Whole, b: Whole): Value {
    return this.builder.op('floor', this.builder.op('div', a.value, b.value));
  }

  #binary(
    op: 'add' | 'sub' | 'mul' | 'min' | 'max',
    a: Operand,
    b: Operand,
    f: (x: number, y: number) => number,
  ): Whole {
    const [x, y] = [known(a), known(b)];
    if (x.value.kind === 'constant' && y.value.kind === 'constant') return known(f(x.value.value, y.value.value));
    const value = this.builder.op(op, x.value, y.value);
    // Shader compilers regroup sums, which is exact only while the terms have one sign. A `min` stops them.
    const mayCancel = op === 'sub' ? x.min < 0 || y.max > 0 : op === 'add' && (x.min < 0 || y.min < 0);
    return whole(mayCancel && this.dialect.isGl ? this.builder.op('min', value, 2 ** 100) : value, corners(x, y, f));
  }
}
