// Short sums on the host. The terms meet in the order of a CPU's kernel (see tree.ts), so the bits are the same.
import type { TypedArray } from '@tessamp/lang';

/** Up to this many terms, the host adds them sooner than a launch would start. */
export const HOST_LENGTH = 2048;

const LANES = 16;
const totals = /*#__PURE__*/ new Float64Array(LANES);

/** Adds the elements of `a`, or their products with those of `b`. `isSingle` rounds every step to binary32. */
export function sumOnHost(a: TypedArray, b: TypedArray | undefined, isSingle: boolean): number {
  const { length } = a;
  const lanes = length < LANES ? 1 : LANES;
  const whole = lanes > 1 ? length & -(4 * LANES) : 0;
  for (let lane = 0; lane < lanes; lane++) {
    let total = -0;
    let i = lane;
    for (; i < whole; i += 4 * LANES) {
      const first = rounded(term(a, b, i, isSingle) + term(a, b, i + LANES, isSingle), isSingle);
      const second = rounded(term(a, b, i + 2 * LANES, isSingle) + term(a, b, i + 3 * LANES, isSingle), isSingle);
      total = rounded(total + rounded(first + second, isSingle), isSingle);
    }
    for (; i < length; i += lanes) total = rounded(total + term(a, b, i, isSingle), isSingle);
    totals[lane] = total;
  }
  for (let half = lanes >> 1; half > 0; half >>= 1) {
    for (let lane = 0; lane < half; lane++) totals[lane] = rounded(totals[lane]! + totals[lane + half]!, isSingle);
  }
  return totals[0]!;
}

function term(a: TypedArray, b: TypedArray | undefined, i: number, isSingle: boolean): number {
  return b ? rounded(a[i]! * b[i]!, isSingle) : a[i]!;
}

function rounded(value: number, isSingle: boolean): number {
  return isSingle ? Math.fround(value) : value;
}
