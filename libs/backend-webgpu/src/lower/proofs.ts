// Proves, from the numbers of one launch, which accesses stay in range and which loops end soon. What is proved
// needs no code on the device, so most kernels run with no checks at all.
import {
  type Body,
  effectOf,
  type Instruction,
  resultsOf,
  rewrite,
  type Value,
  type Variable,
  walk,
} from '@tessamp/ir';
import { analyseIntegerRanges, assignmentsOf, builtinRange, definitionsOf, integerSlice } from '@tessamp/ir/internal';
import { intersect, isWithin, operationRange, rangeOf, recurrence, strideOf, TYPE_RANGES } from '@tessamp/ir/internal';
import type { InputRange, IntegerRanges, Range } from '@tessamp/ir/internal';
import type { Launch } from '@tessamp/runtime';
import { workOf } from '../costs.js';

/** A failed work-item may run this many more iterations of a loop. */
const SHORT_LOOP = 2 ** 16;
/** How far an index is followed back to a stepping variable. */
const MAX_DEPTH = 4;
/** A kernel with more values is bytecode, where checks add no code. The analysis would take hundreds of megabytes. */
const MAX_VALUES = 50_000;

export type Numbers = Pick<Launch<unknown>, 'domain' | 'parameters'>;

export interface Proof {
  /** The subjects that may fail or run for long. */
  readonly unproved: ReadonlySet<Instruction>;
  /** About how many instructions a work-item runs. */
  readonly itemWork: number;
}

function gcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : gcd(b, a % b);
}

export class Prover {
  /** The checked accesses, the reports that end a work-item, and the loops. */
  readonly subjects: Instruction[] = [];
  /** The parameters that an index, a length or a branch depends on. No proof uses the others. */
  readonly relevant: readonly number[];
  readonly #body: Body;
  readonly #tile: readonly number[] | undefined;
  readonly #isHuge: boolean;
  readonly #definitions: Map<Value, Instruction>;
  readonly #assigned: Map<Variable, Value[]>;

  constructor(body: Body, tile: readonly number[] | undefined) {
    this.#body = body;
    this.#tile = tile;
    let values = 0;
    walk(body, (line) => (values += resultsOf(line).length));
    this.#isHuge = values > MAX_VALUES;
    const analysed = this.#isHuge ? [] : body;
    this.#definitions = definitionsOf(analysed);
    this.#assigned = assignmentsOf(analysed);
    const roots: Value[] = [];
    walk(body, (line) => {
      const isChecked = 'access' in line && line.access.checked;
      if (isChecked || line.kind === 'loop' || effectOf(line) === 'exits') this.subjects.push(line);
      if (isChecked) roots.push(...line.access.indices, ...line.access.lengths);
      if (line.kind === 'if') roots.push(line.condition);
    });
    this.relevant = integerSlice(analysed, this.#definitions, roots).parameters;
  }

  /** What holds in one launch, or else in any. */
  prove(numbers?: Numbers): Proof {
    if (this.#isHuge) return { unproved: new Set(this.subjects), itemWork: workOf(this.#body, undefined) };
    const ranges = analyseIntegerRanges(this.#body, this.#inputs(numbers));
    // The analysis takes a work-item to end at an abort or a fault, and here it runs on.
    const aborts = this.subjects.some((subject) => subject.kind === 'report' && ranges.operands.has(subject));
    const withoutReports = (): Body => rewrite(this.#body, (other) => (other.kind === 'report' ? [] : other));
    const { trips } = aborts ? analyseIntegerRanges(withoutReports(), this.#inputs(numbers)) : ranges;
    const proved = (subject: Instruction): boolean => {
      if (subject.kind === 'loop') return (trips.get(subject.label) ?? 0) <= SHORT_LOOP;
      const operands = ranges.operands.get(subject);
      if (!operands || !('access' in subject)) return !operands;
      const { indices } = subject.access;
      return indices.every((index, d) => {
        const [range, length] = [operands[1 + d]!, operands[1 + indices.length + d]!];
        return isWithin(this.#tighten(index, range, ranges, MAX_DEPTH), { min: 0, max: length.min - 1 });
      });
    };
    return { unproved: new Set(this.subjects.filter((one) => !proved(one))), itemWork: workOf(this.#body, trips) };
  }

  #inputs(numbers: Numbers | undefined): InputRange {
    const relevant = new Set(this.relevant);
    return (input) => {
      if (input.kind === 'load') return undefined;
      if (input.kind === 'parameter') {
        return numbers && relevant.has(input.index) ? rangeOf(numbers.parameters[input.index]!) : undefined;
      }
      const isKnown = input.name === 'local' || (numbers && numbers.domain[input.dimension]! <= TYPE_RANGES.i32.max);
      return isKnown ? builtinRange(input, numbers?.domain ?? [], this.#tile) : undefined;
    };
  }

  /** Intervals miss that `start + column` stays under `width` when `start` steps by whole tiles. */
  #tighten(value: Value, range: Range, ranges: IntegerRanges, depth: number): Range {
    const definition = this.#definitions.get(value);
    if (definition?.kind === 'get') {
      const { variable } = definition;
      const mayWrap = isWithin(TYPE_RANGES[variable.type], ranges.variables.get(variable) ?? TYPE_RANGES.f64);
      const step = mayWrap ? 1 : this.#divisor(variable) || 1;
      return { min: Math.ceil(range.min / step) * step, max: Math.floor(range.max / step) * step };
    }
    if (definition?.kind !== 'op' || depth === 0 || !['add', 'sub', 'mul'].includes(definition.op)) return range;
    const operands = ranges.operands.get(definition)!;
    const args = definition.args.map((arg, k) => this.#tighten(arg, operands[k]!, ranges, depth - 1));
    return intersect(range, operationRange(definition.op, value.type, value.type, args));
  }

  /** Divides every value of a variable that is only ever set to constants or stepped by them. */
  #divisor(variable: Variable): number {
    const steps = (this.#assigned.get(variable) ?? []).map((value) =>
      value.kind === 'constant' ? value.value : (strideOf(recurrence(variable, value, this.#definitions)) ?? 1),
    );
    return steps.reduce(gcd, 0);
  }
}
