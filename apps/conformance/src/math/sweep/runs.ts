// Divides a block of a sweep into runs of inputs, and gives each run a model of the true results that costs the kernel
// only a few operations.
import { f32FromBits } from 'tessamp';
import { type Circle, errorOf, isOutOfRange, type Reference } from './references.js';

/** A block is the 2^16 inputs that share their upper 16 bits. They are evenly spaced. */
export const BLOCK_SIZE = 65536;
/** The length of a run that is modelled by adding angles, and so of each binade's table of them. */
export const TURN_RUN = 4096;
const SHORTEST_RUN = 256;

/** How the true result depends on the input's position `k` in its run, and on the run's coefficients `c`. */
export const MODEL = {
  /** It is `c0`. */
  constant: 0,
  /** It is the input. */
  identity: 1,
  /** There is no model, so the host judges every result. */
  none: 2,
  /** It is a polynomial in `k`, of degree 5. */
  polynomial: 3,
  /** It is `c0 cos b + c1 sin b`, where the angle `b` is `k` times the spacing of the inputs. */
  sinusoid: 4,
  /** It is that over `c2 cos b + c3 sin b`. */
  tangent: 5,
  /** It is what the reference gives. */
  formula: 6,
} as const;
export const COEFFICIENTS = 6;

export interface Run {
  readonly length: number;
  readonly model: number;
  /** A bound on the model's absolute error. For a tangent, on that of the dividend and of the divisor. */
  readonly error: number;
  readonly coefficients: readonly number[];
}

/** Four values within 2 binary64 ULP each, two products and a sum, where the terms come to 1 at most. */
const SINUSOID_ERROR = 2 ** -49;

/** Chebyshev's extrema on [0, 1]. The polynomial meets every other one, and is checked where its error peaks, at the rest. */
const POINTS = Array.from({ length: 2 * COEFFICIENTS - 1 }, (_, k) => (1 - Math.cos((Math.PI * k) / 10)) / 2);

export function inputOf(block: number, offset: number): number {
  return f32FromBits((block << 16) | offset);
}

const plain = (length: number, model: number, value: number = 0): Run => ({
  length,
  model,
  error: 0,
  coefficients: [value],
});

/** The polynomial through the points with even indices, from Newton's divided differences. */
function interpolate(positions: readonly number[], values: readonly number[]): number[] {
  const c = values.filter((_, k) => k % 2 === 0);
  for (let order = 1; order < c.length; order++) {
    for (let k = c.length - 1; k >= order; k--) {
      c[k] = (c[k]! - c[k - 1]!) / (positions[2 * k]! - positions[2 * (k - order)]!);
    }
  }
  for (let node = c.length - 2; node >= 0; node--) {
    for (let k = node; k < c.length - 1; k++) c[k]! -= positions[2 * node]! * c[k + 1]!;
  }
  return c;
}

function fit(reference: Reference, block: number, start: number, length: number): Run | undefined {
  const positions = POINTS.map((t) => Math.round(t * (length - 1)));
  const inputs = positions.map((k) => inputOf(block, start + k));
  const values = inputs.map((x) => reference.at(x));
  const first = Math.fround(values[0]!);
  if (values.every((value) => Object.is(isOutOfRange(value) ? Math.fround(value) : value, first))) {
    return plain(length, MODEL.constant, first);
  }
  if (values.every((value, k) => Object.is(value, inputs[k]))) return plain(length, MODEL.identity);
  if (reference.isFormula) return undefined;

  const coefficients = interpolate(positions, values);
  const noise = values.reduce((most, value, k) => Math.max(most, errorOf(reference, value, inputs[k]!)), 0);
  const at = (k: number): number => coefficients.reduceRight((sum, coefficient) => sum * k + coefficient);
  if (!positions.every((position, k) => Math.abs(at(position) - values[k]!) <= noise)) return undefined;
  // Interpolation at these nodes at most doubles the noise. So where the polynomial is checked it is within four times
  // the noise of the one through the true values, whose error varies too slowly to double between the checks.
  return { length, model: MODEL.polynomial, error: 10 * noise, coefficients };
}

function byAddingAngles({ sin, cos, takes }: Circle, first: number): Run {
  // Inputs run away from zero, and the table's angles are positive.
  const [sine, cosine, way] = [sin(first), cos(first), Math.sign(first)];
  const [ofSin, ofCos] = [
    [sine, way * cosine],
    [cosine, -way * sine],
  ];
  const coefficients = takes === 'cos' ? ofCos : [...ofSin, ...ofCos];
  const model = takes === 'tan' ? MODEL.tangent : MODEL.sinusoid;
  return { length: TURN_RUN, model, error: SINUSOID_ERROR, coefficients };
}

function isRough(reference: Reference, block: number, start: number, length: number): boolean {
  const [first, last] = [inputOf(block, start), inputOf(block, start + length - 1)];
  return reference.isRough?.(Math.min(first, last), Math.max(first, last)) ?? false;
}

/** The runs that make up a block, in order. A run that no model fits is halved. */
export function runsOf(reference: Reference, block: number, start: number = 0, length: number = BLOCK_SIZE): Run[] {
  if (!isRough(reference, block, start, length)) {
    const run = fit(reference, block, start, length);
    if (run) return [run];
  } else if (reference.circle && length === TURN_RUN) return [byAddingAngles(reference.circle, inputOf(block, start))];
  if (reference.isFormula) return [plain(length, MODEL.formula)];
  if (length === SHORTEST_RUN) return [plain(length, MODEL.none)];
  return [start, start + length / 2].flatMap((half) => runsOf(reference, block, half, length / 2));
}

/** The exponent field, which a block's inputs share. */
export const binadeOf = (block: number): number => (block >> 7) & 255;

/** For each binade in which these blocks add angles, the cosines and then the sines of the multiples of its spacing. */
export function anglesFor(reference: Reference, blocks: readonly number[]): Map<number, Float64Array> {
  const { circle } = reference;
  const tables = new Map<number, Float64Array>();
  for (const block of blocks) {
    const binade = binadeOf(block);
    if (!circle || tables.has(binade) || !isRough(reference, block, 0, TURN_RUN)) continue;
    const spacing = 2 ** (binade - 150);
    const entry = (k: number): number => (k < TURN_RUN ? circle.cos : circle.sin)((k % TURN_RUN) * spacing);
    tables.set(
      binade,
      Float64Array.from({ length: 2 * TURN_RUN }, (_, k) => entry(k)),
    );
  }
  return tables;
}
