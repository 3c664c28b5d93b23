// Correctly rounded binary64 addition, multiplication, division, remainder and square root, in the kernel language.
import { f32 } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { SIGN } from '../../libs/ir/src/soft-float/codes.js';
import { exponentField, INFINITE, isNan, magnitude, NAN, pack, round, unpack, unpackNormalised } from './format.js';
import {
  isBelow,
  isZero,
  leadingZeros,
  minus,
  pick,
  plus,
  product,
  shiftLeft,
  shiftRight,
  shiftRightSticky,
  stick,
  times,
  type Wide,
} from './wide.js';

export type Binary<Result = Wide> = (aHigh: number, aLow: number, bHigh: number, bLow: number) => Result;

export const add: Binary = /*#__PURE__*/ libraryFunction('soft.add', ['i32', 'i32', 'i32', 'i32'], () => [
  [
    isBelow,
    isNan,
    isZero,
    leadingZeros,
    magnitude,
    minus,
    NAN,
    pick,
    plus,
    round,
    shiftLeft,
    shiftRightSticky,
    SIGN,
    unpack,
  ],
  (aHigh: number, aLow: number, bHigh: number, bLow: number) => {
    const a = { high: aHigh, low: aLow };
    const b = { high: bHigh, low: bLow };
    const swapped = isBelow(magnitude(a), magnitude(b));
    const larger = pick(swapped, b, a);
    const big = unpack(larger);
    const small = unpack(pick(swapped, a, b));
    const opposed = (aHigh ^ bHigh) < 0;
    // Bit 62 is left free for a carry.
    const x = shiftLeft(big.significand, 9);
    const y = shiftRightSticky(shiftLeft(small.significand, 9), big.exponent - small.exponent);
    const sum = pick(opposed, minus(x, y), plus(x, y));
    const count = Math.min(leadingZeros(sum) - 1, big.exponent);
    const sign = (isZero(sum) ? aHigh & bHigh : larger.high) & SIGN;
    const finite = round(sign, isZero(sum) ? 1 : big.exponent + 1 - count, shiftLeft(sum, count));
    const invalid = isNan(larger) || (opposed && small.exponent === 2047);
    return pick(big.exponent < 2047, finite, { high: invalid ? NAN : larger.high, low: 0 });
  },
]);

export const multiply: Binary = /*#__PURE__*/ libraryFunction('soft.multiply', ['i32', 'i32', 'i32', 'i32'], () => [
  [
    exponentField,
    INFINITE,
    isBelow,
    isNan,
    isZero,
    magnitude,
    NAN,
    pack,
    pick,
    plus,
    product,
    shiftLeft,
    SIGN,
    stick,
    unpack,
    unpackNormalised,
  ],
  (aHigh: number, aLow: number, bHigh: number, bLow: number) => {
    const a = magnitude({ high: aHigh, low: aLow });
    const b = magnitude({ high: bHigh, low: bLow });
    const larger = pick(isBelow(a, b), b, a);
    const smaller = pick(isBelow(a, b), a, b);
    // If the larger is subnormal too, the product is zero however few bits it keeps.
    const big = unpack(larger);
    const small = unpackNormalised(smaller);
    const x = shiftLeft(big.significand, 10);
    const y = shiftLeft(small.significand, 10);
    const bottom = product(x.low, y.low);
    // Both high words are under 2^31, so the cross terms add up to less than 2^64.
    const middle = plus(plus(product(x.high, y.low), product(x.low, y.high)), { high: 0, low: bottom.high });
    const top = plus(product(x.high, y.high), { high: 0, low: middle.high });
    const sign = (aHigh ^ bHigh) & SIGN;
    const finite = pack(sign, big.exponent + small.exponent - 1021, stick(top, middle.low | bottom.low));
    const invalid = isNan(larger) || isZero(smaller);
    return pick(exponentField(larger) < 2047, finite, { high: invalid ? NAN : INFINITE | sign, low: 0 });
  },
]);

export const divide: Binary = /*#__PURE__*/ libraryFunction('soft.divide', ['i32', 'i32', 'i32', 'i32'], () => [
  [INFINITE, isBelow, isNan, isZero, minus, NAN, pack, pick, plus, shiftLeft, SIGN, stick, times, unpackNormalised],
  (aHigh: number, aLow: number, bHigh: number, bLow: number) => {
    const a = unpackNormalised({ high: aHigh, low: aLow });
    const b = unpackNormalised({ high: bHigh, low: bLow });
    const divisor = b.significand;
    // Long division, 12 bits a step. A digit is never too large and is short by under 2, which the next makes up.
    const reciprocal = (0x7fffffff / ((divisor.high >> 5) + 1)) | 0;
    let { high, low } = a.significand;
    let [quotientHigh, quotientLow] = [0, 0];
    for (let step = 0; step < 5; step++) {
      const digit = (Math.imul(high >> 6, reciprocal) >>> 18) | 0;
      const rest = minus(shiftLeft({ high, low }, 12), times(divisor, digit));
      const longer = plus(shiftLeft({ high: quotientHigh, low: quotientLow }, 12), { high: 0, low: digit });
      high = rest.high;
      low = rest.low;
      quotientHigh = longer.high;
      quotientLow = longer.low;
    }
    const short = !isBelow({ high, low }, divisor);
    const left = pick(short, minus({ high, low }, divisor), { high, low });
    const quotient = plus({ high: quotientHigh, low: quotientLow }, { high: 0, low: short ? 1 : 0 });
    const sign = (aHigh ^ bHigh) & SIGN;
    const finite = pack(sign, a.exponent - b.exponent + 1025, stick(quotient, left.high | left.low));

    const grows = a.exponent === 2047 || isZero(divisor);
    const vanishes = b.exponent === 2047 || isZero(a.significand);
    const invalid = isNan({ high: aHigh, low: aLow }) || isNan({ high: bHigh, low: bLow }) || (grows && vanishes);
    const special = grows ? INFINITE | sign : sign;
    return pick(grows || vanishes, { high: invalid ? NAN : special, low: 0 }, finite);
  },
]);

