// Triple-double arithmetic, for the rare results that a double-double leaves too close to a tie.
import { f64, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { INVERSE_FACTORIALS } from '../tables/constants.js';
import { productError, sumError } from './pair.js';
import { breakTie, roundScaled } from './rounding.js';

/** The unevaluated sum `hi + mid + lo`, good to about 155 bits. */
export interface Triple {
  readonly hi: number;
  readonly mid: number;
  readonly lo: number;
}

type Parts = [hi: number, mid: number, lo: number];

const multiplyAddParts: (...parts: [...Parts, ...Parts, ...Parts]) => Triple = /*#__PURE__*/ libraryFunction(
  'precise.multiplyAddParts',
  ['f64', 'f64', 'f64', 'f64', 'f64', 'f64', 'f64', 'f64', 'f64'],
  () => [
    [productError, sumError],
    (a0: number, a1: number, a2: number, b0: number, b1: number, b2: number, c0: number, c1: number, c2: number) => {
      const product = a0 * b0;
      const left = a0 * b1;
      const right = a1 * b0;
      const first = product + c0;
      const productLo = productError(a0, b0, product);
      const firstLo = sumError(product, c0, first);

      // The five terms of the second order are summed exactly, and what they lose joins the third order.
      const cross = left + right;
      const carried = productLo + firstLo;
      const known = cross + c1;
      const second = known + carried;
      let third = a0 * b2 + a1 * b1 + a2 * b0 + c2 + productError(a0, b1, left) + productError(a1, b0, right);
      third += sumError(left, right, cross) + sumError(productLo, firstLo, carried);
      third += sumError(cross, c1, known) + sumError(known, carried, second);

      const tail = second + third;
      const tailLo = sumError(second, third, tail);
      const hi = first + tail;
      const hiLo = sumError(first, tail, hi);
      const mid = hiLo + tailLo;
      return { hi, mid, lo: sumError(hiLo, tailLo, mid) };
    },
  ],
);

/** `a * b + c`, the only operation that the accurate paths need. The error is relative to the larger term. */
export const multiplyAdd: (a: Triple, b: Triple, c: Triple) => Triple = /*#__PURE__*/ kernelFunction(() => [
  [multiplyAddParts],
  (a: Triple, b: Triple, c: Triple) => multiplyAddParts(a.hi, a.mid, a.lo, b.hi, b.mid, b.lo, c.hi, c.mid, c.lo),
]);

export const triple: (x: number) => Triple = /*#__PURE__*/ kernelFunction(() => [
  [f64],
  (x: number) => ({ hi: f64(x), mid: f64(0), lo: f64(0) }),
]);

export const tripleProduct: (a: Triple, b: Triple) => Triple = /*#__PURE__*/ kernelFunction(() => [
  [multiplyAdd, triple],
  (a: Triple, b: Triple) => multiplyAdd(a, b, triple(0)),
]);

/** The sum of `z^k / (first + k * stride)!`, from which come exp, expm1, sin and cos. */
export const factorialSeries: (z: Triple, first: number, stride: number) => Triple = /*#__PURE__*/ kernelFunction(
  () => [
    [multiplyAdd, triple, INVERSE_FACTORIALS],
    (z: Triple, first: number, stride: number) => {
      let sum = triple(0);
      for (let n = 36 + first; n >= first; n -= stride) {
        const at = 3 * n;
        const term = { hi: INVERSE_FACTORIALS[at]!, mid: INVERSE_FACTORIALS[at + 1]!, lo: INVERSE_FACTORIALS[at + 2]! };
        sum = multiplyAdd(sum, z, term);
      }
      return sum;
    },
  ],
);

/** `a * 2^exponent`, correctly rounded to `format`. */
export const roundTriple: (a: Triple, exponent: number, format: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [breakTie, roundScaled],
  (a: Triple, exponent: number, format: number) => roundScaled(a.hi, breakTie(a.mid, a.lo), exponent, format),
]);
