// For `analyseIntegerRanges`: how far a loop's variables can move in one iteration, and so in all of them.
import { childrenOf, operandsOf } from '../kinds.js';
import type { Body, Instruction, Label, Region, Value, Variable } from '../types.js';
import { definitionsOf } from '../walk.js';
import { corners, intersect, isWithin, magnitude, type Range, rangeOf, TYPE_RANGES, unite } from './intervals.js';
import { analyseLoop, type Loop } from './loops.js';

/** What a pass over the loop's body found. */
export interface LoopFacts {
  /** The ranges of each reachable instruction's operands. */
  readonly operands: ReadonlyMap<Instruction, readonly Range[]>;
  readonly trips: ReadonlyMap<Label, number>;
}

/** A value is an earlier value of a given variable plus `step`, or else it is in `fresh`. */
interface Movement {
  readonly step?: Range | undefined;
  readonly fresh?: Range | undefined;
  readonly mayWrap?: boolean | undefined;
}

const MAX_DEPTH = 6;
/** Each variable of a loop follows its own family, so a long chain of them would take quadratic time. */
const MAX_FAMILY = 64;

const sum = (a: Range, b: Range): Range => corners(a, b, (x, y) => x + y);
const either = (a?: Range, b?: Range): Range | undefined => (a && b ? unite(a, b) : (a ?? b));

/** Up to `count` steps, where `count` may be infinite. */
function repeated({ min, max }: Range, count: number): Range {
  return { min: min < 0 ? min * count : 0, max: max > 0 ? max * count : 0 };
}

export class Counters {
  readonly #loop: Loop;
  readonly #facts: LoopFacts;
  /** Inside the loop. */
  readonly #definitions: ReadonlyMap<Value, Instruction>;
  readonly #everywhere: ReadonlyMap<Value, Instruction>;
  /** By variable, its assignments and how often each may run in one iteration. */
  readonly #assignments = new Map<Variable, { instruction: Instruction; count: number }[]>();

  /** `definitions` are the whole body's. */
  constructor(loop: Region, facts: LoopFacts, definitions: ReadonlyMap<Value, Instruction>) {
    this.#everywhere = definitions;
    this.#loop = analyseLoop(loop, definitions);
    this.#facts = facts;
    this.#definitions = definitionsOf(loop.body);
    this.#collect(loop.body, 1);
  }

