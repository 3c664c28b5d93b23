// Limits a gang whose work-items each walk their own row in a loop. Rows that are a multiple of 4 KiB apart all fall
// in one set of the first-level cache, and a gang that needed more ways than it has ran up to eleven times slower.
import { type Access, type Body, type Buffer, type Region, type Value, walk } from '@tessamp/ir';
import { definitionsOf, type Divergence } from '@tessamp/ir/internal';
import type { Tuning } from '../target.js';

const CACHE_WAYS = 8;
/** In elements. Shorter rows spread over several sets. */
const LONG_ROW = 256;
/** How far into the additions of an index to look for `row * width`. */
const MAX_DEPTH = 3;

/** The most work-items that may run side by side. */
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
    walk(loop.body, (line) => 'access' in line && walksRow(line.access) && walked.add(line.access.buffer));
    return CACHE_WAYS / (tuning.staggersBuffers ? Math.sign(walked.size) : walked.size);
  });
  return Math.max(Math.min(...limits), 4);
}
