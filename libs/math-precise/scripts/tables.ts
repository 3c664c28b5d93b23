// What each file of src/tables holds. The code that reads a table explains why its grids are what they are.
import {
  expansion,
  fitByOctave,
  fitEvenly,
  fitRow,
  interpolate,
  join,
  onGrid,
  type Pieces,
  splitOnGrids,
} from './fit.js';
import * as real from './fixed.js';
import { abs, div, fixed, type Fixed, HALF, LN2, mul, ONE, PI, toNumber } from './fixed.js';
import { assemble } from './programs/assembler.js';
import { RESIDUALS } from './programs/residuals.js';

/** One export of a generated file. */
export interface Entry {
  readonly name: string;
  readonly doc: string;
  readonly value: number | number[] | { readonly hi: number } | ReturnType<typeof assemble>;
}

const range = (length: number): bigint[] => Array.from({ length }, (_, k) => BigInt(k));
const eighths = (from: number, to: number): number[] => range(8 * (to - from)).map((k) => from + Number(k) / 8);
const table = (name: string, doc: string, value: number[]): Entry => ({ name, doc, value });

function parts(name: string, doc: string, values: number[]): Entry {
  const [hi, mid, lo] = values as [number, number, number?];
  const value = lo === undefined ? { hi, lo: mid } : { hi, mid, lo };
  return { name, doc, value };
}

/** It leaves 2^-74 for the products and quotients that are then taken. */
const boundOn = (error: number): number => Number((1.05 * (error + 2 ** -74)).toPrecision(2));

/** A table and its error bound. */
function pieces(name: string, doc: string, fitted: Pieces, kind: 'relative' | 'absolute' = 'relative'): Entry[] {
  const value = boundOn(fitted[kind]);
  const bound = `A bound on the ${kind} error of \`piecewise\` on \`${name}\`, 2^${Math.log2(value).toFixed(1)}.`;
  return [table(name, doc, fitted.values), { name: `${name}_ERROR`, doc: bound, value }];
}

function constants(): Entry[] {
  const ln10 = real.log(10n * ONE);
  const pair = (name: string, doc: string, value: Fixed): Entry => parts(name, doc, expansion(value, 2));
  return [
    pair('LN2', 'log 2.', LN2),
    pair('LN10', 'log 10.', ln10),
    pair('LOG2_E', '1 / log 2.', div(ONE, LN2)),
    pair('LOG10_E', '1 / log 10.', div(ONE, ln10)),
    pair('PI', 'pi.', PI),
    pair('INVERSE_PI', '1 / pi.', div(ONE, PI)),
    pair('ERF_SLOPE', 'The slope of erf at zero.', div(2n * ONE, real.SQRT_PI)),
    pair('ERFINV_SLOPE', 'The slope of erfinv at zero.', real.SQRT_PI / 2n),
    pair('SQRT2', 'The square root of 2.', real.sqrt(2n * ONE)),
  ];
}

function exponential(): Entry[] {
  const expm1Ratio = fitRow((x) => div(real.exp(x) - ONE, x), -0.25, 0.25, 3);
  return [
    parts('EXP_STEP', 'log 2 / 128, with a head of 35 bits.', splitOnGrids(LN2 / 128n, [2 ** -42])),
    parts('EXP_FACTOR', '2^(1 / 128).', expansion(real.exp(LN2 / 128n), 2)),
    table('EXPM1_RATIO', 'expm1(x) / x on [-1/4, 1/4], in one piece.', expm1Ratio.values),
    table('EXPM1_RATIO_ERROR', 'Its relative error is under the first number plus the second times x^4.', [
      boundOn(expm1Ratio.central),
      boundOn(256 * (expm1Ratio.relative - expm1Ratio.central)),
    ]),
  ];
}

function logarithm(): Entry[] {
  const split = (value: Fixed): number[] => splitOnGrids(value, [2 ** -42]);
  const rows = range(257).flatMap((j) => {
    const inverse = onGrid((256n * ONE) / (256n + j), 2 ** -9);
    return [inverse, ...split(-real.log(fixed(inverse)))];
  });
  return [
    parts('LOG_OCTAVE', 'log 2, with a head of 42 bits.', split(LN2)),
    table('LOG_POINTS', 'A 9-bit inverse c of 1 + j / 256, then -log c as a head of 42 bits and a tail.', rows),
  ];
}

