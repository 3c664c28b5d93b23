// Counting loop iterations, for drivers that end long loops silently and for launches that must let go of the thread.
import { Builder, childrenOf, rewrite, walk } from '@tessamp/ir';
import type { Body, Instruction, Label, Region, Value, Variable } from '@tessamp/ir';
import type { Dialect } from '../dialect.js';

/** A driver's count is shared by the threads of a SIMD group, which may take turns. */
const MAX_GROUP = 16;
/** Iterations, over all threads, that a background launch runs before the event loop gets a turn. */
const BACKGROUND_ITERATIONS = 2 ** 24;
const MIN_FUEL = 1024;

/** A bound on one thread's iterations. A block may be printed as a loop that runs once. */
export function countIterations(body: Body, trips: ReadonlyMap<Label, number>): number {
  let total = 0;
  for (const instruction of body) {
    const inner = countIterations(childrenOf(instruction).flat(), trips);
    if (instruction.kind === 'loop') total += trips.get(instruction.label)! * (1 + inner);
    else total += inner + (instruction.kind === 'block' ? 1 : 0);
  }
  return total;
}

/** The iterations that a thread may run in one pass, or nothing if its loops need no watching. */
export function fuelFor(
  iterations: number,
  threads: number,
  background: boolean,
  dialect: Dialect,
): number | undefined {
  const polite = background ? Math.max(MIN_FUEL, Math.floor(BACKGROUND_ITERATIONS / threads)) : Infinity;
  if (iterations <= Math.min(dialect.loopLimit, polite * MAX_GROUP)) return undefined;
  return Math.min(Math.floor(dialect.loopLimit / MAX_GROUP), polite, 2 ** 23);
}

/** Starts each iteration with `stop` under the condition that `test` gives, if it gives one. */
export function guardLoops(
  body: Body,
  test: (b: Builder, loop: Region) => Value | undefined,
  stop: () => Instruction,
): Body {
  return rewrite(body, (loop) => {
    if (loop.kind !== 'loop') return loop;
    const b = new Builder();
    const condition = test(b, loop);
    if (condition) b.if(condition, () => b.emit(stop()));
    return { ...loop, body: [...b.body, ...loop.body] };
  });
}

/** Counts one iteration of `loop` in `spent`, and says whether that passes `fuel`. */
export function burnFuel(b: Builder, loop: Region, spent: Variable, fuel: Value): Value {
  let cost = 1;
  walk(loop.body, ({ kind }) => (cost += kind === 'block' ? 1 : 0));
  const total = b.op('add', b.get(spent), cost);
  b.set(spent, total);
  return b.op('lt', fuel, total);
}
