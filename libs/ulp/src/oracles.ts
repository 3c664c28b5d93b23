// The table of built-in oracles.
import { errorFunction } from './functions/error-function.js';
import { exactFunctions } from './functions/exact.js';
import { exponential } from './functions/exponential.js';
import { gammaFunction } from './functions/gamma.js';
import { powers } from './functions/powers.js';
import { trigonometric } from './functions/trigonometric.js';
import { type Definition, defineOracle, type Oracle } from './oracle.js';

/** The name of a built-in oracle: C's name for the binary64 function. */
export type OracleName = keyof (typeof errorFunction &
  typeof exactFunctions &
  typeof exponential &
  typeof gammaFunction &
  typeof powers &
  typeof trigonometric);

function defineAll(...groups: Record<string, Definition>[]): Readonly<Record<OracleName, Oracle>> {
  const definitions = groups.flatMap((group) => Object.entries(group)).sort(([a], [b]) => (a < b ? -1 : 1));
  const entries = definitions.map(([name, definition]) => [name, defineOracle(name, definition)]);
  return Object.freeze(Object.fromEntries(entries));
}

/** An oracle for each function, with C's special values. One oracle serves both formats. */
export const oracles: Readonly<Record<OracleName, Oracle>> = /*#__PURE__*/ defineAll(
  errorFunction,
  exactFunctions,
  exponential,
  gammaFunction,
  powers,
  trigonometric,
);
