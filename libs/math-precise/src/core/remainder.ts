// Exact remainders, by long division in steps of 25 bits.
import { f64, i32, kernelFunction } from '@tessamp/lang';
import { libraryFunction } from '@tessamp/lang/internal';
import { head, nearestWhole } from './pair.js';
import type { BinaryCore } from './rounding.js';
import { exponentOf, hasSignBit, powerOfTwo, scale } from './scale.js';

/** What `remquo` returns. */
export interface Remquo {
  readonly remainder: number;
  /** The low three bits of the quotient, with its sign. */
  readonly quotient: number;
}

type Division = (x: number, y: number) => Remquo;

/** Takes the nearest multiple of a divisor in [1, 2) off `x`, exactly, for quotients of up to 26 bits. */
const divisionStep: Division = /*#__PURE__*/ kernelFunction(() => [
  [i32, head, nearestWhole],
  (x: number, divisor: number) => {
    const divisorHead = head(divisor);
    const digit = nearestWhole(x / divisor);
    return { remainder: x - digit * divisorHead - digit * (divisor - divisorHead), quotient: i32(digit) & 7 };
  },
]);

/** The remainder in [0, y) and the low three bits of the quotient, for finite `x` from 0 up and positive `y`. */
const divideDown: Division = /*#__PURE__*/ libraryFunction('precise.divideDown', ['f64', 'f64'], () => [
  [divisionStep, exponentOf, powerOfTwo, scale],
  (x: number, y: number) => {
    if (x < y) return { remainder: x, quotient: 0 };
    const exponent = exponentOf(y);
    const divisor = scale(y, -exponent);
    let gap = exponentOf(x) - exponent;
    let remainder = scale(x, -exponent - gap);
    let quotient = 0;
    // The last step is apart, so that a quotient of up to 25 bits needs no loop.
    if (gap > 25) {
      do {
        const step = divisionStep(remainder * powerOfTwo(25), divisor);
        remainder = step.remainder;
        quotient = step.quotient;
        gap -= 25;
      } while (gap > 25);
    }
    const last = divisionStep(remainder * powerOfTwo(gap), divisor);
    remainder = last.remainder;
    quotient = ((quotient << gap) + last.quotient) & 7;
    if (remainder < 0) {
      remainder += divisor;
      quotient = (quotient - 1) & 7;
    }
    return { remainder: scale(remainder, exponent), quotient };
  },
]);

export const fmod: BinaryCore = /*#__PURE__*/ kernelFunction(() => [
  [divideDown, hasSignBit],
  (x: number, y: number, _format: number) => {
    if (!(Math.abs(x) < Infinity && Math.abs(y) > 0)) return NaN;
    const remainder = divideDown(Math.abs(x), Math.abs(y)).remainder;
    return hasSignBit(x) ? -remainder : remainder;
  },
]);

export const remquo: Division = /*#__PURE__*/ libraryFunction('precise.nearestRemainder', ['f64', 'f64'], () => [
  [f64, divideDown, hasSignBit],
  (x: number, y: number) => {
    const divisor = Math.abs(y);
    if (!(Math.abs(x) < Infinity && divisor > 0)) return { remainder: f64(NaN), quotient: 0 };
    const down = divideDown(Math.abs(x), divisor);
    const shortfall = divisor - down.remainder;
    const roundsUp = shortfall < down.remainder || (shortfall === down.remainder && (down.quotient & 1) === 1);
    const remainder = roundsUp ? -shortfall : down.remainder;
    const quotient = roundsUp ? (down.quotient + 1) & 7 : down.quotient;
    return {
      remainder: hasSignBit(x) ? -remainder : remainder,
      quotient: hasSignBit(x) === hasSignBit(y) ? quotient : -quotient | 0,
    };
  },
]);
