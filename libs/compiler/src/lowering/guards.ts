// The run-time tests of a kernel's fast path. Each one ORs into a flag, and the flags are examined only now and then.
import { constant, type Value, type Variable } from '@tessamp/ir';
import type { Use } from '../numbers/numbers.js';
import type { Emitter } from './emitter.js';
import { smallWhole } from './wholes.js';
import { exactFloat } from './wide-wholes.js';

export class GuardFlags {
  /** By a power of two, the OR of words that must all be below it. */
  readonly #flags = new Map<number, Variable>();
  readonly #l: Emitter;

  constructor(l: Emitter) {
    this.#l = l;
  }

  /** Fails unless the integer, of which nothing is known yet, is within the limit. */
  integer(value: Value, limit: number, isNatural: boolean = value.type === 'u32'): void {
    const { b } = this.#l;
    if (isNatural) this.#include(value, limit);
    else this.#include(b.op('add', value, limit), 2 * limit);
  }

  /** Fails unless the float is below the limit in magnitude, which NaN is not. */
  float(value: Value, limit: number): void {
    const { b } = this.#l;
    this.require(b.op('lt', b.op('abs', value), limit));
  }

  whole(use: Use, limit: number): void {
    const l = this.#l;
    const { min, max } = l.numbers.rangeOf(use);
    if (!l.numbers.isSmall(use)) this.float(exactFloat(l, use), limit);
    else if (min < -limit || max > limit) this.integer(smallWhole(l, use).value, limit, min >= 0);
  }

  require(condition: Value): void {
    this.#include(this.#l.b.op('select', condition, 0, constant('i32', -1)), this.#flags.keys().next().value ?? 1);
  }

  /** To be emitted once every guard has been. */
  clear(): void {
    for (const variable of this.#flags.values()) this.#l.b.set(variable, constant('i32', 0));
  }

  /** To be emitted once every guard has been. */
  allPassed(): Value {
    const { b } = this.#l;
    const excesses = [...this.#flags].map(([bound, variable]) => b.op('and', b.get(variable), -bound));
    return b.op(
      'eq',
      excesses.reduce((all, one) => b.op('or', all, one), constant('i32', 0)),
      0,
    );
  }

  #include(word: Value, bound: number): void {
    const { b } = this.#l;
    const variable = this.#flags.get(bound) ?? { type: 'i32' };
    this.#flags.set(bound, variable);
    b.set(variable, b.op('or', b.get(variable), b.convert(word, 'i32')));
  }
}
