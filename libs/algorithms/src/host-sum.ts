// Short sums on the host. The terms meet in the order of a CPU's kernel (see tree.ts), so the bits are the same.
import type { TypedArray } from '@tessamp/lang';

/** Up to this many terms, the host adds them sooner than a launch would start. */
export const HOST_LENGTH = 2048;

const LANES = 16;
const { fround } = Math;
const totals = /*#__PURE__*/ new Float64Array(LANES);

/** Adds the elements of `a`, or their products with those of `b`. `isSingle` rounds every step to binary32. */
export function sumOnHost(a: TypedArray, b: TypedArray | undefined, isSingle: boolean): number {
  const { length } = a;
  const lanes = length < LANES ? 1 : LANES;
  for (let lane = 0; lane < lanes; lane++) totals[lane] = (isSingle ? singleLane : doubleLane)(a, b, lane, lanes);
  for (let half = lanes >> 1; half > 0; half >>= 1) {
    for (let lane = 0; lane < half; lane++) {
      const total = totals[lane]! + totals[lane + half]!;
      totals[lane] = isSingle ? fround(total) : total;
    }
  }
  return totals[0]!;
}

/** As `stridedTotal`. */
function singleLane(a: TypedArray, b: TypedArray | undefined, lane: number, lanes: number): number {
  const term = (i: number): number => (b ? fround(a[i]! * b[i]!) : a[i]!);
  const whole = a.length & -(4 * LANES);
  let total = -0;
  let i = lane;
  for (; i < whole; i += 4 * LANES) {
    const [first, second] = [fround(term(i) + term(i + LANES)), fround(term(i + 2 * LANES) + term(i + 3 * LANES))];
    total = fround(total + fround(first + second));
  }
  for (; i < a.length; i += lanes) total = fround(total + term(i));
  return total;
}

/** As `chainedTotal`. */
function doubleLane(a: TypedArray, b: TypedArray | undefined, lane: number, lanes: number): number {
  let total = -0;
  for (let i = lane; i < a.length; i += lanes) total += b ? a[i]! * b[i]! : a[i]!;
  return total;
}
