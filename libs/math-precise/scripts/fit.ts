// Turns high-precision values and functions into binary64 numbers: splits, polynomials and rows for `piecewise`.
import { DEGREE, EXACT_TERMS, piecewise } from '../src/core/piecewise.js';
import { abs, div, fixed, type Fixed, mul, ONE, toNumber } from './fixed.js';

export type RealFunction = (x: Fixed) => Fixed;

/** The multiple of `grid`, a power of two, that is nearest to `value`. */
export const onGrid = (value: Fixed, grid: number): number => Math.round(toNumber(value) / grid) * grid;

/** The number with the fewest decimal digits within `tolerance` of `value`. It keeps the tables' text small. */
export function shortest(value: Fixed, tolerance: number): number {
  const nearest = toNumber(value);
  if (Math.abs(nearest) <= tolerance) return 0;
  for (let digits = 1; digits < 17; digits++) {
    const candidate = Number(nearest.toPrecision(digits));
    if (abs(fixed(candidate) - value) <= fixed(tolerance)) return candidate;
  }
  return nearest;
}

/** One part on each of the grids, then the rest, to within `tolerance`. */
export function splitOnGrids(value: Fixed, grids: number[], tolerance: number = 0): number[] {
  const [grid, ...finer] = grids;
  if (grid === undefined) return [shortest(value, tolerance)];
  const part = onGrid(value, grid);
  return [part, ...splitOnGrids(value - fixed(part), finer, tolerance)];
}

/** `count` numbers that sum to `value`, each the nearest to what is left, to within `tolerance`. */
export function expansion(value: Fixed, count: number, tolerance: number = 0): number[] {
  if (count === 0) return [];
  const part = shortest(value, tolerance);
  return [part, ...expansion(value - fixed(part), count - 1, tolerance)];
}

/** Coefficients, in powers of `x - origin`, of the polynomial that meets `f` at an interval's Chebyshev nodes. */
export function interpolate(f: RealFunction, from: number, to: number, degree: number, origin: number): Fixed[] {
  const [centre, radius] = [(from + to) / 2, (to - from) / 2];
  // Rounded to binary32, so that the tables do not depend on the engine's cosine.
  const cosines = Array.from({ length: degree + 1 }, (_, k) =>
    Math.fround(Math.cos((Math.PI * (k + 0.5)) / (degree + 1))),
  );
  const nodes = cosines.map((cosine) => fixed(centre) + fixed(radius * cosine));
  const differences = nodes.map(f);
  for (let order = 1; order <= degree; order++) {
    for (let k = degree; k >= order; k--) {
      differences[k] = div(differences[k]! - differences[k - 1]!, nodes[k]! - nodes[k - order]!);
    }
  }
  return differences.reduceRight<Fixed[]>((polynomial, difference, k) => {
    const root = nodes[k]! - fixed(origin);
    return [difference, ...polynomial].map((lower, power) => lower - mul(root, polynomial[power] ?? 0n));
  }, []);
}

/** `piecewise` rounds its argument to this many bits of the piece's radius. */
const ARGUMENT_BITS = 11;
const ROW_ERROR = 2 ** -66;
const CHECKS_PER_ROW = 12;

/** The row that makes `piecewise` evaluate `f` on an interval whose length is a power of two. */
export function fitRow(f: RealFunction, from: number, to: number): number[] {
  const [centre, radius] = [(from + to) / 2, (to - from) / 2];
  const coefficients = interpolate(f, from, to, DEGREE, centre);
  const bound = coefficients.reduce((total, value, k) => total + Math.abs(toNumber(value)) * radius ** k, 0);
  const argumentGrid = radius / 2 ** ARGUMENT_BITS;
  // On these grids, every step of Horner's rule on the heads is exact.
  const resultGrid = 2 ** (Math.ceil(Math.log2(bound * 1.001)) - 53);
  const heads = coefficients.slice(0, EXACT_TERMS).map((value, k) => onGrid(value, resultGrid / argumentGrid ** k));
  const tails = coefficients.map((value, k) =>
    shortest(value - fixed(heads[k] ?? 0), (bound * 2 ** -73) / radius ** k),
  );
  const row = [centre, 1.5 * 2 ** 52 * argumentGrid, ...heads, ...tails];
  checkRow(f, row, from, to);
  return row;
}

function checkRow(f: RealFunction, row: number[], from: number, to: number): void {
  const table = Float64Array.from(row);
  for (let k = 0; k < CHECKS_PER_ROW; k++) {
    const x = from + ((to - from) * (k + 0.001)) / (CHECKS_PER_ROW - 0.998);
    const { hi, lo } = piecewise(table, 0, x, 0);
    const error = Math.abs(toNumber(div(fixed(hi) + fixed(lo), f(fixed(x))) - ONE));
    if (error > ROW_ERROR) throw new Error(`The relative error at ${x} is 2^${Math.log2(error)}. Use shorter pieces.`);
  }
}

/** Rows of one width that cover `from` to `to`. */
export function fitEvenly(f: RealFunction, from: number, to: number, width: number): number[] {
  return from < to ? [...fitRow(f, from, from + width), ...fitEvenly(f, from + width, to, width)] : [];
}

/** Rows that cover `from` to `to`, eight to each octave of `x + offset`, as `octaveRow` counts them. */
export function fitByOctave(f: RealFunction, from: number, to: number, offset: number): number[] {
  const width = 2 ** Math.floor(Math.log2(from + offset)) / 8;
  return from < to ? [...fitRow(f, from, from + width), ...fitByOctave(f, from + width, to, offset)] : [];
}
