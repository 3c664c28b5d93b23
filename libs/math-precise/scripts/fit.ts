// Turns high-precision values and functions into binary64 numbers: splits, polynomials and rows for `piecewise`.
import { DEGREE, EXACT_TERMS } from '../src/core/piecewise.js';
import { approximationError, type Computed, roundingError, UNIT_ROUNDOFF } from './error-bounds.js';
import { abs, div, fixed, type Fixed, mul, toNumber } from './fixed.js';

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

/** `piecewise` rounds its argument to this many bits of the piece's radius. Each row takes the count that loses less. */
const ARGUMENT_BITS = [11, 12];

/** Rows for `piecewise`, and bounds on the error of what it computes from them. */
export interface Pieces {
  readonly values: number[];
  readonly relative: number;
  readonly absolute: number;
  /** The part of the relative bound that holds at the centre. The rest grows as the fourth power of the distance, or faster. */
  readonly central: number;
}

/**
 * The row that makes `piecewise` evaluate `f` on an interval whose length is a power of two. A caller of
 * `piecewiseParts` rounds its `lo` a few more times, which the bounds then cover too.
 */
export function fitRow(f: RealFunction, from: number, to: number, laterRoundings: number = 0): Pieces {
  const [centre, radius] = [(from + to) / 2, (to - from) / 2];
  const coefficients = interpolate(f, from, to, DEGREE, centre);
  const bound = coefficients.reduce((total, value, k) => total + Math.abs(toNumber(value)) * radius ** k, 0);
  // On these grids, every step of Horner's rule on the heads is exact.
  const resultGrid = 2 ** (Math.ceil(Math.log2(bound * 1.001)) - 53);
  const splits = ARGUMENT_BITS.map((bits) => {
    const argumentGrid = radius / 2 ** bits;
    const heads = coefficients.slice(0, EXACT_TERMS).map((value, k) => onGrid(value, resultGrid / argumentGrid ** k));
    const tails = coefficients.map((value, k) =>
      shortest(value - fixed(heads[k] ?? 0), (bound * 2 ** -73) / radius ** k),
    );
    return { argumentGrid, heads, tails, lost: roundingError(heads, tails, radius, argumentGrid) };
  });
  const { argumentGrid, heads, tails, lost } = splits.reduce((a, b) => (b.lost.error < a.lost.error ? b : a));
  const stored = tails.map((tail, k) => fixed(tail) + fixed(heads[k] ?? 0));
  const { largest, leastValue } = approximationError(f, stored, centre, radius);
  const errorWith = (lo: Computed): number => largest + lo.error + laterRoundings * UNIT_ROUNDOFF * lo.size;
  const lowTails = tails.map((tail, k) => (k < EXACT_TERMS ? tail : 0));
  const central = errorWith(roundingError(heads, lowTails, radius, argumentGrid)) / leastValue;
  const absolute = errorWith(lost);
  return {
    values: [centre, 1.5 * 2 ** 52 * argumentGrid, ...heads, ...tails],
    relative: absolute / leastValue,
    absolute,
    central,
  };
}

export function join(parts: readonly Pieces[]): Pieces {
  return {
    values: parts.flatMap(({ values }) => values),
    relative: Math.max(...parts.map(({ relative }) => relative)),
    central: Math.max(...parts.map(({ central }) => central)),
    absolute: Math.max(...parts.map(({ absolute }) => absolute)),
  };
}

function fitAll(f: RealFunction, from: number, to: number, widthAt: (start: number) => number): Pieces {
  const rows: Pieces[] = [];
  for (let start = from; start < to; start += widthAt(start)) rows.push(fitRow(f, start, start + widthAt(start)));
  return join(rows);
}

/** Rows of one width that cover `from` to `to`. */
export function fitEvenly(f: RealFunction, from: number, to: number, width: number): Pieces {
  return fitAll(f, from, to, () => width);
}

/** Rows that cover `from` to `to`, eight to each octave of `x + offset`, as `octaveRow` counts them. */
export function fitByOctave(f: RealFunction, from: number, to: number, offset: number): Pieces {
  return fitAll(f, from, to, (start) => 2 ** Math.floor(Math.log2(start + offset)) / 8);
}
