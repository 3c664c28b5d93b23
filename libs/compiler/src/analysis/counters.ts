// Bounds on how often a loop runs and on how far its variables can move meanwhile, for the range analysis.
import type { Body, Instruction, Label, Region, Value, Variable } from '../ir/types.js';
import { childrenOf, definitionsOf, operandsOf } from '../ir/walk.js';
import { corners, isWithin, type Range, rangeOf, TYPE_RANGES, unite } from './intervals.js';

/** What a pass over the loop's body found. */
export interface LoopFacts {
  /** The ranges of each reachable instruction's operands. */
  readonly operands: ReadonlyMap<Instruction, readonly Range[]>;
  readonly trips: ReadonlyMap<Label, number>;
}

/** A value is an earlier value of its variable plus `step`, or else it is in `fresh`. */
interface Movement {
  readonly step?: Range | undefined;
  readonly fresh?: Range | undefined;
}

const MAX_DEPTH = 6;

const sum = (a: Range, b: Range): Range => corners(a, b, (x, y) => x + y);
const either = (a?: Range, b?: Range): Range | undefined => (a && b ? unite(a, b) : (a ?? b));

/** Up to `count` steps, where `count` may be infinite. */
function repeated({ min, max }: Range, count: number): Range {
  return { min: min < 0 ? min * count : 0, max: max > 0 ? max * count : 0 };
}

export class Counters {
  readonly #loop: Region;
  readonly #facts: LoopFacts;
  readonly #definitions: ReadonlyMap<Value, Instruction>;
  /** By variable, its assignments and how often each may run in one iteration. */
  readonly #assignments = new Map<Variable, { instruction: Instruction; count: number }[]>();

  constructor(loop: Region, facts: LoopFacts) {
    this.#loop = loop;
    this.#facts = facts;
    this.#definitions = definitionsOf(loop.body);
    this.#collect(loop.body, 1);
  }

  /** How many iterations may start, going by a variable that every one of them moves the same way. */
  trips(atHead: (variable: Variable) => Range): number {
    let trips = Infinity;
    for (const instruction of this.#loop.body) {
      if (instruction.kind !== 'set' || this.#assignments.get(instruction.variable)?.length !== 1) continue;
      const { variable } = instruction;
      const { step, fresh } = this.#movement(instruction, 0, variable, MAX_DEPTH);
      if (!step || fresh || (step.min <= 0 && step.max >= 0)) continue;
      // Wrapping would leave the assigned value with the whole range of its type.
      if (isWithin(TYPE_RANGES[variable.type], this.#facts.operands.get(instruction)![0]!)) continue;
      const { min, max } = atHead(variable);
      trips = Math.min(trips, Math.floor((max - min) / Math.max(step.min, -step.max)) + 1);
    }
    return trips;
  }

  /** Where a variable that enters within `entry` stays for `trips` iterations. */
  reach(variable: Variable, entry: Range, trips: number): Range {
    let [start, drift] = [entry, rangeOf(0)];
    for (const { instruction, count } of this.#assignments.get(variable) ?? []) {
      const { step, fresh } = this.#movement(instruction, 0, variable, MAX_DEPTH);
      if (fresh) start = unite(start, fresh);
      if (step) drift = sum(drift, repeated(step, count * trips));
    }
    const [reach, all] = [sum(start, drift), TYPE_RANGES[variable.type]];
    return isWithin(reach, all) ? reach : all;
  }

  #collect(list: Body, count: number): void {
    for (const instruction of list) {
      if (!this.#facts.operands.has(instruction)) return;
      if (instruction.kind === 'set') {
        const others = this.#assignments.get(instruction.variable) ?? [];
        this.#assignments.set(instruction.variable, [...others, { instruction, count }]);
      }
      const repeats = instruction.kind === 'loop' ? this.#facts.trips.get(instruction.label)! : 1;
      for (const child of childrenOf(instruction)) this.#collect(child, count * repeats);
    }
  }

  /** Of the operand `k` of `user`. */
  #movement(user: Instruction, k: number, variable: Variable, depth: number): Movement {
    const definition = this.#definitions.get(operandsOf(user)[k]!);
    const unrelated = { fresh: this.#facts.operands.get(user)![k]! };
    if (definition?.kind === 'get' && definition.variable === variable) return { step: rangeOf(0) };
    if (definition?.kind !== 'op' || depth === 0) return unrelated;
    const { op } = definition;
    const of = (operand: number): Movement => this.#movement(definition, operand, variable, depth - 1);
    if (op === 'select' || op === 'min' || op === 'max') {
      const [a, b] = op === 'select' ? [of(1), of(2)] : [of(0), of(1)];
      return a.step || b.step ? { step: either(a.step, b.step), fresh: either(a.fresh, b.fresh) } : unrelated;
    }
    for (const side of op === 'add' ? [0, 1] : op === 'sub' ? [0] : []) {
      const { step, fresh } = of(side);
      const { min, max } = this.#facts.operands.get(definition)![1 - side]!;
      const change = op === 'add' ? { min, max } : rangeOf(-min, -max);
      if (step) return { step: sum(step, change), fresh: fresh && sum(fresh, change) };
    }
    return unrelated;
  }
}