/** As `a % b`, which is always exact. */
export const remainder: Binary = /*#__PURE__*/ libraryFunction('soft.remainder', ['i32', 'i32', 'i32', 'i32'], () => [
  [isBelow, isNan, isZero, magnitude, minus, NAN, pack, pick, shiftLeft, SIGN, times, unpack, unpackNormalised],
  (aHigh: number, aLow: number, bHigh: number, bLow: number) => {
    const [x, y] = [magnitude({ high: aHigh, low: aLow }), magnitude({ high: bHigh, low: bLow })];
    const a = unpack(x);
    const b = unpackNormalised(y);
    const divisor = b.significand;
    const invalid = a.exponent === 2047 || isNan(y) || isZero(y);
    // The steps of `divide`, for as many bits as the quotient has.
    const reciprocal = (0x7fffffff / ((divisor.high >> 5) + 1)) | 0;
    let { high, low } = a.significand;
    for (let gap = invalid ? 0 : (a.exponent - b.exponent) | 0; gap > 0; gap = (gap - 12) | 0) {
      const bits = Math.min(gap, 12);
      const digit = (Math.imul(high >> 6, reciprocal) >>> (30 - bits)) | 0;
      const rest = minus(shiftLeft({ high, low }, bits), times(divisor, digit));
      high = rest.high;
      low = rest.low;
    }
    const left = pick(isBelow({ high, low }, divisor), { high, low }, minus({ high, low }, divisor));
    const finite = pick(isBelow(x, y), { high: aHigh, low: aLow }, pack(aHigh & SIGN, (b.exponent + 10) | 0, left));
    return pick(invalid, { high: NAN, low: 0 }, finite);
  },
]);

export const squareRoot: (high: number, low: number) => Wide = /*#__PURE__*/ libraryFunction(
  'soft.squareRoot',
  ['i32', 'i32'],
  () => [
    [f32, isBelow, isNan, isZero, minus, NAN, pick, plus, round, shiftLeft, shiftRight, stick, times, unpackNormalised],
    (xHigh: number, xLow: number) => {
      const x = { high: xHigh, low: xLow };
      const { exponent, significand } = unpackNormalised(x);
      const square = shiftLeft(significand, 11 - (exponent & 1));
      // The first 16 bits. Any device's float square root is within 1 of them.
      let start = Math.min(Math.sqrt(f32(square.high >>> 0)) | 0, 0xffff);
      start = Math.imul(start, start) >>> 0 > square.high >>> 0 ? start - 1 : start;
      start = ((square.high - Math.imul(start, start)) | 0) > start + start ? start + 1 : start;
      // Then 10 bits a step, as in long division: a digit is never too large, and the next makes up what it lacks.
      let [rootHigh, rootLow, high, low, unread] = [
        0,
        start,
        0,
        (square.high - Math.imul(start, start)) | 0,
        square.low,
      ];
      for (let bits = 0; bits < 40; bits += 10) {
        const digit = ((shiftRight({ high, low }, bits).low << 9) / (start + 1)) | 0;
        const shifted = shiftLeft({ high: rootHigh, low: rootLow }, 10);
        const longer = plus(shifted, { high: 0, low: digit });
        const brought = plus(shiftLeft({ high, low }, 20), { high: 0, low: (unread >>> 12) | 0 });
        const rest = minus(brought, times(plus(shifted, longer), digit));
        unread <<= 20;
        high = rest.high;
        low = rest.low;
        rootHigh = longer.high;
        rootLow = longer.low;
      }
      const root = { high: rootHigh, low: rootLow };
      const next = plus(root, { high: 0, low: 1 });
      const short = !isBelow({ high, low }, plus(root, next));
      const left = pick(short, minus({ high, low }, plus(root, next)), { high, low });
      const finite = round(
        0,
        (exponent + 1023) >> 1,
        stick(shiftLeft(pick(short, next, root), 7), left.high | left.low),
      );
      const invalid = isNan(x) || (xHigh < 0 && !isZero(significand));
      return pick(invalid || exponent === 2047 || isZero(significand), { high: invalid ? NAN : xHigh, low: 0 }, finite);
    },
  ],
);
