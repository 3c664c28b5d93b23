// Binary64 numbers that are hard on software arithmetic. Uniformly random ones almost never tie, cancel or underflow.
import { f64FromBits } from '@tessamp/lang';
import fc from 'fast-check';

// prettier-ignore
export const EDGES: number[] = [
  0, Number.MIN_VALUE, 2 ** -1022 - Number.MIN_VALUE, 2 ** -1022, 2 ** -150, 2 ** -149, 2 ** -126, 2 ** -53, 0.5, 1 - 2 ** -53,
  1, 1 + 2 ** -52, 1.5, 2.5, 3, 2 ** 31, 2 ** 32, 2 ** 52 - 0.5, 2 ** 53, 2 ** 128 - 2 ** 103, 2 ** 1023, Number.MAX_VALUE,
  Infinity, NaN,
].flatMap((x) => [x, -x]);

const run = fc.tuple(fc.nat(31), fc.nat(31)).map(([left, right]) => (-1 << left) >>> right);
const word = fc.oneof(fc.noBias(fc.integer()), fc.constantFrom(0, -1), run);
const near = (centre: number, reach: number) => fc.noBias(fc.integer({ min: centre - reach, max: centre + reach }));
const exponent = fc.oneof(
  near(1023, 1024),
  near(1023, 2),
  near(1050, 60),
  near(885, 20),
  near(1150, 2),
  near(0, 3),
  near(512, 30),
);
const compose = (negative: boolean, field: number, high: number, low: number) =>
  f64FromBits((+negative << 31) | ((field & 2047) << 20) | (high & 0xfffff), low);

export const awkwardDouble: fc.Arbitrary<number> = fc.oneof(
  { weight: 1, arbitrary: fc.constantFrom(...EDGES) },
  { weight: 9, arbitrary: fc.tuple(fc.boolean(), exponent, word, word).map((parts) => compose(...parts)) },
);

/** Half of the pairs are close enough in size for their significands to overlap. */
export const awkwardPair: fc.Arbitrary<[number, number]> = fc.oneof(
  fc.tuple(awkwardDouble, awkwardDouble),
  fc
    .tuple(awkwardDouble, fc.boolean(), fc.oneof(near(1023, 1), near(1023, 60)), word, word)
    .map(([x, ...factor]): [number, number] => [x, x * compose(...factor)]),
);
