// Binary64 comparisons, conversions and rounding to whole numbers, in the kernel language. A binary32 number comes
// and goes as its bits, since a GPU may flush subnormal floats.
import { libraryFunction } from '@tessamp/lang/internal';
import { DIRECTION, ORDER, SIGN } from '../../libs/ir/src/soft-float/codes.js';
import type { Binary } from './arithmetic.js';
import { exponentField, isNan, magnitude, unpack } from './format.js';
import { isBelow, isZero, minus, pick, plus, shiftLeft, shiftRight, shiftRightSticky, type Wide } from './wide.js';

export const compare: Binary<number> = /*#__PURE__*/ libraryFunction(
  'soft.compare',
  ['i32', 'i32', 'i32', 'i32'],
  () => [
    [isBelow, isNan, isZero, magnitude, ORDER],
    (aHigh: number, aLow: number, bHigh: number, bLow: number) => {
      const a = magnitude({ high: aHigh, low: aLow });
      const b = magnitude({ high: bHigh, low: bLow });
      const equal = ((aHigh ^ bHigh) | (aLow ^ bLow)) === 0 || (isZero(a) && isZero(b));
      const away = (aHigh ^ bHigh) >= 0 && isBelow(a, b) ? 1 : 0;
      const unequal = away === (aHigh < 0 ? 1 : 0) ? ORDER.greater : ORDER.less;
      const ordered = equal ? ORDER.equal : unequal;
      return isNan(a) || isNan(b) ? ORDER.unordered : ordered;
    },
  ],
);

/** `size` is unsigned, and only the top bit of `sign` counts. */
export const fromInteger: (size: number, sign: number) => Wide = /*#__PURE__*/ libraryFunction(
  'soft.fromInteger',
  ['i32', 'i32'],
  () => [
    [SIGN],
    (size: number, sign: number) => {
      const count = Math.clz32(size);
      const top = size << count;
      const high = (((1053 - count) << 20) + ((top >>> 11) | 0)) | (sign & SIGN);
      return { high: size === 0 ? 0 : high, low: top << 21 };
    },
  ],
);

/** As `x | 0`. */
export const toInteger: (high: number, low: number) => number = /*#__PURE__*/ libraryFunction(
  'soft.toInteger',
  ['i32', 'i32'],
  () => [
    [shiftRight, unpack],
    (high: number, low: number) => {
      const { exponent, significand } = unpack({ high, low });
      const count = exponent - 1075;
      const small = shiftRight(significand, Math.min(-count, 63)).low;
      const large = count < 32 ? low << count : 0;
      const size = count < 0 ? small : large;
      return high < 0 ? -size | 0 : size;
    },
  ],
);

export const fromSingle: (bits: number) => Wide = /*#__PURE__*/ libraryFunction('soft.fromSingle', ['i32'], () => [
  [SIGN],
  (bits: number) => {
    const size = bits & 0x7fffffff;
    const count = Math.max(Math.clz32(size) - 8, 0);
    const normal = size << count;
    const bias = size < 0x7f800000 ? 896 - count : 1792;
    return { high: (size === 0 ? 0 : (normal >> 3) + (bias << 20)) | (bits & SIGN), low: normal << 29 };
  },
]);

export const toSingle: (high: number, low: number) => number = /*#__PURE__*/ libraryFunction(
  'soft.toSingle',
  ['i32', 'i32'],
  () => [
    [isNan, shiftRightSticky, SIGN, unpack],
    (high: number, low: number) => {
      const { exponent, significand } = unpack({ high, low });
      // The 24 bits that stay, or fewer of a subnormal result, and two to round away.
      const kept = shiftRightSticky(significand, 27 + Math.max(897 - exponent, 0)).low;
      const finite = (Math.max(exponent - 897, 0) << 23) + ((kept + 1 + ((kept >> 2) & 1)) >> 2);
      return isNan({ high, low }) ? 0x7fc00000 : (exponent > 1150 ? 0x7f800000 : finite) | (high & SIGN);
    },
  ],
);

export const toWhole: (high: number, low: number, direction: number) => Wide = /*#__PURE__*/ libraryFunction(
  'soft.toWhole',
  ['i32', 'i32', 'i32'],
  () => [
    [DIRECTION, exponentField, isBelow, isZero, magnitude, minus, pick, plus, shiftLeft, shiftRight, SIGN],
    (high: number, low: number, direction: number) => {
      const x = { high, low };
      const zero = { high: 0, low: 0 };
      const one = { high: 0, low: 1 };
      const outward = direction === (high < 0 ? DIRECTION.floor : DIRECTION.ceil);
      const nearest = direction === DIRECTION.nearest;
      const places = Math.max(1075 - exponentField(x), 0);
      const unit = shiftLeft(one, places);
      const mask = minus(unit, one);
      const odd = places > 0 && ((unit.high & high) | (unit.low & low)) !== 0;
      const half = plus(shiftRight(mask, 1), pick(odd, one, zero));
      const raised = plus(x, pick(outward, mask, pick(nearest, half, zero)));
      const grows =
        (outward && !isZero(magnitude(x))) || (nearest && isBelow({ high: 0x3fe00000, low: 0 }, magnitude(x)));
      const fromFraction = { high: (grows ? 0x3ff00000 : 0) | (high & SIGN), low: 0 };
      return pick(places > 52, fromFraction, { high: raised.high & ~mask.high, low: raised.low & ~mask.low });
    },
  ],
);
