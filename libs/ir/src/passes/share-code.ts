// Runs one copy of some code from many places, on targets that inline every call. The code around those places becomes
// a coroutine: it notes where it is and jumps to the shared code, after which a loop brings it back to where it was.
import { LiveIntervals } from '../analysis/live-intervals.js';
import { Builder, constant } from '../builder.js';
import { childrenOf, resultsOf } from '../kinds.js';
import { cloneBody, rewrite } from '../rewrite.js';
import type { ScalarType } from '../scalars.js';
import type { Body, If, Instruction, Label, Region, Temp, Value, Variable } from '../types.js';
import { contains, definitionsOf, freeNamesOf } from '../walk.js';

type IsSite = (instruction: Instruction) => boolean;

/** A run of instructions with no site in it. Stretches are numbered in program order. */
interface Stretch {
  readonly number: number;
  readonly body: Body;
  /** What comes next. Its `condition` counts as a use in this stretch. */
  readonly next: Instruction | undefined;
  /** The temps that it takes from earlier stretches. */
  readonly inputs: readonly Temp[];
  /** The lists of `next`, where that is a branch or a region. */
  readonly lists: readonly (readonly Stretch[])[];
  /** The highest number in it and in `lists`. */
  readonly last: number;
}

/**
 * Gives code that acts as `body` would with `shared` in the place of each site. The two exchange values through
 * variables. `body` has no barrier, and `escaping` are those of its temps that are used after it.
 */
export function shareCode(body: Body, isSite: IsSite, shared: Body, escaping: ReadonlySet<Value | Label>): Body {
  const b = new Builder();
  // These cost nothing to keep, and back ends recognise them by their definitions.
  const rest = rewrite(body, (line) =>
    line.kind === 'parameter' || line.kind === 'builtin' ? (b.emit(line), []) : line,
  );
  const exports = rest
    .flatMap(resultsOf)
    .filter((result) => escaping.has(result))
    .map((result) => ({ result, variable: { type: result.type } }));
  const saving: Body = [
    ...rest,
    ...exports.map(({ result, variable }) => ({ kind: 'set', variable, value: result }) as const),
  ];
  const { stretches, carriers } = divide(cloneBody(saving), isSite);
  const state: Variable = { type: 'i32' };
  b.set(state, constant('i32', 0));
  b.region('loop', (finished) => {
    b.region('block', (suspended) => {
      new Coroutine(b, state, suspended, carriers).list(stretches);
      if (b.body.at(-1)?.kind !== 'break') b.break(finished);
    });
    for (const instruction of shared) b.emit(instruction);
  });
  for (const { result, variable } of exports) b.emit({ kind: 'get', result, variable });
  return b.body;
}

/** Finds the stretches, and a variable for each temp that passes between them. Temps that never meet share one. */
function divide(body: Body, isSite: IsSite): { stretches: Stretch[]; carriers: Map<Value, Variable> } {
  const own = definitionsOf(body);
  let count = 0;
  const split = (list: Body): Stretch[] => {
    const ends = list.flatMap((instruction, k) => (contains([instruction], isSite) ? k : []));
    return [...ends, list.length].map((end, n) => {
      const [number, run, next] = [count++, list.slice((ends[n - 1] ?? -1) + 1, end), list[end]];
      const used = freeNamesOf(run, next?.kind === 'if' ? [next.condition] : []);
      const test = next?.kind === 'if' && definitionsOf(run).has(next.condition) ? next.condition : undefined;
      const inputs = [...new Set(used)].filter((name): name is Temp => name !== test && own.has(name as Value));
      const lists = next ? childrenOf(next).map(split) : [];
      return { number, body: run, next, inputs, lists, last: count - 1 };
    });
  };
  const stretches = split(body);

  const flatten = (list: readonly Stretch[]): Stretch[] => list.flatMap((one) => [one, ...one.lists.flatMap(flatten)]);
  const carried = new Set(flatten(stretches).flatMap(({ inputs }) => inputs));
  const intervals = new Map<ScalarType, LiveIntervals>([...carried].map(({ type }) => [type, new LiveIntervals()]));
  // A stretch reads its inputs first and writes its outputs last, so one of each may share a variable.
  const visit = ({ number, body: run, next, inputs, lists, last }: Stretch): void => {
    for (const input of inputs) intervals.get(input.type)!.mention(input, 2 * number);
    for (const result of run.flatMap(resultsOf))
      if (carried.has(result)) intervals.get(result.type)!.mention(result, 2 * number + 1);
    if (next?.kind === 'loop') intervals.forEach((ofType) => ofType.beginLoop());
    lists.flat().forEach(visit);
    if (next?.kind === 'loop') intervals.forEach((ofType) => ofType.endLoop(2 * number + 2, 2 * last + 1));
  };
  stretches.forEach(visit);
  const carriers = new Map<Value, Variable>();
  for (const [type, ofType] of intervals) {
    const variables: Variable[] = [];
    for (const { name, register } of ofType.allocate().spans.values())
      carriers.set(name as Temp, (variables[register] ??= { type }));
  }
  return { stretches, carriers };
}

