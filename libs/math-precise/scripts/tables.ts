// What each file of src/tables holds. The code that reads a table explains why its grids are what they are.
import { expansion, fitByOctave, fitEvenly, fitRow, interpolate, onGrid, splitOnGrids } from './fit.js';
import * as real from './fixed.js';
import { abs, div, fixed, type Fixed, HALF, LN2, mul, ONE, PI, toNumber } from './fixed.js';

/** One export of a generated file: a typed array, or an object of named numbers. */
export interface Entry {
  readonly name: string;
  readonly doc: string;
  readonly values: number[];
  readonly fields?: string[];
}

const range = (length: number): bigint[] => Array.from({ length }, (_, k) => BigInt(k));
const table = (name: string, doc: string, values: number[]): Entry => ({ name, doc, values });
const parts = (name: string, doc: string, values: number[]): Entry => {
  return { name, doc, values, fields: values.length === 2 ? ['hi', 'lo'] : ['hi', 'mid', 'lo'] };
};

function constants(): Entry[] {
  const ln10 = real.log(10n * ONE);
  const pair = (name: string, doc: string, value: Fixed): Entry => parts(name, doc, expansion(value, 2));
  const triple = (name: string, doc: string, value: Fixed): Entry => parts(name, doc, expansion(value, 3));
  let factorial = 1n;
  const inverseFactorials = range(38).flatMap((n) => {
    factorial *= n || 1n;
    return expansion(ONE / factorial, 3, 2 ** -160 * 1.25 ** Number(n));
  });
  return [
    pair('LN2', 'log 2.', LN2),
    triple('LN2_TRIPLE', 'log 2.', LN2),
    triple('LN10_TRIPLE', 'log 10.', ln10),
    triple('LOG2_E_TRIPLE', '1 / log 2.', div(ONE, LN2)),
    pair('LOG10_E', '1 / log 10.', div(ONE, ln10)),
    pair('PI', 'pi.', PI),
    triple('PI_TRIPLE', 'pi.', PI),
    pair('INVERSE_PI', '1 / pi.', div(ONE, PI)),
    pair('SQRT2', 'The square root of 2.', real.sqrt(2n * ONE)),
    table('INVERSE_FACTORIALS', '1 / n! in three parts, for series in an argument up to 0.8.', inverseFactorials),
  ];
}

function exponential(): Entry[] {
  const powers = range(128).flatMap((j) => splitOnGrids(real.exp((j * LN2) / 128n), [2 ** -25], 2 ** -74));
  const expm1Ratio = fitRow((x) => div(real.exp(x) - ONE, x), -0.25, 0.25);
  return [
    parts('EXP_STEP', 'log 2 / 128, with a head of 35 bits.', splitOnGrids(LN2 / 128n, [2 ** -42])),
    table('EXP_POWERS', '2^(j / 128), as a head of 26 bits and a tail.', powers),
    table('EXPM1_RATIO', 'expm1(x) / x on [-1/4, 1/4], in one piece.', expm1Ratio),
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
  const atanRatio = fitEvenly((x) => div(real.atan(x), x), -1 / 16, 1, 1 / 8);
  const asinRatio = fitEvenly((x) => div(real.atan(div(x, real.sqrt(ONE - mul(x, x)))), x), 0, 0.5, 1 / 16);
  return [
    parts('ANGLE_STEP', 'pi / 512, as two parts of 25 bits and a tail.', splitOnGrids(PI / 512n, [2 ** -32, 2 ** -57])),
    table('SINES', 'sin(j pi / 512) over a quarter turn, as a head of 26 bits and a tail.', sines),
    table('STEPS_PER_RADIAN', '512 / pi in base 2^24. The digit at index 5 counts units.', digits),
    table('ATAN_RATIO', 'atan(x) / x, in pieces centred on the multiples of 1/8 from 0 to 1.', atanRatio),
    table('ASIN_RATIO', 'asin(x) / x on [0, 1/2], in pieces of width 1/16.', asinRatio),
  ];
}

function errorFunction(): Entry[] {
  const erfRatio = fitEvenly((x) => div(real.erf(x), x), 0, 6, 1 / 4);
  const logScaled = fitByOctave((x) => real.log(real.scaledErfc(x)), 0.5, 27.5, 1.5);
  return [
    table('ERF_RATIO', 'erf(x) / x on [0, 6], in pieces of width 1/4.', erfRatio),
    table('LOG_SCALED_ERFC', 'log erfc(x) + x^2 on [1/2, 27.5], by octaves of x + 3/2.', logScaled),
  ];
}

function inverseErrorFunction(): Entry[] {
  const ratio = fitEvenly((x) => div(real.erfcinvOfExp(-real.log(ONE - x)), x), 0, 0.5, 1 / 16);
  const tail = fitByOctave(real.erfcinvOfExp, 0.5, 745, 0.5);
  return [
    table('ERFINV_RATIO', 'erfinv(x) / x on [0, 1/2], in pieces of width 1/16.', ratio),
    table('ERFCINV_OF_EXP', 'erfcinv(exp(-w)) on [1/2, 745], by octaves of w + 1/2.', tail),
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
function lgammaZeros(): { zeros: number[]; slopes: number[] } {
  const [zeros, slopes]: [number[], number[]] = [[], []];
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
    slopes.push(...fitRow(slope, from!, to!));
  }
  return { zeros, slopes };
}

function gamma(): Entry[] {
  const pieces = fitEvenly((x) => real.exp(real.lgamma(x)), 1, 13, 1 / 8);
  return [table('GAMMA', 'gamma(x) on [1, 13], in pieces of width 1/8.', pieces)];
}

function logGamma(): Entry[] {
  const overZeroAt = (zero: Fixed) => (x: Fixed) => div(real.lgamma(x), x - zero);
  const ratio = [...fitByOctave(overZeroAt(ONE), 0.5, 1.5, 0), ...fitByOctave(overZeroAt(2n * ONE), 1.5, 8, 0)];
  const stirlingTail = (z: Fixed): Fixed => {
    const x = div(ONE, real.sqrt(z));
    return div(mul(real.lgamma(x) - real.stirlingMainTerms(x), x) - ONE / 12n, z);
  };
  const { zeros, slopes } = lgammaZeros();
  return [
    table('LGAMMA_RATIO', 'lgamma(x) / (x - 1) on [1/2, 3/2], then lgamma(x) / (x - 2) up to 8, by octaves.', ratio),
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
    table('LGAMMA_SLOPES', '(lgamma(x) + log(d / z)) / (d - z), in the offset d of x from the nearest pole.', slopes),
  ];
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
};