function trigonometry(): Entry[] {
  const sines = range(257).flatMap((j) => splitOnGrids(real.sin((j * PI) / 512n), [2 ** -26], 2 ** -82));
  const bits = real.inversePiBits(24n * 53n + 9n);
  const digits = range(59).map((n) => Number((bits >> (24n * (58n - n))) & 0xffffffn));
  const perBinade = range(108).flatMap((k) => {
    // The spacing of the binade from 2^(20 + k) is 2^(k - 3). The steps in it are taken modulo a turn, to 100 places.
    const steps = real.inversePiBits(k + 106n) & ((1n << 110n) - 1n);
    return [(steps >> 81n) << 81n, steps & ((1n << 81n) - 1n)].map((part) => Number(part) * 2 ** -Number(k + 97n));
  });
  const atanRatio = fitEvenly((x) => div(real.atan(x), x), -1 / 16, 1, 1 / 8);
  const asinRatio = fitEvenly((x) => div(real.atan(div(x, real.sqrt(ONE - mul(x, x)))), x), 0, 0.5, 1 / 16);
  return [
    parts('ANGLE_STEP', 'pi / 512, as two parts of 25 bits and a tail.', splitOnGrids(PI / 512n, [2 ** -32, 2 ** -57])),
    table('SINES', 'sin(j pi / 512) over a quarter turn, as a head of 26 bits and a tail.', sines),
    table('STEPS_PER_RADIAN', '512 / pi in base 2^24. The digit at index 5 counts units.', digits),
    table(
      'STEPS_BY_BINADE',
      'For the binary32 binades from 2^20 up, 512 / pi less what gives whole turns there, as a head of 29 bits and a tail.',
      perBinade,
    ),
    ...pieces('ATAN_RATIO', 'atan(x) / x, in pieces centred on the multiples of 1/8 from 0 to 1.', atanRatio),
    ...pieces('ASIN_RATIO', 'asin(x) / x on [0, 1/2], in pieces of width 1/16.', asinRatio),
  ];
}

function errorFunction(): Entry[] {
  const erfRatio = join(eighths(0, 6).map((from) => fitRow((x) => div(real.erf(x), x), from, from + 1 / 8, 4)));
  const logScaled = fitByOctave((x) => real.log(real.scaledErfc(x)), 0.5, 27.5, 1.5);
  return [
    ...pieces('ERF_RATIO', 'erf(x) / x on [0, 6], in pieces of width 1/8.', erfRatio),
    ...pieces('LOG_SCALED_ERFC', 'log erfc(x) + x^2 on [1/2, 27.5], by octaves of x + 3/2.', logScaled, 'absolute'),
  ];
}

function inverseErrorFunction(): Entry[] {
  const ratio = fitEvenly((x) => div(real.erfcinvOfExp(-real.log(ONE - x)), x), 0, 0.5, 1 / 16);
  const tail = fitByOctave(real.erfcinvOfExp, 0.5, 745, 0.5);
  return [
    ...pieces('ERFINV_RATIO', 'erfinv(x) / x on [0, 1/2], in pieces of width 1/16.', ratio),
    ...pieces('ERFCINV_OF_EXP', 'erfcinv(exp(-w)) on [1/2, 745], by octaves of w + 1/2.', tail),
  ];
}

/** The zero of lgamma within a half of `pole`, on the given side, as its offset from the pole. */
function lgammaZero(pole: Fixed, side: bigint): Fixed {
  let [near, far] = [0n, side * HALF];
  while (abs(far - near) > abs(far) >> 140n) {
    const middle = (near + far) / 2n;
    if (real.lgamma(pole + middle) > 0n) near = middle;
    else far = middle;
  }
  return far;
}

