// Runs straight-line IR on what is known of its inputs, for each of a group of work-items. The analyses that use it
// supply the inputs, and decide which way control goes.
import { evaluator } from '../ops.js';
import type { Access, Instruction, Value, Variable } from '../types.js';
import { variablesSetIn } from './effects.js';

/** A value for each work-item of the group. NaN stands for one that is not known. */
export type Known = readonly number[];

export class KnownValues {
  readonly #size: number;
  readonly #unknown: Known;
  readonly #values = new Map<Value | Variable, Known>();

  constructor(size: number) {
    this.#size = size;
    this.#unknown = this.uniform(NaN);
  }

  uniform(value: number): Known {
    return Array<number>(this.#size).fill(value);
  }

  of(value: Value | Variable): Known {
    if ('value' in value) return this.uniform(value.value);
    return this.#values.get(value) ?? this.#unknown;
  }

  define(value: Value, known: Known): void {
    this.#values.set(value, known);
  }

  /** Follows an operation, a `get` or a `set`. A `set` changes only the work-items that are `active`. */
  step(instruction: Instruction, active?: readonly boolean[]): void {
    if (instruction.kind === 'get') {
      this.define(instruction.result, this.of(instruction.variable));
    } else if (instruction.kind === 'set') {
      const [old, value] = [this.of(instruction.variable), this.of(instruction.value)];
      this.#values.set(instruction.variable, active ? value.map((x, k) => (active[k] ? x : old[k]!)) : value);
    } else if (instruction.kind === 'op') {
      const { op, args, result } = instruction;
      if (args.some((arg) => arg.kind === 'temp' && this.of(arg) === this.#unknown))
        return void this.#values.delete(result);
      const [a, b = a, c = a] = args.map((arg) => this.of(arg)) as [Known, Known?, Known?];
      const evaluate = evaluator(op, args[0]!.type, result.type);
      const isKnown = (k: number): boolean => !Number.isNaN(a[k]) && !Number.isNaN(b[k]) && !Number.isNaN(c[k]);
      this.define(
        result,
        a.map((x, k) => (isKnown(k) ? evaluate(x, b[k]!, c[k]!) : NaN)),
      );
    }
  }

  /** Forgets the variables that a branch or a region may set. */
  forget(instruction: Instruction): void {
    for (const variable of variablesSetIn(instruction)) this.#values.delete(variable);
  }

  /** The element that an access names, counted from the start of its buffer. */
  address({ offset, indices, strides }: Access): Known {
    return indices.reduce((sum, index, d) => {
      const [at, stride] = [this.of(index), this.of(strides[d]!)];
      return sum.map((x, k) => x + at[k]! * stride[k]!);
    }, this.of(offset));
  }
}
