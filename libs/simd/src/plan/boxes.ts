// Cuts a launch into an interior, where the most is known, and borders; and each of those into chunks for threads.
import { type Box, FACT, type FactFinder, type LaunchValues } from '@tessamp/ir/internal';
import type { GangShape } from '../gang/gang.js';

export interface Interior {
  readonly box: Box;
  /** One bit for each subject, or none. */
  readonly facts: Uint8Array;
}

export function lengthsOf({ from, to }: Box): number[] {
  return to.map((end, d) => end - from[d]!);
}

export function sizeOf(box: Box): number {
  return lengthsOf(box).reduce((size, length) => size * length);
}

export function withSide(box: Box, side: 'from' | 'to', d: number, value: number): Box {
  return { ...box, [side]: box[side].with(d, value) };
}

/** Keeps the strongest of what is known at each subject. */
export function strongest(facts: Uint8Array): Uint8Array {
  return facts.map((bits) => (bits === FACT.unreached ? 0 : bits & -bits));
}

export function implies(known: Uint8Array, facts: Uint8Array): boolean {
  return facts.every((bit, k) => (known[k]! & bit) === bit);
}

/** Takes what holds for the middle of the domain, and then finds how near to each edge that still holds. */
export function findInterior(finder: FactFinder, launch: LaunchValues, whole: Box, everywhere: Uint8Array): Interior {
  const margins = whole.to.map((length) => (length < 6 ? 0 : Math.ceil(length / 8)));
  let box: Box = { from: margins, to: whole.to.map((length, d) => length - margins[d]!) };
  const facts = strongest(finder.evaluate(launch, box).facts);
  if (implies(everywhere, facts)) return { box: whole, facts };
  for (const [d, limit] of margins.entries()) {
    for (const side of ['from', 'to'] as const) {
      for (let margin = 0; margin < limit; margin = 2 * margin || 1) {
        const wider = withSide(box, side, d, side === 'from' ? margin : whole.to[d]! - margin);
        if (!implies(finder.evaluate(launch, wider).facts, facts)) continue;
        box = wider;
        break;
      }
    }
  }
  return { box, facts };
}

/** Boxes that cover what lies between two. The first dimension's are the longest, as rows are. */
export function bordersOf(whole: Box, inner: Box): Box[] {
  const borders: Box[] = [];
  let rest = whole;
  for (const d of whole.to.keys()) {
    borders.push(withSide(rest, 'to', d, inner.from[d]!), withSide(rest, 'from', d, inner.to[d]!));
    rest = withSide(withSide(rest, 'from', d, inner.from[d]!), 'to', d, inner.to[d]!);
  }
  return borders.filter((box) => sizeOf(box) > 0);
}

/** The lengths of a chunk of about `size` work-items: whole gangs, and whole rows if it can. */
export function chunkLengths(box: Box, { lanes, vectors, along, rows, across }: GangShape, size: number): number[] {
  const lengths = lengthsOf(box);
  let gangs = size / (lanes * vectors * rows);
  for (const d of [along, ...[...lengths.keys()].filter((other) => other !== along).reverse()]) {
    const unit = d === along ? lanes * vectors : d === across ? rows : 1;
    const available = Math.ceil(lengths[d]! / unit);
    const count = Math.ceil(available / Math.max(Math.ceil(available / Math.max(gangs, 1)), 1));
    lengths[d] = Math.min(count * unit, lengths[d]!);
    gangs /= count;
  }
  return lengths;
}
