// Loops in which each work-item walks its own row: how they are read, and how wide their gang may be.
import { type Access, type Body, type Buffer, type Instruction, type Region, type Value, walk } from '@tessamp/ir';
import { analyseDivergence, batchLoops, countInstructions, definitionsOf, type Divergence } from '@tessamp/ir/internal';
import { elementSize } from '@tessamp/lang/internal';
import type { Tuning } from '../target.js';

const CACHE_WAYS = 8;
/** With this many instructions for each access, misses in the first-level cache cost less than half a vector would. */
const BUSY = 12;
/** In elements. Shorter rows spread over several sets. */
const LONG_ROW = 256;
/** How far into the additions of an index to look for `row * width`. */
const MAX_DEPTH = 3;

/** The words of a row that one load takes. */
const BATCH = 4;
/** In instructions. A longer body spends little of its time on loads. */
const MAX_BATCHED = 160;

/** Has such loops take four elements at a time, which are then one load for each lane and a transposition. */
export function batchRowWalks(body: Body, along: number): Body {
  const [definitions, { splits, stepOf }] = [definitionsOf(body), analyseDivergence(body, { along })];
  function follows(index: Value, counter: Value, depth: number): boolean {
    const sum = depth < MAX_DEPTH ? definitions.get(index) : undefined;
    const isSum = sum?.kind === 'op' && sum.op === 'add';
    return index === counter || (isSum && sum.args.some((term) => follows(term, counter, depth + 1)));
  }
  /** Whether it grows by the same amount from each lane to the next. */
  function isRegular(index: Value, depth: number): boolean {
    const made = depth < MAX_DEPTH ? definitions.get(index) : undefined;
    const isLinear = made?.kind === 'op' && (made.op === 'add' || made.op === 'mul');
    return !Number.isNaN(stepOf(index)) || (isLinear && made.args.every((term) => isRegular(term, depth + 1)));
  }
  return batchLoops(body, BATCH, (loop, counter) => {
    const walksRow = (line: Instruction): boolean => {
      if (line.kind !== 'load') return false;
      const { buffer, checked, element, indices, offset } = line.access;
      const [terms, isPlain] = [[offset, ...indices], buffer.space === 'global' && elementSize(element) === 4];
      const isApart = terms.some((term, k) => stepOf(term) !== 0 && (stepOf(term) !== 1 || k < indices.length));
      const isEven = isApart && terms.every((term) => isRegular(term, 0));
      return isPlain && !checked && isEven && follows(indices.at(-1)!, counter, 0);
    };
    return !splits(loop.label) && countInstructions(loop.body) <= MAX_BATCHED && loop.body.some(walksRow);
  });
}

/**
 * The most work-items that may run side by side. Rows that are a multiple of 4 KiB apart all fall in one set of the
 * first-level cache, and a gang that needed more ways than it has ran up to eleven times slower.
 */
export function limitForRows(body: Body, loops: readonly Region[], { stepOf }: Divergence, tuning: Tuning): number {
  if (loops.length === 0) return Infinity;
  const definitions = definitionsOf(body);
  function startsRow(index: Value, depth: number): boolean {
    const [step, made] = [stepOf(index), definitions.get(index)];
    if (!Number.isNaN(step)) return Math.abs(step) >= LONG_ROW;
    if (made?.kind !== 'op') return false;
    if (made.op === 'mul') return made.args.every((factor) => !Number.isNaN(stepOf(factor)));
    return made.op === 'add' && depth < MAX_DEPTH && made.args.some((term) => startsRow(term, depth + 1));
  }
  const walksRow = ({ buffer, indices }: Access): boolean =>
    buffer.space === 'global' &&
    indices.some((index, d) => (d < indices.length - 1 ? Math.abs(stepOf(index)) > 0 : startsRow(index, 0)));

  const limits = loops.map((loop) => {
    const walked = new Set<Buffer>();
    let accesses = 0;
    walk(
      loop.body,
      (line) => 'access' in line && walksRow(line.access) && ++accesses && walked.add(line.access.buffer),
    );
    const sharesWays = !tuning.staggersBuffers && countInstructions(loop.body) < BUSY * accesses;
    return CACHE_WAYS / (sharesWays ? walked.size : Math.sign(walked.size));
  });
  return Math.max(Math.min(...limits), 4);
}