/** Writes code that skips every stretch whose number is below `state`, and runs from there to the next site. */
class Coroutine {
  readonly #builder: Builder;
  readonly #state: Variable;
  readonly #suspended: Label;
  readonly #carriers: ReadonlyMap<Value, Variable>;

  constructor(builder: Builder, state: Variable, suspended: Label, carriers: ReadonlyMap<Value, Variable>) {
    this.#builder = builder;
    this.#state = state;
    this.#suspended = suspended;
    this.#carriers = carriers;
  }

  /** The state is not past the list's end. Halving the list finds the place in a logarithmic number of tests. */
  list(stretches: readonly Stretch[]): void {
    if (stretches.length === 1) return this.#stretch(stretches[0]!);
    const early = stretches.slice(0, stretches.length >> 1);
    this.#builder.if(this.#isAtMost(early.at(-1)!.last), () => this.list(early));
    this.list(stretches.slice(early.length));
  }

  #isAtMost(number: number): Value {
    return this.#builder.op('le', this.#builder.get(this.#state), number);
  }

  #stretch(stretch: Stretch): void {
    const b = this.#builder;
    const { number, next, lists } = stretch;
    if (lists.length === 0) {
      this.#run(stretch);
      if (!next) return;
      b.set(this.#state, constant('i32', number + 1));
      return b.break(this.#suspended);
    }
    const [first, second] = lists as [Stretch[], Stretch[]];
    const nested = (list: readonly Stretch[]): Body => b.collect(() => this.list(list));
    b.if(this.#isAtMost(number), () => {
      const values = this.#run(stretch);
      if (next!.kind !== 'if') return;
      const taken = values.get(next!.condition) ?? next!.condition;
      b.set(this.#state, b.op('select', taken, constant('i32', first[0]!.number), second[0]!.number));
    });
    if (next!.kind === 'if') {
      const condition = this.#isAtMost(first.at(-1)!.last);
      return b.emit({ ...(next as If), condition, then: nested(first), else: nested(second) });
    }
    const body = nested(first);
    const repeats = next!.kind === 'loop' && body.at(-1)?.kind !== 'break';
    const restart: Body = repeats ? [{ kind: 'set', variable: this.#state, value: constant('i32', 0) }] : [];
    b.emit({ ...(next as Region), body: [...body, ...restart] });
  }

  /** Gives what stands for each temp at the end of the stretch. */
  #run({ body, inputs }: Stretch): Map<Value, Value> {
    const b = this.#builder;
    const values = new Map<Value, Value>(inputs.map((input) => [input, b.get(this.#carriers.get(input)!)]));
    for (const instruction of cloneBody(body, values)) b.emit(instruction);
    for (const result of body.flatMap(resultsOf))
      if (this.#carriers.has(result)) b.set(this.#carriers.get(result)!, values.get(result)!);
    return values;
  }
}
