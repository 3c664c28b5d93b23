// The kernel of an exhaustive sweep. A result passes at once if its block's polynomial rounds to it beyond doubt. Any
// other is judged by the binary64 function of `preciseMath`, which is good to 2^-29 of a binary32 ULP, and the few that
// are too close to a tie for that are set aside for the oracle.
import {
  type AcceleratorView,
  type DeviceArray,
  array,
  arrayView,
  extent,
  f32,
  f32FromBits,
  f32ToBits,
  f64,
  f64FromBits,
  index,
  parallelForEach,
} from 'tessamp';
import { BLOCK_SIZE, type BlockFit, type Fit, FIT_LENGTH } from './sweep-fit.js';

export const BLOCKS_PER_LAUNCH = 128;
/** Work-items in a block. Neighbours take neighbouring inputs, so that the lanes of a vector branch alike. */
const LANES = 32;
/** In binary32 ULP: 512 times what the binary64 function may be off by. */
export const MARGIN: number = 2 ** -20;
/** The tie between the largest binary32 number and infinity, and a little more. */
const SURE_OVERFLOW = 2 ** 128 - 2 ** 104 * (0.5 - MARGIN);

export interface Filter {
  /** The result for `x`, which is input number `slot` of this launch. It runs in the kernel. */
  readonly evaluate: (x: number, slot: number) => number;
  readonly reference: (x: number) => number;
  /** Whether rounding the reference again is known to be right, even at a tie. */
  readonly roundsTwice: boolean;
  /** Inputs outside are skipped. NaN is swept only if both ends are infinite. */
  readonly low: number;
  readonly high: number;
}

/** An input and its result. */
export type Call = readonly [x: number, result: number];

/** What one launch found. The counts and `totalUlp` leave out the close calls. */
export interface Findings {
  readonly count: number;
  readonly misrounded: number;
  readonly wrongSpecials: number;
  readonly totalUlp: number;
  readonly worst: Call | undefined;
  readonly wrongSpecial: Call | undefined;
  readonly closeCalls: readonly Call[];
}

// The columns of one work-item's totals. An example takes two: an input and its result.
const COLUMN = {
  skipped: 0,
  misrounded: 1,
  specials: 2,
  close: 3,
  total: 4,
  largest: 5,
  worst: 6,
  special: 8,
  end: 10,
};

/** Room for every input of a launch to be a close call. Each work-item has a list of its own, since an atomic counter would stop the kernel from being vectorised. */
export function closeCallLists(on: AcceleratorView): DeviceArray<'f32', 2> {
  return array(extent(BLOCKS_PER_LAUNCH * LANES, (2 * BLOCK_SIZE) / LANES), 'f32', on);
}

