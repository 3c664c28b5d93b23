// Rough measures, in simple instructions, of how long a kernel takes a device to run, and a driver to compile.
import { type Body, childrenOf, type Instruction, type Label } from '@tessamp/ir';
import { oncePerFunction } from '@tessamp/ir/internal';

/** A bound from here up comes from a counter's type, and says nothing of the loop. */
const UNKNOWN_TRIPS = 2 ** 30;
/** What such a loop is taken to run, and what one inside it or inside a math function is. */
const [GUESSED_TRIPS, GUESSED_INNER_TRIPS] = [4096, 4];
/** The length of a typical routine of software binary64. */
const ROUTINE = 100;
/** Measured as compile time on SwiftShader and lavapipe, against arithmetic. */
const WEIGHTS: Partial<Record<Instruction['kind'], number>> = {
  load: 8,
  store: 8,
  atomic: 8,
  if: 8,
  loop: 24,
  barrier: 24,
};

function isSoftened(line: Instruction): boolean {
  return line.kind === 'op' && line.op !== 'select' && [line.result, line.args[0]!].some(({ type }) => type === 'f64');
}

/** The instructions that one work-item runs, if each loop runs as long as `trips` allows and no rare branch is taken. */
export function workOf(
  body: Body,
  trips: ReadonlyMap<Label, number> | undefined,
  guess: number = GUESSED_TRIPS,
): number {
  let work = 0;
  for (const line of body) {
    if (line.kind === 'if') {
      work += 1 + Math.max(line.rare ? 0 : workOf(line.then, trips, guess), workOf(line.else, trips, guess));
    } else if (line.kind === 'loop') {
      const bound = trips ? (trips.get(line.label) ?? 0) : Infinity;
      const isKnown = bound < UNKNOWN_TRIPS;
      work += (isKnown ? bound : guess) * workOf(line.body, trips, isKnown ? guess : GUESSED_INNER_TRIPS);
    } else if (line.kind === 'block') work += workOf(line.body, trips, guess);
    else if (line.kind === 'call') work += workOfCall(line.callee);
    else work += isSoftened(line) ? ROUTINE : 1;
  }
  // Loops inside one another could otherwise reach infinity.
  return Math.min(work, Number.MAX_SAFE_INTEGER);
}

const workOfCall = /*#__PURE__*/ oncePerFunction((fn): number => workOf(fn.body, undefined, GUESSED_INNER_TRIPS));

/** The size of legalized code to a driver, which inlines every call. */
export function sizeOf(body: Body): number {
  let size = 0;
  for (const line of body) {
    size += line.kind === 'call' ? sizeOfCall(line.callee) : (WEIGHTS[line.kind] ?? 1);
    for (const child of childrenOf(line)) size += sizeOf(child);
  }
  return size;
}

const sizeOfCall = /*#__PURE__*/ oncePerFunction((fn): number => sizeOf(fn.body));
