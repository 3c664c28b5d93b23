// The range analysis's precise solver: which values each integer and boolean may take. It is an abstract interpretation
// over intervals, to a fixed point, which learns from branch conditions and from loop counts.
import { effectOf, type Leaf, operandsOf, resultsOf } from '../kinds.js';
import { isFloat, isInteger } from '../scalars.js';
import type { Body, Instruction, Label, Load, Operation, ReadBuiltin, ReadParameter, Region, Temp } from '../types.js';
import type { Value, Variable } from '../types.js';
import { definitionsOf, walk } from '../walk.js';
import { Counters, type LoopFacts } from './counters.js';
import { variablesSetIn } from './effects.js';
import { intersect, isWithin, operationRange, type Range, rangeOf, TYPE_RANGES, unite } from './intervals.js';
import { PersistentMap } from './persistent-map.js';
import { orderingBounds } from './range-rules.js';

/** What the caller knows of a value that comes from outside. It is asked only about integers in reachable code. */
export type InputRange = (instruction: ReadParameter | ReadBuiltin | Load) => Range | undefined;

/** An instruction that has no entry in `operands` never runs. `trips` bounds the iterations that a loop starts. */
export interface IntegerRanges extends LoopFacts {
  /** Where it is defined. At a use, `operands` may know better. */
  readonly temps: ReadonlyMap<Value, Range>;
  /** Over a variable's whole life, taking it to start at 0. */
  readonly variables: ReadonlyMap<Variable, Range>;
}

/** What is known of a variable, or of a temp that a condition has narrowed. */
interface Fact {
  readonly range: Range;
  readonly isVariable?: true;
  /** A temp that the variable equals. */
  readonly copy?: Temp | undefined;
}

/** What holds at one place. */
type State = PersistentMap<Temp | Variable, Fact>;

const ZERO: Range = { min: 0, max: 0 };
/** How far definitions are followed from a condition or a `select`. */
const MAX_DEPTH = 8;
/** Each level of loops multiplies the work. Past this many steps, a loop's variables are simply taken as unknown. */
const STEP_BUDGET = 200_000;

