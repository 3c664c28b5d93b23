// The range analysis's quick solver. It finds what holds for every work-item in a box of one launch: which accesses are
// in range, which comparisons have one answer, which clamps do nothing, and which loops are short. The search for a
// launch's interior runs it many times, so it makes one pass where `analyseIntegerRanges` looks for a fixed point.
import { operandsOf, resultsOf } from '../kinds.js';
import { isInteger } from '../scalars.js';
import type { Body, If, Instruction, Operation, Region, Value, Variable } from '../types.js';
import { countInstructions, definitionsOf, walk } from '../walk.js';
import { variablesSetIn } from './effects.js';
import { intersect, isWithin, magnitude, operationRange, type Range, TYPE_RANGES, unite } from './intervals.js';
import { analyseLiveness } from './liveness.js';
import { analyseLoop, type Induction, strideOf, tripCount } from './loops.js';
import { type Box, builtinRange, integerSlice, orderingBounds } from './range-rules.js';

export interface LaunchValues {
  readonly domain: readonly number[];
  readonly parameters: readonly number[];
}

/** The bits of what is known at one subject. Each kind of instruction gives them its own meaning. */
export const FACT = {
  inRange: 1,
  /** A short loop whose test compares numbers that are far from wrapping. */
  unwrappedLoop: 1,
  shortLoop: 2,
  isFalse: 1,
  isTrue: 2,
  isFirstOperand: 1,
  isSecondOperand: 2,
  isDifference: 4,
  isUnsigned: 8,
  /** For a stride, a bit for each of the values from 1 to 4. */
  isStride: (stride: number): number => (stride >= 1 && stride <= 4 ? 1 << (stride - 1) : 0),
  unreached: 255,
} as const;

export interface BoxFacts {
  /** One for each subject. */
  readonly facts: Uint8Array;
  /** About how many instructions one work-item runs, on average over a tile. */
  readonly work: number;
  /** False if `work` had to guess the length of a loop. */
  readonly bounded: boolean;
}

export interface FactFinder {
  /** The instructions that facts are about. */
  readonly subjects: readonly Instruction[];
  /** The parameters that facts depend on. */
  readonly parameters: readonly number[];
  evaluate(launch: LaunchValues, box: Box): BoxFacts;
}

const SHORT_LOOP = 2 ** 20;
export const FAR_FROM_WRAPPING: number = 2 ** 30;
const GUESSED_TRIPS = 32;
/** A long function is mostly paths that are seldom taken. */
const MAX_CALL_WORK = 200;

/** A variable that a loop carries, with a guess at its direction. The guess is dropped if an iteration contradicts it. */
interface Counter {
  readonly variable: Variable;
  readonly update: Induction | undefined;
  direction: 'up' | 'down' | 'to zero' | undefined;
}

