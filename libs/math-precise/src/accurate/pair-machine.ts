// Runs a program on double-double balls. It settles nearly all that a fast path leaves open, in a few microseconds.
// An overflow gives NaN, which ends every loop and leaves the sign open.
import { f64, i32, kernelFunction } from '@tessamp/lang';
import { productError, sumError } from '../core/pair.js';
import { exponentOf, scaleInSteps } from '../core/scale.js';
import { argumentAt, CONSTANT, OP, type Program, type Question, signOf } from './instructions.js';

/** 2^-90. */
const TOLERANCE = 8e-28;
/** Covers whatever underflows in a product. */
const UNDERFLOW = 1e-307;

/** The sign of the program's residual, or 0 if 100 bits do not show it. */
export const signInPairs: (program: Program, question: Question) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64, i32, productError, sumError, exponentOf, scaleInSteps, argumentAt, signOf, CONSTANT, OP, TOLERANCE, UNDERFLOW],
  (program: Program, question: Question) => {
    const balls = new Float64Array(3 * program.registers);
    for (let next = 0; ;) {
      const word = program.code[next]!;
      const op = word & 15;
      const d = 3 * ((word >> 4) & 15);
      const a = 3 * ((word >> 8) & 15);
      const b = 3 * ((word >> 12) & 15);
      const operand = word >> 16;
      const aHi = balls[a]!;
      const aLo = balls[a + 1]!;
      const aRadius = balls[a + 2]!;
      const bHi = balls[b]!;
      const bLo = balls[b + 1]!;
      const bRadius = balls[b + 2]!;
      next = (next + 1) | 0;

      let hi = aHi;
      let lo = f64(0);
      let radius = f64(0);
      if (op <= OP.widen) {
        // What the low parts lose is measured, not bounded, since reducing a huge angle needs exact sums to stay exact.
        const sign = f64(op === OP.add ? 1 : op === OP.subtract ? -1 : 0);
        hi += sign * bHi;
        lo = sumError(aHi, sign * bHi, hi);
        radius = aRadius + bRadius;
        if (aLo !== 0 || bLo !== 0) {
          const low = aLo + sign * bLo;
          radius += Math.abs(sumError(aLo, sign * bLo, low)) + Math.abs(sumError(lo, low, lo + low));
          lo += low;
        }
        if (op === OP.widen) radius += Math.abs(bHi);
      } else if (op <= OP.divide) {
        const factor = op === OP.divide ? aHi / bHi : aHi;
        const product = factor * bHi;
        const lost = productError(factor, bHi, product);
        if (op === OP.divide) {
          hi = factor;
          lo = (aHi - product - lost + aLo) / bHi;
          radius = aRadius / bHi + Math.abs(hi) * 1e-31 + UNDERFLOW;
        } else {
          hi = product;
          lo = lost + (aHi * bLo + aLo * bHi);
          radius = (Math.abs(aHi) + aRadius) * bRadius + Math.abs(bHi) * aRadius + UNDERFLOW;
          if (aLo !== 0 || bLo !== 0) radius += Math.abs(hi) * 1e-31;
        }
      } else if (op <= OP.number) {
        const at = (operand + i32(aHi)) | 0;
        hi = program.numbers[at]!;
        if (op === OP.constant) {
          lo = program.numbers[(at + 1) | 0]!;
          radius = Math.abs(hi) * 2e-32 + program.numbers[(at + CONSTANT.radius) | 0]!;
        }
      } else if (op === OP.argument) hi = argumentAt(question, f64(TOLERANCE), operand);
      else if (op === OP.round) hi = Math.floor(aHi + 0.5);
      else if (op === OP.inverse) hi = 1 / aHi;
      else if (op === OP.octave) hi = f64(exponentOf(aHi * Math.SQRT2));
      else if (op === OP.twoTo) {
        hi = scaleInSteps(1, i32(aHi));
        if (hi === 0) radius = f64(UNDERFLOW);
      } else if (op === OP.end) return signOf(aHi, aRadius);
      else {
        if (op === OP.jumpIfAbove ? aHi > bHi : Math.abs(aHi) > Math.abs(bHi)) next = operand;
        continue;
      }
      const sum = hi + lo;
      balls[d] = sum;
      balls[d + 1] = sumError(hi, lo, sum);
      balls[d + 2] = radius;
    }
  },
]);
