// The integer routines, run as JavaScript against the engine's own arithmetic. The WebGPU back end's tests run the
// compiled form on a device.
import { readFileSync } from 'node:fs';
import { evaluator } from '@tessamp/ir';
import { f32FromBits, f32ToBits, f64FromBits, f64HighBits, f64LowBits } from '@tessamp/lang';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { add, divide, multiply, remainder, squareRoot } from '../soft-float/arithmetic.js';
import * as soft from '../soft-float/conversions.js';
import { awkwardDouble, awkwardPair, EDGES } from '../../libs/ir/test/support/doubles.js';
import { DIRECTION, ORDER } from '../../libs/ir/src/soft-float/codes.js';
import { GENERATED, generatedText } from '../soft-float/routines.js';

const words = (x: number): [number, number] => [f64HighBits(x) | 0, f64LowBits(x) | 0];
const number = ({ high, low }: { high: number; low: number }) => f64FromBits(high, low);
const runs = { numRuns: 20_000 };

describe('software binary64', () => {
  it('is what the IR package holds; if not, run `npm run soft-float`', () => {
    expect(readFileSync(GENERATED, 'utf8')).toBe(generatedText());
  });

  it.each([
    ['adds', add, (a: number, b: number) => a + b],
    ['multiplies', multiply, (a: number, b: number) => a * b],
    ['divides', divide, (a: number, b: number) => a / b],
    ['takes remainders', remainder, (a: number, b: number) => a % b],
  ])('%s as JavaScript does', (_, routine, exact) => {
    const agrees = ([a, b]: readonly [number, number]) =>
      Object.is(number(routine(...words(a), ...words(b))), exact(a, b));
    expect(EDGES.flatMap((a) => EDGES.map((b) => [a, b] as const)).filter((pair) => !agrees(pair))).toEqual([]);
    fc.assert(fc.property(awkwardPair, agrees), runs);
  });

  it('compares', () => {
    const { less, equal, greater, unordered } = ORDER;
    const agrees = ([a, b]: readonly [number, number]) =>
      soft.compare(...words(a), ...words(b)) === (a < b ? less : a > b ? greater : a === b ? equal : unordered);
    fc.assert(fc.property(awkwardPair, agrees), runs);
  });

  it('takes square roots, of squares and their neighbours too', () => {
    const agrees = (x: number) => Object.is(number(squareRoot(...words(x))), Math.sqrt(x));
    const around = (x: number) => [x, x * x, x * x * (1 + 2 ** -52), x * x * (1 - 2 ** -53)].every(agrees);
    fc.assert(fc.property(awkwardDouble, around), runs);
  });

  it.each(Object.entries(DIRECTION))('rounds to a whole number: %s', (name, direction) => {
    const exact = evaluator(name as keyof typeof DIRECTION, 'f64', 'f64');
    const agrees = (x: number) => Object.is(number(soft.toWhole(...words(x), direction)), exact(x, 0, 0));
    fc.assert(fc.property(awkwardDouble, agrees), runs);
  });

  it('narrows to 32 bits', () => {
    const agrees = (x: number) =>
      soft.toInteger(...words(x)) === (x | 0) && Object.is(f32FromBits(soft.toSingle(...words(x))), Math.fround(x));
    fc.assert(fc.property(awkwardDouble, agrees), runs);
  });

  it('widens from 32 bits', () => {
    const agrees = (n: number, x: number) =>
      Object.is(number(soft.fromInteger(Math.abs(n) | 0, n)), n) &&
      Object.is(number(soft.fromInteger(n, 0)), n >>> 0) &&
      Object.is(number(soft.fromSingle(f32ToBits(x) | 0)), x);
    fc.assert(fc.property(fc.integer(), fc.float(), agrees), runs);
  });
});
