// What the conditions on a path say about values, for the range analysis: `k < n` narrows both in the code under it.
import type { ComparisonOp, Node } from '../frontend/graph.js';
import * as interval from './intervals.js';
import { between, ends, NAN, type Range, withOverflow, ZERO } from './intervals.js';

export interface Refinement {
  readonly range: Range;
  /** Values that it is known not to exceed, and not to fall under. They bound the passes of a loop. */
  readonly upper?: Node | undefined;
  readonly lower?: Node | undefined;
}

export type Snapshot = ReadonlyMap<Node, Refinement>;

/** Forgetting a refinement is always sound, and this keeps the analysis linear in a long kernel. */
const MAX_SNAPSHOT = 32;

/** The refinements along the path being analysed, with a trail to go back to a fork. */
export class Refinements {
  readonly #current = new Map<Node, Refinement | undefined>();
  readonly #trail: [Node, Refinement | undefined][] = [];

  get(node: Node): Refinement | undefined {
    return this.#current.get(node);
  }

  set(node: Node, refinement: Refinement): void {
    this.#trail.push([node, this.#current.get(node)]);
    this.#current.set(node, refinement);
  }

  mark(): number {
    return this.#trail.length;
  }

  undo(mark: number): void {
    while (this.#trail.length > mark) this.#current.set(...this.#trail.pop()!);
  }

  snapshot(mark: number = 0): Snapshot {
    const recent = this.#trail.slice(Math.max(mark, this.#trail.length - MAX_SNAPSHOT));
    return new Map(recent.map(([node]) => [node, this.#current.get(node)!]));
  }
}

/** What holds on each of several paths. */
export function common([first, ...rest]: readonly Snapshot[]): Snapshot {
  if (rest.length === 0) return first!;
  const shared = [...first!].filter(([node]) => rest.every((other) => other.has(node)));
  return new Map(
    shared.map(([node, { range }]) => [
      node,
      { range: rest.reduce((all, other) => interval.unite(all, other.get(node)!.range), range) },
    ]),
  );
}

/** The values of `a` that are below some value of `b`, or that equal one unless `strictly`. NaN is not among them. */
function below(a: Range, b: Range, strictly: boolean): Range {
  const limit = ends(b)[1];
  const isLastExcluded = strictly && !(a.may & interval.FRACTION) && Number.isInteger(limit);
  const unbounded = limit === Infinity && !strictly ? 0 : interval.PLUS_INFINITY;
  return between(a.min, Math.min(a.max, isLastExcluded ? limit - 1 : limit), a.may & ~(NAN | unbounded));
}

function above(a: Range, b: Range, strictly: boolean): Range {
  return interval.intersect(a, interval.negate(below(interval.negate(a), interval.negate(b), strictly)));
}

function unequal(a: Range, b: Range): Range {
  if (b.min !== b.max || b.may & interval.NOT_FINITE) {
    const isOneInfinity =
      !interval.hasFinite(b) && (b.may === interval.PLUS_INFINITY || b.may === interval.MINUS_INFINITY);
    return isOneInfinity ? { ...a, may: a.may & ~b.may } : a;
  }
  if (b.min === 0) return nonzero(a);
  const step = a.may & interval.FRACTION ? 0 : 1;
  return between(a.min + (a.min === b.min ? step : 0), a.max - (a.max === b.min ? step : 0), a.may);
}

export function nonzero({ min, max, may }: Range): Range {
  return between(min, max, may & ~(ZERO | interval.MINUS_ZERO));
}

/** The ranges of both operands, given the answer to `first op second`. */
export function refineComparison(op: ComparisonOp, truth: boolean, first: Range, second: Range): [Range, Range] {
  const [a, b] = [withOverflow(first), withOverflow(second)];
  if (op === 'eq' || op === 'ne') {
    if ((op === 'eq') !== truth) return [unequal(a, b), unequal(b, a)];
    const equal = (x: Range, y: Range): Range => above(below(x, y, false), y, false);
    return [equal(a, b), equal(b, a)];
  }
  if (truth) return [below(a, b, op === 'lt'), above(b, a, op === 'lt')];
  // A comparison is also false where either side is NaN.
  const orNaN = (refined: Range, own: Range, other: Range): Range =>
    other.may & NAN ? own : { ...refined, may: refined.may | (own.may & NAN) };
  return [orNaN(above(a, b, op === 'le'), a, b), orNaN(below(b, a, op === 'le'), b, a)];
}
