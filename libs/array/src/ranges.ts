// Sets of bytes, as sorted lists of bounds. Coherence is tracked with these, so a strided section moves exactly its
// own bytes.

/** `[start, end, start, end, …]`: half-open, ascending, and neither empty nor touching. */
export type Ranges = readonly number[];

/** `[from, to, length, from, to, length, …]`: the pieces of a transfer. */
export type Runs = readonly number[];

export const NOTHING: Ranges = [];

/** How many bounds are at or below `position`. It is odd when the position is inside the set. */
function boundsUpTo(set: Ranges, position: number): number {
  let low = 0;
  for (let high = set.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (set[middle]! <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function covers(set: Ranges, part: Ranges): boolean {
  if (set === part || part.length === 0) return true;
  if (set.length === 2) return set[0]! <= part[0]! && part[part.length - 1]! <= set[1]!;
  for (let k = 0; k < part.length; k += 2) {
    const at = boundsUpTo(set, part[k]!);
    if (at % 2 === 0 || set[at]! < part[k + 1]!) return false;
  }
  return true;
}

export function intersects(a: Ranges, b: Ranges): boolean {
  if (a.length < b.length) return intersects(b, a);
  for (let k = 0; k < b.length; k += 2) {
    const at = boundsUpTo(a, b[k]!);
    if (at % 2 === 1 || (at < a.length && a[at]! < b[k + 1]!)) return true;
  }
  return false;
}

type Operator = (inA: boolean, inB: boolean) => boolean;

const inEither: Operator = (inA, inB) => inA || inB;
const inBoth: Operator = (inA, inB) => inA && inB;
const inFirstOnly: Operator = (inA, inB) => inA && !inB;

function combine(a: Ranges, b: Ranges, keep: Operator): Ranges {
  const result: number[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const nextA = i < a.length ? a[i]! : Infinity;
    const nextB = j < b.length ? b[j]! : Infinity;
    if (nextA <= nextB) i++;
    if (nextB <= nextA) j++;
    if (keep(i % 2 === 1, j % 2 === 1) !== (result.length % 2 === 1)) result.push(nextA < nextB ? nextA : nextB);
  }
  return result;
}

export function union(a: Ranges, b: Ranges): Ranges {
  return covers(a, b) ? a : covers(b, a) ? b : combine(a, b, inEither);
}

export function intersect(a: Ranges, b: Ranges): Ranges {
  return covers(b, a) ? a : covers(a, b) ? b : combine(a, b, inBoth);
}

export function subtract(a: Ranges, b: Ranges): Ranges {
  return !intersects(a, b) ? a : covers(b, a) ? NOTHING : combine(a, b, inFirstOnly);
}

export function shift(set: Ranges, distance: number): Ranges {
  return distance === 0 ? set : set.map((bound) => bound + distance);
}

export function sizeOf(set: Ranges): number {
  let size = 0;
  for (let k = 0; k < set.length; k += 2) size += set[k + 1]! - set[k]!;
  return size;
}

export function rangeOf(start: number, end: number): Ranges {
  return start < end ? [start, end] : NOTHING;
}

/** Adds a range that starts no earlier than the set's last. */
export function append(set: number[], start: number, end: number): void {
  if (set.length > 0 && start <= set.at(-1)!) set[set.length - 1] = Math.max(end, set.at(-1)!);
  else set.push(start, end);
}

/** The aligned blocks of that size which the set touches. */
export function alignOutwards(set: Ranges, size: number): Ranges {
  const blocks: number[] = [];
  for (let k = 0; k < set.length; k += 2) {
    append(blocks, Math.floor(set[k]! / size) * size, Math.ceil(set[k + 1]! / size) * size);
  }
  return blocks;
}

/** A set that changes in place. An operation looks only at the bounds near its argument, however many others there are. */
export class RangeSet {
  private bounds: number[] = [];

  get isEmpty(): boolean {
    return this.bounds.length === 0;
  }

  toRanges(): Ranges {
    return this.bounds.slice();
  }

  covers(region: Ranges): boolean {
    return covers(this.bounds, region);
  }

  intersects(region: Ranges): boolean {
    return this.bounds.length > 0 && intersects(this.bounds, region);
  }

  /** The part of a region that is in the set. */
  inside(region: Ranges): Ranges {
    if (this.covers(region)) return region;
    return this.intersects(region) ? combine(region, this.bounds.slice(...this.near(region)), inBoth) : NOTHING;
  }

  /** The part of a region that is not in the set. */
  outside(region: Ranges): Ranges {
    if (this.covers(region)) return NOTHING;
    return this.intersects(region) ? combine(region, this.bounds.slice(...this.near(region)), inFirstOnly) : region;
  }

  add(region: Ranges): void {
    if (this.covers(region)) return;
    if (this.isEmpty) this.bounds = region.slice();
    else this.update(region, inEither);
  }

  remove(region: Ranges): void {
    if (!this.intersects(region)) return;
    if (this.bounds.length === 2 && covers(region, this.bounds)) this.bounds = [];
    else this.update(region, inFirstOnly);
  }

  clear(): void {
    if (!this.isEmpty) this.bounds = [];
  }

  /** Where in `bounds` the ranges lie that overlap or touch the span of a region. */
  private near(region: Ranges): [number, number] {
    return [boundsUpTo(this.bounds, region[0]! - 1) & ~1, (boundsUpTo(this.bounds, region.at(-1)!) + 1) & ~1];
  }

  private update(region: Ranges, keep: Operator): void {
    const { bounds } = this;
    const [low, high] = this.near(region);
    const replacement = combine(bounds.slice(low, high), region, keep);
    // Spread arguments go on the stack.
    if (replacement.length < 1024) bounds.splice(low, high - low, ...replacement);
    else this.bounds = bounds.slice(0, low).concat(replacement, bounds.slice(high));
  }
}

/** The runs that move `set` to the same positions in another copy. */
export function runsInPlace(set: Ranges): Runs {
  const runs: number[] = [];
  for (let k = 0; k < set.length; k += 2) runs.push(set[k]!, set[k]!, set[k + 1]! - set[k]!);
  return runs;
}

/** With the nth byte of `from` going to the nth byte of `to`, the runs that move `part` of `from`. */
export function runsBetween(from: Ranges, to: Ranges, part: Ranges): Runs {
  const runs: number[] = [];
  // `source` and `target` are the current ranges, and the two counts are the bytes that precede them.
  let [source, target, beforeSource, beforeTarget] = [0, 0, 0, 0];
  for (let k = 0; k < part.length; k += 2) {
    for (let start = part[k]!; start < part[k + 1]!;) {
      for (; from[source + 1]! <= start; source += 2) beforeSource += from[source + 1]! - from[source]!;
      const nth = beforeSource + start - from[source]!;
      for (; beforeTarget + to[target + 1]! - to[target]! <= nth; target += 2) {
        beforeTarget += to[target + 1]! - to[target]!;
      }
      const destination = to[target]! + nth - beforeTarget;
      const length = Math.min(part[k + 1]! - start, to[target + 1]! - destination);
      runs.push(start, destination, length);
      start += length;
    }
  }
  return runs;
}

/** The bytes that some runs read, or those that they write. */
export function bytesOfRuns(runs: Runs, side: 'from' | 'to'): Ranges {
  const set: number[] = [];
  for (let k = 0; k < runs.length; k += 3) {
    const start = runs[side === 'from' ? k : k + 1]!;
    append(set, start, start + runs[k + 2]!);
  }
  return set;
}

/** The parts of some runs that write inside `allowed`. */
export function clipRuns(runs: Runs, allowed: Ranges): Runs {
  const clipped: number[] = [];
  forEachRun(runs, (from, to, length) => {
    for (let k = boundsUpTo(allowed, to) & ~1; k < allowed.length && allowed[k]! < to + length; k += 2) {
      const start = Math.max(allowed[k]!, to);
      clipped.push(from + start - to, start, Math.min(allowed[k + 1]!, to + length) - start);
    }
  });
  return clipped;
}

/** Calls `visit` for each run, with the number of bytes in the runs before it. Gives the number in all. */
export function forEachRun(
  runs: Runs,
  visit?: (from: number, to: number, length: number, before: number) => void,
): number {
  let before = 0;
  for (let k = 0; k < runs.length; k += 3) {
    visit?.(runs[k]!, runs[k + 1]!, runs[k + 2]!, before);
    before += runs[k + 2]!;
  }
  return before;
}
