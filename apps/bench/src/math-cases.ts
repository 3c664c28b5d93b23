// The functions and arguments that the host math benchmark times.
import stdlibCos from '@stdlib/math-base-special-cos';
import stdlibErf from '@stdlib/math-base-special-erf';
import stdlibErfc from '@stdlib/math-base-special-erfc';
import stdlibErfcinv from '@stdlib/math-base-special-erfcinv';
import stdlibErfinv from '@stdlib/math-base-special-erfinv';
import stdlibExp from '@stdlib/math-base-special-exp';
import stdlibGamma from '@stdlib/math-base-special-gamma';
import stdlibGammaln from '@stdlib/math-base-special-gammaln';
import stdlibLn from '@stdlib/math-base-special-ln';
import stdlibPow from '@stdlib/math-base-special-pow';
import stdlibSin from '@stdlib/math-base-special-sin';
import { cos, erf, erfc, erfcinv, erfinv, exp, lgamma, log, pow, sin, tgamma } from '@tessamp/math-precise';

export type MathFunction = (x: number, y: number) => number;
export type Interval = readonly [low: number, high: number];

export interface MathCase {
  readonly name: string;
  /** Each argument is uniform on its interval. */
  readonly intervals: readonly Interval[];
  readonly contenders: { readonly tessamp: MathFunction; readonly Math?: MathFunction; readonly stdlib: MathFunction };
}

function cases(name: string, contenders: MathCase['contenders'], ...intervals: Interval[]): MathCase[] {
  return intervals.map((interval) => ({
    name,
    contenders,
    intervals: name === 'pow' ? [interval, [-10, 10]] : [interval],
  }));
}

export const MATH_CASES: readonly MathCase[] = [
  ...cases('exp', { tessamp: exp, Math: Math.exp, stdlib: stdlibExp }, [-1, 1], [-700, 700]),
  ...cases('log', { tessamp: log, Math: Math.log, stdlib: stdlibLn }, [0.5, 2], [0, 1e6]),
  ...cases('sin', { tessamp: sin, Math: Math.sin, stdlib: stdlibSin }, [0, 0.5], [-1, 1], [-100, 100], [0, 1e15]),
  ...cases('cos', { tessamp: cos, Math: Math.cos, stdlib: stdlibCos }, [-1, 1], [-100, 100]),
  ...cases('pow', { tessamp: pow, Math: Math.pow, stdlib: stdlibPow }, [0, 100]),
  ...cases('erf', { tessamp: erf, stdlib: stdlibErf }, [-1, 1], [-4, 4]),
  ...cases('erfc', { tessamp: erfc, stdlib: stdlibErfc }, [-4, 4], [0, 25]),
  ...cases('erfinv', { tessamp: erfinv, stdlib: stdlibErfinv }, [-1, 1]),
  ...cases('erfcinv', { tessamp: erfcinv, stdlib: stdlibErfcinv }, [0, 2], [0, 1e-6]),
  ...cases('tgamma', { tessamp: tgamma, stdlib: stdlibGamma }, [0, 10], [0, 170], [-10, 0], [-30, -10]),
  ...cases('lgamma', { tessamp: (x) => lgamma(x).value, stdlib: stdlibGammaln }, [0, 10], [0, 1000], [-10, 0]),
];
