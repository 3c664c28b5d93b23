// The kernel of an exhaustive sweep. It judges each binary32 result by the binary64 function of `preciseMath`, which
// is good to 2^-29 of a binary32 ULP, and sets aside for the oracle the few that are too close to a tie for that.
import {
  type AcceleratorView,
  arrayView,
  atomicFetchInc,
  extent,
  f32,
  f32FromBits,
  f32ToBits,
  f64,
  f64FromBits,
  f64HighBits,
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

/** The result for `x`, which is input number `slot` of this launch. It runs in the kernel. */
export type Evaluate = (x: number, slot: number) => number;

export interface Filter {
  readonly evaluate: Evaluate;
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

// The columns of one work-item's totals. Each example is an input and its result.
const [COUNT, MISROUNDED, SPECIALS, TOTAL, LARGEST, WORST, SPECIAL, COLUMNS] = [0, 1, 2, 3, 4, 5, 7, 9];

export function filterBlocks(on: AcceleratorView, filter: Filter, blockList: readonly number[]): Findings {
  const { evaluate, reference, low, high } = filter;
  const hasNaN = low === -Infinity && high === Infinity;
  const blocks = arrayView(Int32Array.from(blockList));
  const totals = arrayView(extent(blockList.length, LANES, COLUMNS), 'f64');
  const closeCount = arrayView(new Int32Array(1));
  const close = arrayView(extent(blockList.length * BLOCK_SIZE, 2), 'f32');

  parallelForEach(on, extent(blockList.length, LANES), () => [
    // prettier-ignore
    [evaluate, reference, low, high, hasNaN, blocks, totals, closeCount, close, atomicFetchInc, f32, f32FromBits,
      f32ToBits, f64, f64FromBits, f64HighBits, BLOCK_SIZE, LANES, MARGIN],
    ([row, lane]) => {
      const sums = { count: 0, misrounded: 0, specials: 0, total: f64(0), largest: f64(-1) };
      const examples = { worstX: f32(0), worstY: f32(0), specialX: f32(0), specialY: f32(0) };
      for (let step = 0; step < BLOCK_SIZE; step += LANES) {
        const x = f32FromBits((blocks.get(row) << 16) | (step + lane));
        if (!hasNaN && !(f64(x) >= low && f64(x) <= high)) continue;
        const y = f32(evaluate(x, (row << 16) + step + lane));
        const truth = reference(f64(x));
        const rounded = f32(truth);
        // One over the binary32 ULP of the true result, built from its exponent.
        const perUlp = f64FromBits(0x40000000 - Math.max(f64HighBits(truth) & 0x7ff00000, 0x38100000) + 0x41500000, 0);
        const units = Math.abs(truth) * perUlp;
        if (Math.abs(units - Math.floor(units) - 0.5) < MARGIN && Math.abs(truth) < 2 ** 128) {
          const slot = atomicFetchInc(closeCount.ref(0));
          close.set(slot, 0, x);
          close.set(slot, 1, y);
          continue;
        }
        const isRight = f32ToBits(y) === f32ToBits(rounded) || (Number.isNaN(y) && Number.isNaN(rounded));
        const isNumeric = Number.isFinite(y) && Number.isFinite(rounded) && truth !== 0;
        const isSpecial = !isRight && (!isNumeric || y === rounded);
        const error = isNumeric && !isSpecial ? Math.abs(y - truth) * perUlp : 0;
        sums.count++;
        sums.misrounded += isRight ? 0 : 1;
        sums.total += error;
        if (isSpecial) {
          sums.specials++;
          examples.specialX = x;
          examples.specialY = y;
        } else if (error > sums.largest) {
          sums.largest = error;
          examples.worstX = x;
          examples.worstY = y;
        }
      }
      const { count, misrounded, specials, total, largest } = sums;
      const { worstX, worstY, specialX, specialY } = examples;
      let column = 0;
      for (const value of [f64(count), misrounded, specials, total, largest, worstX, worstY, specialX, specialY]) {
        totals.set(row, lane, column++, value);
      }
    },
  ]);

  const all = totals.toArray();
  const rows = Array.from({ length: all.length / COLUMNS }, (_, k) => all.subarray(k * COLUMNS, (k + 1) * COLUMNS));
  const sum = (column: number): number => rows.reduce((total, row) => total + row[column]!, 0);
  const callAt = (values: ArrayLike<number>, at: number): Call => [values[at]!, values[at + 1]!];
  const worst = rows.reduce((a, b) => (b[LARGEST]! > a[LARGEST]! ? b : a));
  const special = rows.find((row) => row[SPECIALS]! > 0);
  const closeCalls = closeCount.get(0);
  const pairs = closeCalls > 0 ? close.section(index(0, 0), extent(closeCalls, 2)).toArray() : [];
  close.discardData();
  for (const view of [blocks, totals, closeCount, close]) view.dispose();
  return {
    count: sum(COUNT),
    misrounded: sum(MISROUNDED),
    wrongSpecials: sum(SPECIALS),
    totalUlp: sum(TOTAL),
    worst: worst[LARGEST]! >= 0 ? callAt(worst, WORST) : undefined,
    wrongSpecial: special && callAt(special, SPECIAL),
    // Threads append in any order.
    closeCalls: Array.from({ length: closeCalls }, (_, k) => callAt(pairs, 2 * k)).sort(([a], [b]) => a - b),
  };
}
