// The tree that reductions and scans share. Each node joins two neighbours, so an operation need not commute
// and needs no identity. The shape depends on the length alone, so the result is the same on any number of threads.
import type { Readable } from '@tessamp/array';
import { extent, type TiledExtent } from '@tessamp/extent';
import { type ElementType, kernelFunction } from '@tessamp/lang';
import type { Arithmetic, Combine } from './arithmetic.js';
import type { Job, Vector } from './job.js';

/** Numbers that kernels compute on demand. `at` gives the type of the arithmetic that they are used with. */
export interface Sequence {
  readonly length: number;
  readonly at: (position: number) => number;
}

/** The work-items of a tile. */
export const WIDTH = 64;

/** The adjacent elements that a work-item takes. Unlike a captured number, this is known when a kernel is compiled. */
export function runLength(): number {
  return 32;
}

export function sequenceOf(values: Readable<ElementType, 1>, { cast }: Arithmetic): Sequence {
  return { length: values.extent[0], at: kernelFunction(() => [[values, cast], (i: number) => cast(values.get(i))]) };
}

export function tilesOver({ length }: Sequence): TiledExtent<1> {
  return extent(Math.ceil(length / runLength()))
    .tile(WIDTH)
    .pad();
}

/** Combines the run that starts at `first`, which must exist. */
export const runTotal: (sequence: Sequence, first: number, op: Combine) => number = /*#__PURE__*/ kernelFunction(() => [
  [runLength],
  ({ length, at }: Sequence, first: number, op: Combine): number => {
    let total = at(first);
    if (first + runLength() > length) {
      for (let i = first + 1; i < length; i++) total = op(total, at(i));
      return total;
    }
    // Written out, these steps do not wait for one another. More of them would only take longer to compile.
    const four = (i: number): number => op(op(at(i), at(i + 1)), op(at(i + 2), at(i + 3)));
    for (let k = 0; k < runLength(); k += 8) {
      const eight = op(four(first + k), four(first + k + 4));
      total = k > 0 ? op(total, eight) : eight;
    }
    return total;
  },
]);

/** Queues the combination of each tile's elements. */
export function tileTotals(job: Job, sequence: Sequence, op: Combine, { type }: Arithmetic): Vector {
  const domain = tilesOver(sequence);
  const totals = job.temporary(domain[0] / WIDTH, type);
  job.launch(domain, () => [
    [sequence, op, type, totals, runTotal, WIDTH, runLength],
    (t) => {
      // The children of node k are 2k and 2k + 1. On each level, the first `present` nodes cover some element.
      const nodes = t.tileStatic(type, 2 * WIDTH);
      const [item] = t.local;
      const first = t.global[0] * runLength();
      if (first < sequence.length) nodes.set(WIDTH + item, runTotal(sequence, first, op));
      let present = Math.min(Math.ceil(sequence.length / runLength()) - t.tileOrigin[0], WIDTH);
      for (let level = WIDTH >> 1; level > 0; level >>= 1) {
        t.barrier.waitWithTileStaticMemoryFence();
        const node = level + item;
        if (item < present >> 1) nodes.set(node, op(nodes.get(2 * node), nodes.get(2 * node + 1)));
        else if (item < (present + 1) >> 1) nodes.set(node, nodes.get(2 * node));
        present = (present + 1) >> 1;
      }
      if (item === 0) totals.set(t.tile, nodes.get(1));
    },
  ]);
  return totals;
}
