// The kernel of an exhaustive sweep. It judges each binary32 result by the binary64 function of `preciseMath`, which
// is good to 2^-29 of a binary32 ULP, and sets aside for the oracle the few that are too close to a tie for that.
import {
  type AcceleratorView,
  arrayView,
  extent,
  f32,
  f32FromBits,
  f32ToBits,
  f64,
  index,
  parallelForEach,
} from 'tessamp';

/** A block is the 2^16 inputs that share their upper 16 bits. */
export const BLOCK_SIZE = 65536;
export const BLOCKS_PER_LAUNCH = 64;
/** Work-items in a block. Neighbours take neighbouring inputs, so that the lanes of a vector branch alike. */
const LANES = 64;
/** In binary32 ULP: 512 times what the binary64 function may be off by. */
export const MARGIN: number = 2 ** -20;
/** The tie between the largest binary32 number and infinity, and a little more. */
const SURE_OVERFLOW = 2 ** 128 - 2 ** 104 * (0.5 - MARGIN);

export interface Filter {
  /** The result for `x`, which is input number `slot` of this launch. It runs in the kernel. */
  readonly evaluate: (x: number, slot: number) => number;
  readonly reference: (x: number) => number;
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
const COLUMN = { count: 0, misrounded: 1, specials: 2, close: 3, total: 4, largest: 5, worst: 6, special: 8, end: 10 };

export function filterBlocks(on: AcceleratorView, filter: Filter, blockList: readonly number[]): Findings {
  const { evaluate, reference, low, high } = filter;
  const isLimited = low > -Infinity || high < Infinity;
  const blocks = arrayView(Int32Array.from(blockList));
  const totals = arrayView(extent(blockList.length, LANES, COLUMN.end), 'f32');
  // Each work-item has a list of its own, since an atomic counter would stop the kernel from being vectorised.
  const close = arrayView(extent(blockList.length * LANES, (2 * BLOCK_SIZE) / LANES), 'f32');

  // prettier-ignore
  parallelForEach(on, extent(blockList.length, LANES), () => [
    [evaluate, reference, low, high, isLimited, blocks, totals, close, f32, f32FromBits, f32ToBits, f64,
      BLOCK_SIZE, COLUMN, LANES, MARGIN, SURE_OVERFLOW],
    ([row, lane]) => {
      const sums = { count: 0, misrounded: 0, specials: 0, close: 0, total: f32(0), largest: f32(-1) };
      const worst = { x: f32(0), y: f32(0) };
      for (let step = 0; step < BLOCK_SIZE; step += LANES) {
        const x = f32FromBits((blocks.get(row) << 16) | (step + lane));
        if (isLimited && !(f64(x) >= low && f64(x) <= high)) continue;
        const y = f32(evaluate(x, (row << 16) + step + lane));
        const truth = reference(f64(x));
        const rounded = f32(truth);
        const size = Math.abs(truth);
        // The ULP of the true result comes from its exponent, which rounding up may have raised.
        const below = (f32ToBits(rounded) & 0x7fffffff) - (Math.abs(rounded) > size ? 1 : 0);
        const perUlp = 2 ** 23 / f64(f32FromBits(Math.max(below & 0x7f800000, 0x00800000)));
        const isClose = f32(Math.abs(truth - rounded) * perUlp) > 0.5 - MARGIN && size < SURE_OVERFLOW;
        if (isClose) {
          close.set(row * LANES + lane, sums.close++, x);
          close.set(row * LANES + lane, sums.close++, y);
          continue;
        }
        const isRight = f32ToBits(y) === f32ToBits(rounded) || (Number.isNaN(y) && Number.isNaN(rounded));
        const isNumeric = Number.isFinite(y) && Number.isFinite(rounded);
        sums.count++;
        sums.misrounded += isRight ? 0 : 1;
        if (!isRight && (!isNumeric || truth === 0 || y === rounded)) {
          sums.specials++;
          totals.set(row, lane, COLUMN.special, x);
          totals.set(row, lane, COLUMN.special + 1, y);
          continue;
        }
        const error = isNumeric ? f32(Math.abs(truth - y) * perUlp) : 0;
        sums.total += error;
        if (error > sums.largest) {
          sums.largest = error;
          worst.x = x;
          worst.y = y;
        }
      }
      totals.set(row, lane, COLUMN.count, sums.count);
      totals.set(row, lane, COLUMN.misrounded, sums.misrounded);
      totals.set(row, lane, COLUMN.specials, sums.specials);
      totals.set(row, lane, COLUMN.close, sums.close);
      totals.set(row, lane, COLUMN.total, sums.total);
      totals.set(row, lane, COLUMN.largest, sums.largest);
      totals.set(row, lane, COLUMN.worst, worst.x);
      totals.set(row, lane, COLUMN.worst + 1, worst.y);
    },
  ]);

  const all = totals.toArray();
  const items = Array.from({ length: all.length / COLUMN.end }, (_, k) =>
    all.subarray(k * COLUMN.end, (k + 1) * COLUMN.end),
  );
  const sum = (column: number): number => items.reduce((total, item) => total + item[column]!, 0);
  const callAt = (values: Float32Array, at: number): Call => [values[at]!, values[at + 1]!];
  const worst = items.reduce((a, b) => (b[COLUMN.largest]! > a[COLUMN.largest]! ? b : a));
  const special = items.find((item) => item[COLUMN.specials]! > 0);
  const closeCalls = items.flatMap((item, k) => {
    const length = item[COLUMN.close]!;
    if (length === 0) return [];
    const list = close.section(index(k, 0), extent(1, length)).toArray();
    return Array.from({ length: length / 2 }, (_, pair) => callAt(list, 2 * pair));
  });
  close.discardData();
  for (const view of [blocks, totals, close]) view.dispose();
  return {
    count: sum(COLUMN.count),
    misrounded: sum(COLUMN.misrounded),
    wrongSpecials: sum(COLUMN.specials),
    totalUlp: sum(COLUMN.total),
    worst: worst[COLUMN.largest]! >= 0 ? callAt(worst, COLUMN.worst) : undefined,
    wrongSpecial: special && callAt(special, COLUMN.special),
    closeCalls,
  };
}
