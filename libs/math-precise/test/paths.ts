// Each fast path beside its program, and the inputs on which both are tried.
import { oracles, sampleInputs } from '@tessamp/ulp';
import * as plainSpecial from '../src/core/binary32-special.js';
import * as plain from '../src/core/binary32.js';
import * as gaussian from '../src/core/erf.js';
import * as exponentials from '../src/core/exp.js';
import * as gamma from '../src/core/gamma.js';
import * as hyperbolic from '../src/core/hyperbolic.js';
import * as inverse from '../src/core/inverse-trig.js';
import * as logarithms from '../src/core/log.js';
import * as powers from '../src/core/pow.js';
import * as roots from '../src/core/roots.js';
import { UNTESTED } from '../src/core/rounding.js';
import * as circular from '../src/core/trig.js';
import * as exponentialPrograms from '../src/tables/exponential-programs.js';
import * as specialPrograms from '../src/tables/special-programs.js';
import * as trigonometricPrograms from '../src/tables/trigonometric-programs.js';

const binary32 = { ...plain, ...plainSpecial };
const cores = {
  ...binary32,
  ...gaussian,
  ...exponentials,
  ...gamma,
  ...hyperbolic,
  ...inverse,
  ...logarithms,
  ...powers,
  ...roots,
  ...circular,
};
const programs = { ...exponentialPrograms, ...specialPrograms, ...trigonometricPrograms };

export const PATHS = Object.entries(cores).flatMap(([label, path]) => {
  const format = label in binary32 ? 'f32' : 'f64';
  const name = (format === 'f32' ? label.slice(0, -1) : label).replace('quick', '').toLowerCase();
  const program = programs[`${name.toUpperCase()}_PROGRAM`];
  return program ? [{ label, name, path, program, format }] : [];
});

/** What the path hands on for each sampled input that it does not answer outright. */
export function estimatesOf({ name, path, format }, samples, seed) {
  const estimates = [];
  const record = (x, y, hi, lo, error, exponent) => estimates.push({ x, y, hi, lo, error: Math.abs(error), exponent });
  for (const args of sampleInputs(oracles[name], { format, samples, seed })) path(...args, UNTESTED, record);
  // A program cannot be asked about a huge whole number of half turns, or about a tie outside the function's range.
  const limit = { asin: 1, acos: 1, cospi: 2 ** 52 }[name] ?? Infinity;
  return estimates.filter(({ x, error }) => error !== Infinity && Math.abs(x) < limit);
}