  /** How many iterations may start, going by a variable that every one of them moves the same way. */
  trips(atHead: (variable: Variable) => Range, startOf: (variable: Variable) => Value | undefined): number {
    let trips = Infinity;
    for (const instruction of this.#loop.spine) {
      if (instruction.kind !== 'set' || this.#assignments.get(instruction.variable)?.length !== 1) continue;
      const { variable } = instruction;
      const { step, fresh, mayWrap } = this.#movement(instruction, 0, (other) => other === variable, MAX_DEPTH);
      if (!step || fresh || mayWrap || (step.min <= 0 && step.max >= 0)) continue;
      const { min, max } = atHead(variable);
      const stride = Math.max(step.min, -step.max);
      const toLimit = step.min > 0 ? this.#distanceToLimit(instruction, variable, startOf(variable)) : Infinity;
      trips = Math.min(trips, Math.floor(Math.min(max - min, Math.max(0, toLimit + stride)) / stride) + 1);
    }
    return trips;
  }

  /**
   * Where a variable stays for `trips` iterations. A sum passes through other variables in inner loops and branches,
   * so it is bounded a second time together with all that it takes its values from.
   */
  reach(variable: Variable, atEntry: (variable: Variable) => Range, trips: number): Range {
    const bound = (follows: (other: Variable) => boolean): Range => {
      const family = new Set([variable]);
      const isRelated = (other: Variable): boolean =>
        other.type === variable.type && follows(other) && !!family.add(other);
      let [start, drift] = [atEntry(variable), rangeOf(0)];
      for (const member of family) {
        if (family.size > MAX_FAMILY) return TYPE_RANGES[variable.type];
        start = unite(start, atEntry(member));
        for (const { instruction, count } of this.#assignments.get(member) ?? []) {
          const { step, fresh } = this.#movement(instruction, 0, isRelated, MAX_DEPTH);
          if (fresh) start = unite(start, fresh);
          if (step) drift = sum(drift, repeated(step, count * trips));
        }
      }
      const [reach, all] = [sum(start, drift), TYPE_RANGES[variable.type]];
      return isWithin(reach, all) ? reach : all;
    };
    return intersect(
      bound((other) => other === variable),
      bound((other) => this.#assignments.has(other)),
    );
  }

  /** Intervals alone miss that a loop from `i - 1` to `i + 1` is short. */
  #distanceToLimit(increment: Instruction, variable: Variable, start: Value | undefined): number {
    const { spine, exit, variableOf } = this.#loop;
    if (!start || !exit || spine.indexOf(exit.branch) > spine.indexOf(increment)) return Infinity;
    const { test } = exit;
    if ((test.op !== 'lt' && test.op !== 'le') || variableOf(test.args[0]!) !== variable) return Infinity;
    const [from, to] = [this.#offsets(start), this.#offsets(test.args[1]!)];
    return Math.min(...[...to].map(([base, { max }]) => max - (from.get(base)?.min ?? -Infinity)));
  }

  /** The values that this one is known to exceed by some range, itself included. */
  #offsets(value: Value): Map<Value, Range> {
    const offsets = new Map([[value, rangeOf(0)]]);
    const definition = this.#everywhere.get(value);
    const [a, b] = (definition && this.#facts.operands.get(definition)) ?? [];
    if (definition?.kind !== 'op' || !a || !b || (definition.op !== 'add' && definition.op !== 'sub')) return offsets;
    const change = definition.op === 'add' ? b : rangeOf(-b.min, -b.max);
    if (!isWithin(sum(a, change), TYPE_RANGES[value.type])) return offsets;
    if (definition.op === 'add') offsets.set(definition.args[1]!, a);
    return offsets.set(definition.args[0]!, change);
  }

  #collect(list: Body, count: number): void {
    for (const instruction of list) {
      if (!this.#facts.operands.has(instruction)) return;
      if (instruction.kind === 'set') {
        const others = this.#assignments.get(instruction.variable) ?? [];
        others.push({ instruction, count });
        this.#assignments.set(instruction.variable, others);
      }
      const repeats = instruction.kind === 'loop' ? this.#facts.trips.get(instruction.label)! : 1;
      for (const child of childrenOf(instruction)) this.#collect(child, count * repeats);
    }
  }

  /** Of the operand `k` of `user`. */
  #movement(user: Instruction, k: number, isRelated: (variable: Variable) => boolean, depth: number): Movement {
    const definition = this.#definitions.get(operandsOf(user)[k]!);
    const unrelated = { fresh: this.#facts.operands.get(user)![k]! };
    if (definition?.kind === 'get' && isRelated(definition.variable)) return { step: rangeOf(0) };
    if (definition?.kind !== 'op' || depth === 0) return unrelated;
    const { op } = definition;
    const of = (operand: number): Movement => this.#movement(definition, operand, isRelated, depth - 1);
    if (op === 'select' || op === 'min' || op === 'max') {
      const [a, b] = op === 'select' ? [of(1), of(2)] : [of(0), of(1)];
      if (!a.step && !b.step) return unrelated;
      return { step: either(a.step, b.step), fresh: either(a.fresh, b.fresh), mayWrap: a.mayWrap || b.mayWrap };
    }
    // Of two terms, the one with the wider range is tried first as the running total.
    const ranges = this.#facts.operands.get(definition)!;
    const isSecondWider = op === 'add' && magnitude(ranges[1]!) > magnitude(ranges[0]!);
    for (const side of op === 'add' ? [+isSecondWider, +!isSecondWider] : op === 'sub' ? [0] : []) {
      const { step, fresh, mayWrap } = of(side);
      const { min, max } = ranges[1 - side]!;
      const change = op === 'add' ? { min, max } : rangeOf(-min, -max);
      const fits = isWithin(sum(ranges[side]!, change), TYPE_RANGES[definition.result.type]);
      if (step) return { step: sum(step, change), fresh: fresh && sum(fresh, change), mayWrap: mayWrap || !fits };
    }
    return unrelated;
  }
}
