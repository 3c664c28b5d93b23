// Runs a piece of IR on the host, as far as it needs no memory and no work-item.
import { resultsOf } from '../kinds.js';
import { evaluator } from '../ops.js';
import type { Body, Instruction, Label, Value, Variable } from '../types.js';

/** Thrown where a value cannot be known, the code would fail, or it takes too long. */
export const UNDECIDED: Error = /*#__PURE__*/ new Error('The code cannot be run on the host.');

const MAX_STEPS = 10_000;

export class Evaluation {
  readonly values: Map<Value | Variable, number> = new Map();
  readonly #outside: ReadonlyMap<Value, Instruction>;
  readonly #parameters: readonly number[];
  #steps = 0;

  /** `outside` defines the values that the code uses and does not define. */
  constructor(outside: ReadonlyMap<Value, Instruction>, parameters: readonly number[]) {
    this.#outside = outside;
    this.#parameters = parameters;
  }

  /** Gives the label that the code leaves by, if it does. */
  run(body: Body): Label | undefined {
    for (const line of body) {
      const exit = this.#step(line);
      if (exit) return exit;
    }
    return undefined;
  }

  #read(value: Value | Variable): number {
    if ('kind' in value && value.kind === 'constant') return value.value;
    const line = this.values.has(value) ? undefined : this.#outside.get(value as Value);
    if (line && line.kind !== 'get') this.#step(line);
    if (!this.values.has(value)) throw UNDECIDED;
    return this.values.get(value)!;
  }

  #step(line: Instruction): Label | undefined {
    const read = (value: Value | Variable): number => this.#read(value);
    const give = (...numbers: number[]): undefined =>
      void resultsOf(line).forEach((result, k) => this.values.set(result, numbers[k]!));
    if (++this.#steps > MAX_STEPS) throw UNDECIDED;
    switch (line.kind) {
      case 'op': {
        const [a, b, c] = line.args.map(read);
        return give(evaluator(line.op, line.args[0]!.type, line.result.type)(a!, b!, c!));
      }
      case 'parameter':
        return give(this.#parameters[line.index]!);
      case 'get':
        return give(read(line.variable));
      case 'set':
        return void this.values.set(line.variable, read(line.value));
      case 'load': {
        const { buffer, offset, indices, strides } = line.access;
        const at = indices.reduce((sum, index, d) => sum + read(index) * read(strides[d]!), read(offset));
        if (buffer.space !== 'constant' || buffer.data[at] === undefined) throw UNDECIDED;
        return give(buffer.data[at]);
      }
      case 'call':
        line.args.map(read).forEach((arg, k) => this.values.set(line.callee.parameters[k]!, arg));
        this.run(line.callee.body);
        return give(...line.callee.results.map(read));
      case 'if':
        return this.run(read(line.condition) ? line.then : line.else);
      case 'block':
      case 'loop':
        for (; this.#steps++ < MAX_STEPS;) {
          const exit = this.run(line.body);
          if (exit || line.kind === 'block') return exit === line.label ? undefined : exit;
        }
        throw UNDECIDED;
      case 'break':
        return line.label;
      default:
        line.kind satisfies
          'builtin' | 'store' | 'atomic' | 'barrier' | 'fence' | 'collective' | 'intrinsic' | 'report';
        throw UNDECIDED;
    }
  }
}
