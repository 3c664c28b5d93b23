// The run-time tests of a kernel's fast path, and the exit for a work-item that fails one. Most guards only OR a word
// into a flag, which is examined where a wrong value could first show.
import { constant, type Label, type Value, type Variable } from '@tessamp/ir';
import { label } from '@tessamp/ir/internal';
import { type ComputedNode, constantNode } from '../frontend/graph.js';
import type { Use } from '../numbers/numbers.js';
import type { Emitter } from './emitter.js';
import { smallWhole } from './wholes.js';
import { exactFloat } from './wide-wholes.js';

/** A guard holds if the word, as an unsigned number, is below the bound, which is a power of two. */
type Guard = [word: Value, bound: number];

export class Guards {
  readonly #l: Emitter;
  /** For each bound, the OR of the words so far. */
  readonly #flags = new Map<number, Variable>();
  readonly #exit: Label = label();
  readonly #hasFailed: Variable = { type: 'bool' };

  constructor(l: Emitter) {
    this.#l = l;
  }

  /** Guards a load, a rounded fraction or a divisor. */
  flag(node: ComputedNode, limit: number): void {
    const l = this.#l;
    const [first, divisor] = l.numbers.graph.argsOf(node);
    let word: Value, bound: number;
    if (node.op === 'load') [word, bound] = this.#integer(l.own(node), limit, node.place.element === 'u32');
    else if (limit > 0) [word, bound] = this.#float(l.own(first!), limit);
    else [word, bound] = this.#unless(l.compare('ne', { node: divisor! }, { node: constantNode(0) }));
    const variable = this.#flags.get(bound) ?? { type: 'i32' };
    this.#flags.set(bound, variable);
    l.b.set(variable, l.b.op('or', l.b.get(variable), word));
  }

  /** Guards a value that a loop is about to carry. It is tested at once, since a flag would have to be carried too. */
  carried(use: Use, limit: number): void {
    const l = this.#l;
    const { min, max } = l.numbers.rangeOf(use);
    if (!l.numbers.isSmall(use)) this.#leaveUnless([this.#float(exactFloat(l, use), limit)], true);
    else if (min < -limit || max > limit)
      this.#leaveUnless([this.#integer(smallWhole(l, use).value, limit, min >= 0)], true);
  }

  /** Leaves if a flag shows a failure. Every guard must have been emitted by now. */
  test(spreads: boolean): void {
    this.#leaveUnless(
      Array.from(this.#flags, ([bound, variable]) => [this.#l.b.get(variable), bound]),
      spreads,
    );
  }

  /** Emits the fast path, and gives whether the work-item left it early. */
  around(write: () => void): Value {
    const { b } = this.#l;
    for (const variable of [...this.#flags.values(), this.#hasFailed]) b.set(variable, constant(variable.type, 0));
    b.emit({ kind: 'block', label: this.#exit, body: b.collect(write) });
    return b.get(this.#hasFailed);
  }

  #integer(value: Value, limit: number, isNatural: boolean): Guard {
    const word = this.#l.b.convert(value, 'i32');
    return isNatural ? [word, limit] : [this.#l.b.op('add', word, limit), 2 * limit];
  }

  /** NaN fails too. */
  #float(value: Value, limit: number): Guard {
    const { b } = this.#l;
    return this.#unless(b.op('lt', b.op('abs', value), limit));
  }

  /** A word of all ones passes no bound, so it can share any flag. */
  #unless(condition: Value): Guard {
    return [this.#l.b.op('select', condition, 0, constant('i32', -1)), this.#flags.keys().next().value ?? 1];
  }

  #leaveUnless(guards: readonly Guard[], spreads: boolean): void {
    const { b } = this.#l;
    const excess = guards.map(([word, bound]) => b.op('and', word, -bound)).reduce((all, one) => b.op('or', all, one));
    const then = b.collect(() => {
      b.set(this.#hasFailed, constant('bool', 1));
      b.break(this.#exit);
    });
    b.emit({ kind: 'if', condition: b.op('ne', excess, 0), then, else: [], spreads });
  }
}
