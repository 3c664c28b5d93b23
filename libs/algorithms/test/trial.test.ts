// Folds are refused, and associative operations never are.
import { array, arrayView, fastMath, kernelFunction } from 'tessamp';
import { expect, test } from 'vitest';
import { inclusiveScan, reduce, reduceByKey, transformReduce } from '../src/sync.js';
import { add, elements } from './support.js';

const FOLDS = [(n) => n + 1, (sum, x) => sum + x * x, (sum, x) => sum + Math.abs(x), (a, b) => a - b];

test.each(FOLDS)('%s is refused, even if all the elements are equal', (fold) => {
  for (const src of [
    [1, -2, 3],
    new Float32Array(50).fill(-1e6 - 0.5),
    new Float64Array(9).fill(-3e-9),
    Int8Array.of(-1, -1),
  ]) {
    expect(() => reduce(src, fold, 0)).toThrow(/not associative: op\(op\(.*transformReduce/);
  }
});

test('one negative element among many shows a sum of magnitudes, wherever the data is', () => {
  for (const length of [1000, 20_000]) {
    const src = new Float32Array(length).fill(2).fill(-5, 777, 778);
    for (const data of [src, array(src)]) expect(() => reduce(data, FOLDS[2], 0)).toThrow(/not associative/);
  }
});

test('one NaN among many shows a fold that skips it on one side only', () => {
  const oneSided = (sum, x) => (Number.isNaN(x) ? sum : sum + x);
  const twoSided = (a, b) => (Number.isNaN(a) ? 0 : a) + (Number.isNaN(b) ? 0 : b);
  for (const length of [4, 1000, 20_000]) {
    const src = new Float64Array(length).fill(1).fill(NaN, 2, 3);
    for (const data of [src, array(src)]) {
      expect(() => reduce(data, oneSided, 0)).toThrow(/not associative/);
      expect(reduce(data, twoSided, 0)).toBe(length - 1);
    }
  }
});

test('the other algorithms refuse a fold before they write', () => {
  const data = Int32Array.of(1, 2, 3);
  expect(() => inclusiveScan(data, data, FOLDS[1])).toThrow(/not associative/);
  expect(() => reduceByKey([1, 1, 1], data, [0], data, FOLDS[0])).toThrow(/not associative/);
  expect(() =>
    transformReduce(
      data,
      (x) => [x],
      (a, b) => [(a[0] + b[0]) / 2],
      [0],
    ),
  ).toThrow(/`f`/);
  expect([...data]).toEqual([1, 2, 3]);
});

test('rounding, faults and captured views refuse nothing', () => {
  const wild = Float64Array.of(1e300, 1e-300, -1e300, 0.1, 1e-310);
  expect(reduce(wild, (a, b) => 1 * a + b, 0)).toBeTypeOf('number');
  const logs = elements('f32', 100, (bits) => bits / 2 ** 30 - 6);
  const logSum = kernelFunction(() => [[fastMath], (a, b) => fastMath.log(fastMath.exp(a) + fastMath.exp(b))]);
  expect(reduce(logs, logSum, -Infinity)).toBeCloseTo(Math.log([...logs].map(Math.exp).reduce(add)), 4);
  const scores = arrayView(Float32Array.of(3, 9, 4, 9));
  const better = () => [[scores], (a, b) => (a < 0 || scores.get(b) > scores.get(a) ? b : a)];
  expect(reduce(Int32Array.of(0, 1, 2, 3), better, -1)).toBe(1);
  const words = elements('u32', 40, (bits) => bits | 1);
  expect(reduce(words, (a, b) => (a * b + a + b) >>> 0, 0)).toBe(
    [...words].reduce((a, b) => (Math.imul(a, b) + a + b) >>> 0),
  );
});

test('moments that merge with rounding are accepted', () => {
  const src = elements('f64', 300, (bits) => 1000 + bits / 2 ** 32);
  const merge = (a, b) => {
    const [n, gap] = [a.n + b.n, b.mean - a.mean];
    return { n, mean: a.mean + (gap * b.n) / n, squares: a.squares + b.squares + (gap * gap * a.n * b.n) / n };
  };
  const { mean, squares } = transformReduce(src, (x) => ({ n: 1, mean: x, squares: 0 }), merge, {
    n: 0,
    mean: 0,
    squares: 0,
  });
  expect(mean).toBeCloseTo(src.reduce(add) / 300, 9);
  expect(squares).toBeCloseTo(
    src.reduce((all, x) => all + (x - mean) ** 2, 0),
    6,
  );
});