/** No instruction object may stand in two places: `cloneBody` sees to that. A work-item ends where it fails. */
export function analyseIntegerRanges(body: Body, input: InputRange): IntegerRanges {
  const definitions = definitionsOf(body);
  const temps = new Map<Value, Range>();
  const operands = new Map<Instruction, readonly Range[]>();
  const trips = new Map<Label, number>();
  const exits = new Map<Label, State | undefined>();
  let steps = 0;

  function valueIn(state: State, value: Value): Range {
    if (isFloat(value.type)) return TYPE_RANGES[value.type];
    if (value.kind === 'constant') return { min: value.value, max: value.value };
    return state.get(value)?.range ?? temps.get(value) ?? TYPE_RANGES[value.type];
  }

  function rangeIn(state: State, fact: Fact | undefined): Range {
    return (fact?.copy && state.get(fact.copy)?.range) ?? fact?.range ?? ZERO;
  }

  const variableIn = (state: State, variable: Variable): Range => rangeIn(state, state.get(variable));

  function merge(a: State | undefined, b: State | undefined): State | undefined {
    if (!a || !b) return a ?? b;
    return a.merge(b, (x, y) => {
      if (!(x ?? y)!.isVariable) return x && y && { range: unite(x.range, y.range) };
      return holding(unite(rangeIn(a, x), rangeIn(b, y)), x?.copy === y?.copy ? x?.copy : undefined);
    });
  }

  /** Narrows `value`, and what it was computed from. It gives nothing if `value` cannot be in `range`. */
  function assume(state: State | undefined, value: Value, range: Range, depth: number = MAX_DEPTH): State | undefined {
    if (!state) return undefined;
    const narrowed = intersect(valueIn(state, value), range);
    if (narrowed.min > narrowed.max) return undefined;
    if (value.kind === 'constant') return state;
    state = state.with(value, { range: narrowed });
    const definition = definitions.get(value);
    if (definition?.kind !== 'op' || depth === 0 || isFloat(definition.args[0]!.type)) return state;
    if (value.type === 'bool') return assumeCondition(state, definition, narrowed.min, depth - 1);
    const sameInBothTypes = definition.op === 'convert' && isWithin(narrowed, rangeOf(0, TYPE_RANGES.i32.max));
    return sameInBothTypes ? assume(state, definition.args[0]!, narrowed, depth - 1) : state;
  }

  function assumeCondition(state: State, test: Operation, truth: number, depth: number): State | undefined {
    const [{ op }, [a, b]] = [test, test.args as [Value, Value]];
    const outcome = rangeOf(truth);
    if (op === 'not') return assume(state, a, rangeOf(1 - truth), depth);
    if (op === (truth ? 'and' : 'or')) return assume(assume(state, a, outcome, depth), b, outcome, depth);
    if (op === 'and' || op === 'or') {
      const second = assume(assume(state, a, rangeOf(1 - truth), depth >> 1), b, outcome, depth >> 1);
      return merge(assume(state, a, outcome, depth >> 1), second);
    }
    if (!isInteger(a.type)) return state;
    if (op === 'lt' || op === 'le') {
      const [below, above] = orderingBounds(test, truth === 1, (value) => valueIn(state, value));
      return assume(assume(state, ...below!, depth), ...above!, depth);
    }
    const [x, y] = [valueIn(state, a), valueIn(state, b)];
    if (op === (truth ? 'eq' : 'ne')) return assume(assume(state, a, y, depth), b, x, depth);
    if (y.min !== y.max) return state;
    return assume(state, a, { min: x.min + +(x.min === y.min), max: x.max - +(x.max === y.min) }, depth);
  }

  /** Evaluates a value again, since the arms of a `select` are computed before its condition says anything. */
  function revisit(state: State, value: Value, depth: number): Range {
    const definition = definitions.get(value);
    if (definition?.kind !== 'op' || depth === 0) return valueIn(state, value);
    const args = definition.args.map((arg) => revisit(state, arg, depth - 1));
    return intersect(valueIn(state, value), operationRange(definition.op, definition.args[0]!.type, value.type, args));
  }

  function evaluate(state: State, { op, args, result }: Operation, ranges: readonly Range[]): Range {
    const plain = operationRange(op, args[0]!.type, result.type, ranges);
    if (op !== 'select' || !isInteger(result.type) || args.every((arg, k) => k === 0 || arg.kind === 'constant')) {
      return plain;
    }
    const arms = [1, 0].flatMap((truth) => {
      const taken = assume(state, args[0]!, rangeOf(truth));
      return taken ? revisit(taken, args[2 - truth]!, 2) : [];
    });
    const [first = plain, second = first] = arms.filter(({ min, max }) => min <= max);
    return unite(first, second);
  }

  function visit(list: Body, entry: State | undefined): State | undefined {
    let state = entry;
    for (const instruction of list) {
      if (!state) break;
      state = step(instruction, state);
    }
    return state;
  }

  function step(instruction: Instruction, state: State): State | undefined {
    steps++;
    const ranges = operandsOf(instruction).map((value) => valueIn(state, value));
    operands.set(instruction, ranges);
    for (const result of resultsOf(instruction)) temps.set(result, TYPE_RANGES[result.type]);
    switch (instruction.kind) {
      case 'op':
        temps.set(instruction.result, evaluate(state, instruction, ranges));
        return state;
      case 'parameter':
      case 'builtin':
      case 'load': {
        const all = TYPE_RANGES[instruction.kind === 'load' ? instruction.access.element : instruction.result.type];
        temps.set(instruction.result, isFloat(instruction.result.type) ? all : (input(instruction) ?? all));
        return state;
      }
      case 'get':
      case 'set': {
        const { variable } = instruction;
        if (isFloat(variable.type)) return state;
        const [value, range] =
          instruction.kind === 'get'
            ? [instruction.result, variableIn(state, variable)]
            : [instruction.value, ranges[0]!];
        if (instruction.kind === 'get') temps.set(value, range);
        return state.with(variable, holding(range, value.kind === 'temp' ? value : undefined));
      }
      case 'if': {
        const then = visit(instruction.then, assume(state, instruction.condition, rangeOf(1)));
        return merge(then, visit(instruction.else, assume(state, instruction.condition, ZERO)));
      }
      case 'block':
        return merge(visit(instruction.body, state), leave(instruction));
      case 'loop':
        visitLoop(instruction, state);
        return leave(instruction);
      case 'break':
        exits.set(instruction.label, merge(exits.get(instruction.label), state));
        return undefined;
      default:
        instruction satisfies Leaf;
        return effectOf(instruction) === 'exits' ? undefined : state;
    }
  }

  /** What holds after the breaks to a region that has been visited. */
  function leave({ label }: Region): State | undefined {
    const state = exits.get(label);
    exits.delete(label);
    return state;
  }

  /** Widens the variables' ranges at the loop's head until an iteration stays inside them, and then narrows once. */
  function visitLoop(loop: Region, entry: State): void {
    const changing = [...variablesSetIn(loop)].filter((variable) => !isFloat(variable.type));
    let head = entry;
    const atHead = (variable: Variable): Range => variableIn(head, variable);
    const setHead = (rangeOf: (variable: Variable) => Range): void => {
      for (const variable of changing) head = head.with(variable, holding(rangeOf(variable)));
    };
    const iterate = (): State | undefined => {
      walk(loop.body, (instruction) => operands.delete(instruction));
      exits.delete(loop.label);
      return visit(loop.body, head);
    };
    // Exits to outer regions are collected afresh in the last iteration, which is the most precise.
    const outerExits = [...exits];
    trips.set(loop.label, Infinity);
    setHead((variable) => variableIn(entry, variable));
    let end: State | undefined;
    for (let grew = true; grew;) {
      if (steps > STEP_BUDGET) {
        setHead(({ type }) => TYPE_RANGES[type]);
        return void iterate();
      }
      const last = (end = iterate());
      grew = !!last && changing.some((variable) => !isWithin(variableIn(last, variable), atHead(variable)));
      if (grew) setHead((variable) => widen(atHead(variable), variableIn(last!, variable), TYPE_RANGES[variable.type]));
    }
    setHead((variable) => unite(variableIn(entry, variable), variableIn(end ?? entry, variable)));
    const counters = new Counters(loop, { operands, trips }, definitions);
    const count = end ? counters.trips(atHead, (variable) => entry.get(variable)?.copy) : 1;
    trips.set(loop.label, count);
    setHead((variable) =>
      intersect(
        atHead(variable),
        counters.reach(variable, (one) => variableIn(entry, one), count),
      ),
    );
    exits.clear();
    for (const [label, state] of outerExits) exits.set(label, state);
    iterate();
  }

  visit(body, new PersistentMap());
  const variables = new Map<Variable, Range>();
  for (const [instruction, [range]] of operands) {
    if (instruction.kind !== 'set') continue;
    variables.set(instruction.variable, unite(variables.get(instruction.variable) ?? ZERO, range!));
  }
  return { temps, operands, trips, variables };
}

function holding(range: Range, copy?: Temp): Fact {
  return { range, isVariable: true, copy };
}

/** A falling range stops at 0 first, where most counters do. */
function widen(old: Range, next: Range, all: Range): Range {
  const min = next.min >= old.min ? old.min : next.min >= 0 ? 0 : all.min;
  return { min, max: next.max <= old.max ? old.max : all.max };
}