export function findFacts(body: Body, tile: readonly number[] | undefined): FactFinder {
  const definitions = definitionsOf(body);
  const { subjects, roots } = selectSubjects(body, definitions);
  const { needed, parameters } = integerSlice(body, definitions, roots);
  const subjectNumbers = new Map(subjects.map((subject, k) => [subject, k]));
  const { before: live } = analyseLiveness(body);
  const loops = new Map<Region, { carried: Counter[]; sides: (Value | Variable)[] }>();
  walk(body, (region) => {
    if (region.kind !== 'loop') return;
    const { exit, inductions, variableOf } = analyseLoop(region, definitions);
    const carried = [...variablesSetIn(region)]
      .filter((variable) => needed.has(variable) && live.get(region)!.has(variable))
      .map((variable) => ({
        variable,
        update: inductions.get(variable),
        direction: directionOf(inductions.get(variable)),
      }));
    loops.set(region, { carried, sides: exit?.test.args.map((side) => variableOf(side) ?? side) ?? [] });
  });

  /** A variable holds the hull of everything set so far, so that branches need no copies of the state. */
  const ranges = new Map<Value | Variable, Range>();
  const narrowed: [Value, Range][] = [];
  let [launch, box]: [LaunchValues, Box] = [undefined!, undefined!];
  let [facts, work, bounded] = [new Uint8Array(), 0, true];

  const exactly = (value: number): Range => ({ min: value, max: value });
  const range = (value: Value): Range =>
    value.kind === 'constant' ? exactly(value.value) : (ranges.get(value) ?? TYPE_RANGES[value.type]);

  function narrow(value: Value, bounds: Range): void {
    if (value.kind === 'constant') return;
    narrowed.push([value, range(value)]);
    ranges.set(value, intersect(bounds, range(value)));
  }

  /** Narrows the operands of a condition to what its answer allows, until the end of the list. */
  function assume(condition: Value, truth: boolean, depth: number = 0): void {
    const test = definitions.get(condition);
    if (test?.kind !== 'op' || depth > 6) return;
    const { op, args } = test;
    if (op === 'not' || op === (truth ? 'and' : 'or')) {
      for (const arg of args) assume(arg, truth !== (op === 'not'), depth + 1);
    } else if ((op === 'lt' || op === 'le') && isInteger(args[0]!.type)) {
      for (const [operand, bounds] of orderingBounds(test, truth, range)) narrow(operand, bounds);
    }
  }

  function branch({ condition, then, else: otherwise }: If): boolean {
    const { min, max } = range(condition);
    const afterThen = max === 1 && list(then, () => assume(condition, true));
    const afterElse = min === 0 && list(otherwise, () => assume(condition, false));
    if (afterThen !== afterElse) assume(condition, afterThen);
    return afterThen || afterElse;
  }

  /** At most this share of a tile has anything to do in a branch such as `if (local < n)`. */
  function shareOfTile({ condition, else: otherwise }: If): number {
    const test = definitions.get(condition);
    if (otherwise.length > 0 || test?.kind !== 'op' || (test.op !== 'lt' && test.op !== 'eq')) return 1;
    const [local, limit] = test.args as [Value, Value];
    const origin = definitions.get(local);
    if (origin?.kind !== 'builtin' || origin.name !== 'local') return 1;
    const [{ min, max }, bound] = [range(local), range(limit)];
    const count = test.op === 'eq' ? bound.max - bound.min + 1 : bound.max - min;
    return Math.min(Math.max(count, 1) / Math.max(max - min + 1, 1), 1);
  }

  /** Gives an upper bound on the iterations. */
  function loop(region: Region): number {
    const { carried } = loops.get(region)!;
    const before = work;
    for (;;) {
      const guesses = carried.map(({ variable, direction }): Range => {
        const [entry, all] = [ranges.get(variable), TYPE_RANGES[variable.type]];
        if (!entry || !direction) return all;
        if (direction === 'to zero') return unite(entry, exactly(0));
        return direction === 'up' ? { min: entry.min, max: all.max } : { min: all.min, max: entry.max };
      });
      carried.forEach(({ variable }, k) => ranges.set(variable, guesses[k]!));
      let trips = 1;
      const count = ({ update }: Counter): number =>
        update ? tripCount(update.op, range(update.current), range(update.step)) : Infinity;
      work = 0;
      list(region.body, undefined, () => (trips = Math.min(...carried.map(count))));
      const wrong = carried.filter(({ variable }, k) => !isWithin(ranges.get(variable)!, guesses[k]!));
      for (const counter of wrong) counter.direction = undefined;
      if (wrong.length > 0) continue;
      bounded &&= trips < Infinity;
      work = before + work * (trips < Infinity ? trips : GUESSED_TRIPS);
      return trips;
    }
  }

  function resultRange(instruction: Instruction): Range | undefined {
    switch (instruction.kind) {
      case 'op': {
        const { op, args, result } = instruction;
        return operationRange(op, args[0]!.type, result.type, args.map(range));
      }
      case 'builtin':
        return builtinRange(instruction, launch.domain, tile, box);
      case 'parameter':
        return exactly(launch.parameters[instruction.index]!);
      case 'get':
        return ranges.get(instruction.variable);
      default:
        return instruction.kind === 'load' ? TYPE_RANGES[instruction.access.element] : undefined;
    }
  }

  /** Says whether control can go on. */
  function step(instruction: Instruction): boolean {
    const subject = subjectNumbers.get(instruction);
    work += instruction.kind === 'call' ? Math.min(countInstructions(instruction.callee.body), MAX_CALL_WORK) : 1;
    if ('result' in instruction && instruction.result && needed.has(instruction.result)) {
      ranges.set(instruction.result, resultRange(instruction) ?? TYPE_RANGES[instruction.result.type]);
    }
    if (instruction.kind === 'if') {
      const [before, share] = [work, instruction.rare ? 0 : shareOfTile(instruction)];
      const goesOn = branch(instruction);
      work = before + (work - before) * share;
      return goesOn;
    }
    if (instruction.kind === 'block') list(instruction.body);
    else if (instruction.kind === 'loop') {
      const { sides } = loops.get(instruction)!;
      const entries = sides.map((side) => ('kind' in side ? undefined : (ranges.get(side) ?? TYPE_RANGES.i32)));
      const trips = loop(instruction);
      const isUnwrapped = sides.every((side, k) => magnitude(entries[k] ?? range(side as Value)) < FAR_FROM_WRAPPING);
      if (subject !== undefined)
        facts[subject] = trips > SHORT_LOOP ? 0 : FACT.shortLoop | (isUnwrapped ? FACT.unwrappedLoop : 0);
    } else if (instruction.kind === 'set' && needed.has(instruction.variable)) {
      const value = range(instruction.value);
      ranges.set(instruction.variable, unite(ranges.get(instruction.variable) ?? value, value));
    } else if (subject !== undefined) facts[subject] = factOf(instruction, range);
    return instruction.kind !== 'break';
  }

  function list(instructions: Body, atStart?: () => void, atEnd?: () => void): boolean {
    const mark = narrowed.length;
    atStart?.();
    const ends = instructions.every(step);
    if (ends) atEnd?.();
    while (narrowed.length > mark) ranges.set(...narrowed.pop()!);
    return ends;
  }

  return {
    subjects,
    parameters,
    evaluate(values, items) {
      [launch, box, work, bounded] = [values, items, 0, true];
      facts = new Uint8Array(subjects.length).fill(FACT.unreached);
      ranges.clear();
      list(body);
      return { facts, work, bounded };
    },
  };
}

