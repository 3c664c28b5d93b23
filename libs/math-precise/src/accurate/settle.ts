// Rounds an estimate that its error bound leaves open: it finds the tie in question, and asks on which side of it the
// true result lies.
import { f64, kernelFunction } from '@tessamp/lang';
import { rareFunction } from '@tessamp/lang/internal';
import { pair } from '../core/pair.js';
import { BINARY32, type Settle, SETTLE_PARAMETERS } from '../core/rounding.js';
import { exponentOf, scaleInSteps } from '../core/scale.js';
import type { Program, Question } from './instructions.js';
import { signInPairs } from './pair-machine.js';
import { ALL_COLUMNS, FEW_COLUMNS, signInDigits } from './wide-machine.js';

/** An estimate lies between `whole` and `whole + 1` times `2^unit` in size. */
interface Gap {
  readonly whole: number;
  readonly unit: number;
  /** 1 if the true result is surely past the middle, -1 if surely short of it, and otherwise 0. */
  readonly side: number;
}

const gapOf: (hi: number, lo: number, error: number, exponent: number, format: number) => Gap =
  /*#__PURE__*/ rareFunction('precise.gapOf', ['f64', 'f64', 'f64', 'i32', 'i32'], () => [
    [pair, exponentOf, scaleInSteps, BINARY32],
    (hi: number, lo: number, error: number, exponent: number, format: number) => {
      const size = hi < 0 ? pair(-hi, -lo) : pair(hi, lo);
      const binade = exponentOf(size.lo < 0 ? size.hi * 0.9999999999999999 : size.hi);
      const least = ((format === BINARY32 ? -149 : -1074) - exponent) | 0;
      const unit = Math.max(binade - (format === BINARY32 ? 23 : 52), least);
      const units = scaleInSteps(size.hi, -unit | 0);
      const fraction = units - Math.floor(units) + scaleInSteps(size.lo, -unit | 0);
      const past = fraction - Math.floor(fraction) - 0.5;
      // The margin covers the rounding of `fraction`.
      const isOpen = Math.abs(past) <= scaleInSteps(Math.abs(error), -unit | 0) + 1e-15;
      return { whole: Math.floor(units) + Math.floor(fraction), unit, side: isOpen ? 0 : past > 0 ? 1 : -1 };
    },
  ]);

/** The sign of the true result less the tie `(hi + lo) * 2^exponent`. */
type Comparison = (hi: number, lo: number) => number;

/** `(hi + lo) * 2^exponent`, rounded as `compare` decides. `error` must be under a quarter of an ULP. */
export const settleBy: (
  compare: Comparison,
  hi: number,
  lo: number,
  error: number,
  exponent: number,
  format: number,
) => number = /*#__PURE__*/ kernelFunction(() => [
  [f64, gapOf, scaleInSteps],
  (compare: Comparison, hi: number, lo: number, error: number, exponent: number, format: number) => {
    const { whole, unit, side } = gapOf(hi, lo, error, exponent, format);
    const sign = hi < 0 ? -1 : 1;
    let found = side;
    if (side === 0) {
      const step = scaleInSteps(f64(sign), unit);
      found = (sign * compare(whole * step, 0.5 * step)) | 0;
    }
    const isUp = found === 0 ? Math.floor(whole * 0.5) !== whole * 0.5 : found > 0;
    return sign * scaleInSteps(isUp ? whole + 1 : whole, (unit + exponent) | 0);
  },
]);

/** The sign of a program's residual. It is 0 only at the tie itself, or within 2^-200 of it. */
export const signOfResidual: (program: Program, question: Question) => number = /*#__PURE__*/ kernelFunction(() => [
  [signInDigits, signInPairs, ALL_COLUMNS, FEW_COLUMNS],
  (program: Program, question: Question) => {
    let sign = signInPairs(program, question);
    for (let run = 0; run < 2 && sign === 0; run++)
      sign = signInDigits(program, question, run === 0 ? FEW_COLUMNS : ALL_COLUMNS);
    return sign;
  },
]);

/** The accurate path of the function whose residual `program` computes. */
export function accurately(name: string, program: Program): Settle {
  return rareFunction(`precise.${name}.settle`, SETTLE_PARAMETERS, () => [
    [f64, settleBy, signOfResidual, program],
    (x: number, y: number, hi: number, lo: number, error: number, exponent: number, format: number) => {
      const compare = (tieHi: number, tieLo: number): number =>
        signOfResidual(program, { x, y, hi: tieHi, lo: tieLo, exponent: f64(exponent) });
      return settleBy(compare, hi, lo, error, exponent, format);
    },
  ]);
}