export async function filterBlocks(
  on: AcceleratorView,
  close: DeviceArray<'f32', 2>,
  filter: Filter,
  batch: readonly BlockFit[],
): Promise<Findings> {
  const { evaluate, reference, roundsTwice, low, high } = filter;
  const isLimited = low > -Infinity || high < Infinity;
  const blocks = arrayView(Int32Array.from(batch, ({ block }) => block));
  const fits = arrayView(extent(batch.length, FIT_LENGTH), Float64Array.from(batch.flatMap(({ fit }) => fit)));
  const totals = arrayView(extent(batch.length, LANES, COLUMN.end), 'f32');

  // prettier-ignore
  parallelForEach(on, extent(batch.length, LANES), () => [
    [evaluate, reference, roundsTwice, low, high, isLimited, blocks, fits, totals, close, f32, f32FromBits, f32ToBits, f64,
      f64FromBits, BLOCK_SIZE, COLUMN, LANES, MARGIN, SURE_OVERFLOW],
    ([row, lane]) => {
      const sums = { misrounded: 0, skipped: 0, specials: 0, close: 0, total: f32(0), largest: f32(-1) };
      const worst = { x: f32(0), y: f32(0) };
      const fit = [0, 1, 2, 3, 4, 5, 6, 7, 8].map((k) => fits.get(row, k)) as Fit;
      const [fitPerUlp, limit, isConstant, c0, c1, c2, c3, c4, c5] = fit;
      const isSame = (a: number, b: number): boolean => f32ToBits(a) === f32ToBits(b) || (Number.isNaN(a) && Number.isNaN(b));
      for (let step = 0; step < BLOCK_SIZE; step += LANES) {
        const x = f32FromBits((blocks.get(row) << 16) | (step + lane));
        if (isLimited && !(f64(x) >= low && f64(x) <= high)) {
          sums.skipped++;
          continue;
        }
        const y = f32(evaluate(x, ((row << 16) + step + lane) | 0));
        if (isConstant !== 0 && isSame(y, f32(c0))) continue;
        const t = f64(step + lane) * (2 / (BLOCK_SIZE - 1)) - 1;
        let error = f32(Math.abs(c0 + t * (c1 + t * (c2 + t * (c3 + t * (c4 + t * c5)))) - y) * fitPerUlp);
        if (!(error < limit)) {
          const truth = reference(f64(x));
          const rounded = f32(truth);
          const size = Math.abs(truth);
          // The ULP of the true result comes from its exponent, which rounding up may have raised.
          const below = ((f32ToBits(rounded) & 0x7fffffff) - (Math.abs(rounded) > size ? 1 : 0)) | 0;
          const perUlp = f64FromBits((1023 + 150 - Math.max(below >> 23, 1)) << 20, 0);
          if (!roundsTwice && Math.abs(truth - rounded) * perUlp > 0.5 - MARGIN && size < SURE_OVERFLOW) {
            close.set(row * LANES + lane, sums.close++, x);
            close.set(row * LANES + lane, sums.close++, y);
            continue;
          }
          const isNumeric = Number.isFinite(y) && Number.isFinite(rounded);
          if (!isSame(y, rounded)) {
            sums.misrounded++;
            if (!isNumeric || truth === 0 || y === rounded) {
              sums.specials++;
              totals.set(row, lane, COLUMN.special, x);
              totals.set(row, lane, COLUMN.special + 1, y);
              continue;
            }
          }
          error = isNumeric ? f32(Math.abs(truth - y) * perUlp) : 0;
        }
        sums.total += error;
        if (error > sums.largest) {
          sums.largest = error;
          worst.x = x;
          worst.y = y;
        }
      }
      totals.set(row, lane, COLUMN.skipped, sums.skipped);
      totals.set(row, lane, COLUMN.misrounded, sums.misrounded);
      totals.set(row, lane, COLUMN.specials, sums.specials);
      totals.set(row, lane, COLUMN.close, sums.close);
      totals.set(row, lane, COLUMN.total, sums.total);
      totals.set(row, lane, COLUMN.largest, sums.largest);
      totals.set(row, lane, COLUMN.worst, worst.x);
      totals.set(row, lane, COLUMN.worst + 1, worst.y);
    },
  ]);

  const all = await totals.toArrayAsync();
  for (const view of [blocks, fits, totals]) view.dispose();
  const items = Array.from({ length: batch.length * LANES }, (_, k) => k * COLUMN.end);
  const sum = (column: number): number => items.reduce((total, at) => total + all[at + column]!, 0);
  const callAt = (values: Float32Array, at: number): Call => [values[at]!, values[at + 1]!];
  const worst = items.reduce((a, b) => (all[b + COLUMN.largest]! > all[a + COLUMN.largest]! ? b : a));
  const special = items.find((at) => all[at + COLUMN.specials]! > 0);
  const closeCalls: Call[] = [];
  for (const at of items.filter((start) => all[start + COLUMN.close]! > 0)) {
    const list = await close.section(index(at / COLUMN.end, 0), extent(1, all[at + COLUMN.close]!)).toArrayAsync();
    for (let k = 0; k < list.length; k += 2) closeCalls.push(callAt(list, k));
  }
  return {
    count: batch.length * BLOCK_SIZE - sum(COLUMN.skipped) - closeCalls.length,
    misrounded: sum(COLUMN.misrounded),
    wrongSpecials: sum(COLUMN.specials),
    totalUlp: sum(COLUMN.total),
    worst: all[worst + COLUMN.largest]! >= 0 ? callAt(all, worst + COLUMN.worst) : undefined,
    wrongSpecial: special === undefined ? undefined : callAt(all, special + COLUMN.special),
    closeCalls,
  };
}