/** The subjects, and the values that their facts are about or that decide whether they run. */
function selectSubjects(
  body: Body,
  definitions: ReadonlyMap<Value, Instruction>,
): { subjects: Instruction[]; roots: Value[] } {
  const subjects: Instruction[] = [];
  const roots: Value[] = [];
  /** Values that are the same for a whole launch. A fact about one would make a captured number recompile. */
  const invariant = new Set<Value>();
  walk(body, (instruction) => {
    const { kind } = instruction;
    // Interleaved channels are worth a variant of their own.
    for (const stride of 'access' in instruction ? instruction.access.strides.slice(-2, -1) : []) {
      const read = definitions.get(stride);
      if (read?.kind !== 'parameter' || subjects.includes(read)) continue;
      subjects.push(read);
      roots.push(stride);
    }
    const pure = kind === 'parameter' || kind === 'op' || (kind === 'builtin' && instruction.name === 'domain');
    if (pure && operandsOf(instruction).every((value) => value.kind === 'constant' || invariant.has(value))) {
      invariant.add(resultsOf(instruction)[0]!);
    } else if (kind === 'op' && isInteger(instruction.args[0]!.type)) {
      const { op, result } = instruction;
      if (result.type !== 'bool' && !['min', 'max', 'abs', 'div', 'rem', 'and'].includes(op)) return;
      subjects.push(instruction);
      roots.push(result);
    } else if ('access' in instruction && instruction.access.checked) {
      subjects.push(instruction);
      roots.push(...instruction.access.indices, ...instruction.access.lengths);
    } else if (kind === 'loop') subjects.push(instruction);
    else if (kind === 'if') roots.push(instruction.condition);
  });
  return { subjects, roots };
}

function directionOf(induction: Induction | undefined): Counter['direction'] {
  if (!induction) return undefined;
  const { op } = induction;
  if (op === 'shr' || op === 'div') return 'to zero';
  return op === 'sub' || ((strideOf(induction) ?? 0) | 0) < 0 ? 'down' : 'up';
}

function factOf(subject: Instruction, range: (value: Value) => Range): number {
  if ('access' in subject) {
    const { indices, lengths } = subject.access;
    const inRange = (index: Value, d: number): boolean =>
      range(index).min >= 0 && range(index).max < range(lengths[d]!).min;
    return indices.every(inRange) ? FACT.inRange : 0;
  }
  if (subject.kind === 'parameter') return FACT.isStride(range(subject.result).min);
  const { op, args, result } = subject as Operation;
  if (result.type === 'bool') return range(result).min ? FACT.isTrue : range(result).max ? 0 : FACT.isFalse;
  const [a, b = a] = args.map(range) as [Range, Range?];
  if (op === 'min' || op === 'max') {
    const [x, y] = op === 'min' ? [a, b] : [b, a];
    return (x.max <= y.min ? FACT.isFirstOperand : 0) | (y.max <= x.min ? FACT.isSecondOperand : 0);
  }
  if (a.min < 0 || b.min < 0) return 0;
  if (op === 'abs') return FACT.isFirstOperand;
  if (op === 'and') return b.min === b.max && (b.min & (b.min + 1)) === 0 && a.max <= b.min ? FACT.isFirstOperand : 0;
  const unsigned = result.type === 'i32' ? FACT.isUnsigned : 0;
  if (op === 'div') return unsigned;
  // The two ways in which a periodic stencil wraps: `(x + 1) % n` and `(x - 1 + n) % n`.
  return (
    unsigned | (a.max < b.min ? FACT.isFirstOperand : 0) | (a.min >= b.max && a.max < 2 * b.min ? FACT.isDifference : 0)
  );
}
