// Chooses the inputs on which a function is measured.
import { type Format, fromOrdinal, limitsOf, toOrdinal } from './format.js';
import { castArguments, type Oracle, type Parameter, type Range } from './oracle.js';

/** Which inputs to draw. */
export interface SampleOptions {
  /** The format of the arguments and the results. Default: `'f64'`. */
  readonly format?: Format | undefined;
  /** How many inputs to draw, on top of the special values. Default: 1,000. */
  readonly samples?: number | undefined;
  /** A 32-bit unsigned integer. The same seed draws the same inputs. Default: a new one each time. */
  readonly seed?: number | undefined;
  /** Keeps every argument within one range, or each within its own. Default: no limit, and NaN is tried too. */
  readonly range?: Range | readonly Range[] | undefined;
}

type Random = () => number;

const EVERYWHERE: Range = [-Infinity, Infinity];
const SPECIAL_INTEGERS = [0, 1, -1, 128, -150, 1024, -1075, 2 ** 31 - 1, -(2 ** 31)];

export function newSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

/** A counter through MurmurHash3's finaliser, twice for 53 bits. */
function seededRandom(seed: number): Random {
  let state = seed;
  const word = (): number => {
    state = (state + 0x9e3779b9) | 0;
    const once = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return (twice ^ (twice >>> 16)) >>> 0;
  };
  return () => (word() * 2 ** 21 + (word() >>> 11)) / 2 ** 53;
}

function clip([low, high]: Range, limit: Range): Range {
  return low > limit[1] || high < limit[0] ? limit : [Math.max(low, limit[0]), Math.min(high, limit[1])];
}

function neighbour(x: number, steps: number, format: Format): number {
  return fromOrdinal(toOrdinal(x, format) + BigInt(steps), format);
}

function specialValues(parameter: Parameter, arity: number, range: Range | undefined, format: Format): number[] {
  if (parameter.integer) return SPECIAL_INTEGERS;
  const { smallestNormal, largest } = limitsOf(format);
  const magnitudes = [0, 1, Infinity, largest, neighbour(0, 1, format)];
  if (arity < 3) magnitudes.push(0.5, 2, 3, smallestNormal);
  const values = [NaN, ...magnitudes.flatMap((x) => [x, -x]), ...(range ?? [])];
  if (arity > 1) return values;
  const places = [1, -1, smallestNormal, ...(parameter.hard ?? [])].filter((x) => Math.abs(x) < largest);
  return [...values, ...places.flatMap((x) => [-1, 0, 1].map((steps) => neighbour(x, steps, format)))];
}

/** The ways to draw one argument. */
function strategies(parameter: Parameter, limit: Range, format: Format, random: Random): (() => number)[] {
  const { precision, largest } = limitsOf(format);
  const finite = clip([-largest, largest], limit);
  const domain = clip(parameter.domain ?? EVERYWHERE, finite);
  const evenly = ([low, high]: Range): number => {
    const share = random();
    return low * (1 - share) + high * share;
  };
  const byExponent = ([low, high]: Range): number => {
    const first = toOrdinal(low, format);
    const share = (BigInt(random() * 2 ** 53) << 53n) + BigInt(random() * 2 ** 53);
    return fromOrdinal(first + (((toOrdinal(high, format) - first + 1n) * share) >> 106n), format);
  };
  const usual = (): number => evenly(clip(parameter.usual ?? [-10, 10], domain));
  if (parameter.integer) return [usual, () => evenly(domain), usual, usual, usual, usual];

  // Most of a format's exponents are so far from 0 that a function is trivial there, so the middle gets more.
  const moderate = (): number => {
    const side = domain[0] < 0 && (domain[1] <= 0 || random() < 0.5) ? -1 : 1;
    const [near, far] = [side * 2 ** -(precision + 2), side * 2 ** (precision + 2)];
    return byExponent(clip([Math.min(near, far), Math.max(near, far)], domain));
  };
  const places = (parameter.hard ?? []).filter((x) => x >= finite[0] && x <= finite[1]);
  const nearHardPlace = (): number => {
    if (places.length === 0) return usual();
    const steps = Math.round((2 * random() - 1) * 2 ** (random() * precision));
    const place = places[Math.floor(random() * places.length)]!;
    // Many functions are symmetric, and list only one side.
    const isMirrored = random() < 0.25 && -place >= domain[0] && -place <= domain[1];
    return neighbour(isMirrored ? -place : place, steps, format);
  };
  return [usual, moderate, () => byExponent(domain), nearHardPlace, usual, () => byExponent(finite)];
}

function rangesOf({ name, parameters }: Oracle, range: SampleOptions['range']): (Range | undefined)[] {
  if (range === undefined) return parameters.map(() => undefined);
  const ranges = (Array.isArray(range[0]) ? range : parameters.map(() => range)) as Range[];
  if (ranges.length !== parameters.length || !ranges.every((one) => one?.length === 2 && one[0] <= one[1])) {
    throw new RangeError(`Expected [low, high], or one for each argument of ${name}, got ${JSON.stringify(range)}.`);
  }
  return ranges;
}

/**
 * The inputs that `measure` would use: every combination of special values, then random draws from the usual
 * range, the whole exponent range and the function's hard places. Use it to compute results elsewhere in one batch.
 */
export function sampleInputs(oracle: Oracle, options: SampleOptions = {}): number[][] {
  const { format = 'f64', samples = 1000, seed = newSeed() } = options;
  if (!Number.isInteger(samples) || samples < 0 || samples > 1e7) {
    throw new RangeError(`Expected samples to be a whole number from 0 to 10,000,000, got ${samples}.`);
  }
  if (seed !== seed >>> 0) throw new RangeError(`Expected the seed to be a 32-bit unsigned integer, got ${seed}.`);
  const { parameters, hardCase } = oracle;
  const ranges = rangesOf(oracle, options.range);
  const cast = (args: number[]): number[] => castArguments(oracle, args, format);
  const isAllowed = (args: number[]): boolean =>
    ranges.every((range, k) => !range || (args[k]! >= range[0] && args[k]! <= range[1]));

  const inputs = parameters
    .map((parameter, k) => specialValues(parameter, parameters.length, ranges[k], format))
    .reduce<number[][]>((rows, values) => rows.flatMap((row) => values.map((x) => [...row, x])), [[]])
    .map(cast)
    .filter(isAllowed);

  const random = seededRandom(seed);
  const ways = parameters.map((parameter, k) => strategies(parameter, ranges[k] ?? EVERYWHERE, format, random));
  const turns = ways[0]!.length + (hardCase ? 2 : 0);
  const wanted = inputs.length + samples;
  for (let draw = 0; inputs.length < wanted; draw++) {
    if (draw > 100 * samples) {
      throw new RangeError(`Expected a range that holds ${format} numbers, got ${JSON.stringify(options.range)}.`);
    }
    const turn = draw % turns;
    const args = cast(turn < ways[0]!.length ? ways.map((way) => way[turn]!()) : hardCase!(random, format));
    if (isAllowed(args)) inputs.push(args);
  }
  return inputs;
}