/** A piece for each sixteenth of the negative axis in which |lgamma| falls below a half at some binary64 number. */
function lgammaZeros(): { zeros: number[]; slopes: Pieces } {
  const [zeros, slopes]: [number[], Pieces[]] = [[], []];
  for (let cell = 32; cell <= 17 * 16; cell++) {
    const n = Math.floor(cell / 16 + 0.5);
    const pole = fixed(-n);
    const ends = [n - (cell + 1) / 16, n - cell / 16];
    const values = ends.map((offset) => (offset === 0 ? Infinity : toNumber(real.lgamma(pole + fixed(offset)))));
    if (Math.min(...values) > 0.51 || Math.max(...values) < -0.51) continue;
    const zero = lgammaZero(pole, ends[0]! < 0 ? -1n : 1n);
    // A zero close to its pole needs only a sliver of the cell, and so fewer digits.
    const reach = 2 ** Math.max(Math.ceil(Math.log2(4 * toNumber(abs(zero)))), -16);
    const [from, to] = ends.map((offset) => Math.min(Math.max(offset, -reach), reach));
    const slope = (offset: Fixed): Fixed =>
      div(real.lgamma(pole + offset) + real.log(div(offset, zero)), offset - zero);
    zeros.push(cell, ...expansion(zero, 3));
    slopes.push(fitRow(slope, from!, to!));
  }
  return { zeros, slopes: join(slopes) };
}

function gamma(): Entry[] {
  const rows = eighths(1, 13).map((from) => fitRow((x) => real.exp(real.lgamma(x)), from, from + 1 / 8, 1));
  // The error grows with the slope, and one bound for all would send too many arguments to the accurate path.
  const bounds = rows.map(({ relative }) => boundOn(relative));
  return [
    table('GAMMA', 'gamma(x) on [1, 13], in pieces of width 1/8.', join(rows).values),
    table('GAMMA_ERRORS', 'A bound on the relative error of each piece of `GAMMA`.', bounds),
  ];
}

function logGamma(): Entry[] {
  const overZeroAt = (zero: Fixed) => (x: Fixed) => div(real.lgamma(x), x - zero);
  const ratio = join([fitByOctave(overZeroAt(ONE), 0.5, 1.5, 0), fitByOctave(overZeroAt(2n * ONE), 1.5, 8, 0)]);
  const stirlingTail = (z: Fixed): Fixed => {
    const x = div(ONE, real.sqrt(z));
    return div(mul(real.lgamma(x) - real.stirlingMainTerms(x), x) - ONE / 12n, z);
  };
  const { zeros, slopes } = lgammaZeros();
  return [
    ...pieces(
      'LGAMMA_RATIO',
      'lgamma(x) / (x - 1) on [1/2, 3/2], then lgamma(x) / (x - 2) up to 8, by octaves.',
      ratio,
    ),
    parts('STIRLING_CONSTANT', '(log(2 pi) - 1) / 2.', splitOnGrids(real.LOG_SQRT_TWO_PI - HALF, [2 ** -28])),
    table(
      'STIRLING_TAIL',
      "x^3 times what follows 1 / (12 x) in Stirling's series, in powers of 1 / x^2, for x from 8 up.",
      interpolate(stirlingTail, 0, 1 / 64, 7, 0).map(toNumber),
    ),
    table(
      'LGAMMA_ZEROS',
      'For each piece below: floor(-16 x), then the offset z of its zero from the pole, in three parts.',
      zeros,
    ),
    ...pieces(
      'LGAMMA_SLOPES',
      '(lgamma(x) + log(d / z)) / (d - z), in the offset d of x from the nearest pole.',
      slopes,
    ),
  ];
}

function programs(file: string): Entry[] {
  return Object.entries(RESIDUALS[file]!).map(([name, residual]) => {
    return { name: `${name.toUpperCase()}_PROGRAM`, doc: `The residual of ${name}.`, value: assemble(residual) };
  });
}

/** The generated files, by name. */
export const TABLE_FILES: Record<string, () => Entry[]> = {
  constants,
  exp: exponential,
  log: logarithm,
  trig: trigonometry,
  erf: errorFunction,
  erfinv: inverseErrorFunction,
  gamma,
  lgamma: logGamma,
  ...Object.fromEntries(Object.keys(RESIDUALS).map((file) => [file, () => programs(file)])),
};
