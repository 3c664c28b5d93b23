// What holds for every work-item in a box of one launch: which accesses are in range, which comparisons have one
// answer, which clamps do nothing, and which loops are short. It runs at launch time, so it makes one pass over the
// body where `analyseIntegerRanges` looks for a fixed point.
import { operandsOf, resultsOf } from '../kinds.js';
import { isFloat, isInteger } from '../scalars.js';
import type { Body, If, Instruction, Operation, ReadBuiltin, Region, Value, Variable } from '../types.js';
import { contains, countInstructions, definitionsOf, walk } from '../walk.js';
import { variablesSetIn } from './effects.js';
import { isWithin, magnitude, operationRange, type Range, rangeOf, TYPE_RANGES, unite } from './intervals.js';
import { analyseLiveness } from './liveness.js';

/** Work-items, or tiles in a tiled launch, from `from` up to but not including `to`. */
export interface Box {
  readonly from: readonly number[];
  readonly to: readonly number[];
}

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
  /** About how many instructions one work-item runs. */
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

/** A variable that a loop carries, with the way it seems to move. A pass that proves that wrong clears it. */
interface Counter {
  readonly variable: Variable;
  readonly update: Operation | undefined;
  direction: 'up' | 'down' | 'to zero' | undefined;
}

export function findFacts(body: Body, tile: readonly number[] | undefined): FactFinder {
  const definitions = definitionsOf(body);
  const { subjects, needed } = selectSubjects(body, definitions);
  const subjectNumbers = new Map(subjects.map((subject, k) => [subject, k]));
  const counters = findCounters(body, definitions, needed);
  const parameters: number[] = [];
  walk(body, (read) => read.kind === 'parameter' && needed.has(read.result) && parameters.push(read.index));

  /** A variable holds the hull of everything set so far, so that branches need no copies of the state. */
  const ranges = new Map<Value | Variable, Range>();
  const narrowed: [Value, Range][] = [];
  let [launch, box]: [LaunchValues, Box] = [undefined!, undefined!];
  let [facts, work, bounded] = [new Uint8Array(), 0, true];

  const exactly = (value: number): Range => ({ min: value, max: value });
  const range = (value: Value): Range =>
    value.kind === 'constant' ? exactly(value.value) : (ranges.get(value) ?? TYPE_RANGES[value.type]);

  function narrow(value: Value, min: number, max: number): void {
    if (value.kind === 'constant') return;
    const known = range(value);
    narrowed.push([value, known]);
    ranges.set(value, { min: Math.max(min, known.min), max: Math.min(max, known.max) });
  }

  /** Narrows the operands of a condition to what its answer allows, until the end of the list. */
  function assume(condition: Value, truth: boolean, depth: number = 0): void {
    const test = definitions.get(condition);
    if (test?.kind !== 'op' || depth > 6) return;
    const { op, args } = test;
    if (op === 'not' || op === (truth ? 'and' : 'or')) {
      for (const arg of args) assume(arg, truth !== (op === 'not'), depth + 1);
    } else if ((op === 'lt' || op === 'le') && isInteger(args[0]!.type)) {
      const [small, large, gap] = [args[+!truth]!, args[+truth]!, (op === 'lt') === truth ? 1 : 0];
      narrow(small, -Infinity, range(large).max - gap);
      narrow(large, range(small).min + gap, Infinity);
    }
  }

  function branch({ condition, then, else: otherwise }: If): boolean {
    const { min, max } = range(condition);
    const afterThen = max === 1 && list(then, () => assume(condition, true));
    const afterElse = min === 0 && list(otherwise, () => assume(condition, false));
    if (afterThen !== afterElse) assume(condition, afterThen);
    return afterThen || afterElse;
  }

  /** Gives an upper bound on the passes. */
  function loop(region: Region): number {
    const carried = counters.get(region)!;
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
        update ? tripCount(update.op, ...update.args.map(range)) : Infinity;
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

  function builtin({ name, dimension: d }: ReadBuiltin): Range {
    const length = tile?.[d] ?? 1;
    if (name === 'domain') return exactly(launch.domain[d]!);
    if (name === 'local') return rangeOf(0, length - 1);
    const scale = name === 'global' ? length : 1;
    return rangeOf(box.from[d]! * scale, box.to[d]! * scale - 1);
  }

  function resultRange(instruction: Instruction): Range | undefined {
    switch (instruction.kind) {
      case 'op': {
        const { op, args, result } = instruction;
        return operationRange(op, args[0]!.type, result.type, args.map(range));
      }
      case 'builtin':
        return builtin(instruction);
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
    if (instruction.kind === 'if') return branch(instruction);
    if (instruction.kind === 'block') list(instruction.body);
    else if (instruction.kind === 'loop') {
      const sides = comparedBy(instruction, definitions);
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

/** The subjects, and the values and variables that their facts depend on. */
function selectSubjects(
  body: Body,
  definitions: ReadonlyMap<Value, Instruction>,
): { subjects: Instruction[]; needed: Set<Value | Variable> } {
  const subjects: Instruction[] = [];
  const needed = new Set<Value | Variable>();
  const assigned = new Map<Variable, Value[]>();
  /** Values that are the same for a whole launch. A fact about one would make a captured number recompile. */
  const steady = new Set<Value>();
  const need = (value: Value | Variable): unknown => isFloat(value.type) || needed.add(value);
  walk(body, (instruction) => {
    const { kind } = instruction;
    // Interleaved channels are worth a variant of their own.
    for (const stride of 'access' in instruction ? instruction.access.strides.slice(-2, -1) : []) {
      const read = definitions.get(stride);
      if (read?.kind !== 'parameter' || subjects.includes(read)) continue;
      subjects.push(read);
      need(stride);
    }
    const pure = kind === 'parameter' || kind === 'op' || (kind === 'builtin' && instruction.name === 'domain');
    if (pure && operandsOf(instruction).every((value) => value.kind === 'constant' || steady.has(value))) {
      steady.add(resultsOf(instruction)[0]!);
    } else if (kind === 'op' && isInteger(instruction.args[0]!.type)) {
      const { op, result } = instruction;
      if (result.type !== 'bool' && !['min', 'max', 'abs', 'div', 'rem', 'and'].includes(op)) return;
      subjects.push(instruction);
      need(result);
    } else if ('access' in instruction && instruction.access.checked) {
      subjects.push(instruction);
      [...instruction.access.indices, ...instruction.access.lengths].forEach(need);
    } else if (kind === 'loop') subjects.push(instruction);
    else if (kind === 'if') need(instruction.condition);
    else if (kind === 'set')
      assigned.set(instruction.variable, [...(assigned.get(instruction.variable) ?? []), instruction.value]);
  });
  for (const item of needed) {
    const source = 'kind' in item ? definitions.get(item) : undefined;
    if (source?.kind === 'op') source.args.forEach(need);
    else if (source?.kind === 'get') need(source.variable);
    else assigned.get(item)?.forEach(need);
  }
  return { subjects, needed };
}

function findCounters(
  body: Body,
  definitions: ReadonlyMap<Value, Instruction>,
  needed: ReadonlySet<Value | Variable>,
): Map<Region, Counter[]> {
  /** The operation that updates a variable from its own value on every pass, if one does. */
  function updateOf(loop: Region, variable: Variable): Operation | undefined {
    const sets = (instruction: Instruction): boolean => instruction.kind === 'set' && instruction.variable === variable;
    const [set, ...others] = loop.body.filter((instruction) => contains([instruction], sets));
    const update = set?.kind === 'set' && others.length === 0 ? definitions.get(set.value) : undefined;
    if (update?.kind !== 'op' || update.args.length !== 2 || !isInteger(variable.type)) return undefined;
    const read = definitions.get(update.args[0]!);
    return read?.kind === 'get' && read.variable === variable && loop.body.includes(read) ? update : undefined;
  }

  const { before } = analyseLiveness(body);
  const counters = new Map<Region, Counter[]>();
  walk(body, (loop) => {
    if (loop.kind !== 'loop') return;
    const carried = [...variablesSetIn(loop)].filter(
      (variable) => needed.has(variable) && before.get(loop)!.has(variable),
    );
    const counter = (variable: Variable): Counter => {
      const update = updateOf(loop, variable);
      return { variable, update, direction: update && directionOf(update) };
    };
    counters.set(loop, carried.map(counter));
  });
  return counters;
}

/** The operands of a loop's first test, with a variable in the place of what reads it there. */
function comparedBy(loop: Region, definitions: ReadonlyMap<Value, Instruction>): (Value | Variable)[] {
  const guard = loop.body.find((instruction) => instruction.kind === 'if');
  const test = guard && definitions.get(guard.condition);
  return (test?.kind === 'op' ? test.args : []).map((side) => {
    const read = definitions.get(side);
    return read?.kind === 'get' && loop.body.includes(read) ? read.variable : side;
  });
}

function directionOf({ op, args: [, step] }: Operation): Counter['direction'] {
  if (op === 'shr' || op === 'div') return 'to zero';
  return op === 'sub' || (op === 'add' && step?.kind === 'constant' && (step.value | 0) < 0) ? 'down' : 'up';
}

/** An upper bound on a loop's passes, from the values that its counter can have in one that reaches its end. */
function tripCount(op: Operation['op'], ...operands: Range[]): number {
  const [counter, step] = operands as [Range, Range];
  if (op === 'add' || op === 'sub') {
    const [span, smallest] = [Math.max(counter.max - counter.min, 0), Math.max(step.min, -step.max)];
    const cannotWrapBack = span + Math.max(step.max, -step.min) < 2 ** 31;
    return smallest > 0 && cannotWrapBack ? Math.floor(span / smallest) + 1 : Infinity;
  }
  const shifts = (op === 'shl' || op === 'shr') && step.min > 0 && step.max < 32;
  const scales = shifts || ((op === 'mul' || op === 'div') && step.min > 1);
  const cannotWrap = op === 'shr' || op === 'div' || counter.max * (shifts ? 2 ** step.max : step.max) < 2 ** 31;
  return scales && cannotWrap && counter.min > 0 ? Math.log2(Math.max(counter.max, 1)) + 1 : Infinity;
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
