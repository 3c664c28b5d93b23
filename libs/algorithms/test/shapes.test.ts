// Batches, transposed factors, lengths of transforms, other element types, and the blocking form.
import { array, arrayView, extent, float2, openAccelerator, struct } from 'tessamp';
import { expect, test } from 'vitest';
import * as awaited from '../src/index.js';
import * as algorithms from '../src/sync.js';
import { add, elements, expectElements, fourier, relativeError, small } from './support.js';

const { argMax, compact, dot, exclusiveScan, fft, fill, map, matmul, reduce, sortByKey, sum, topK, transpose } =
  algorithms;

test('both entries have the same functions', () => {
  expect(Object.keys(algorithms).sort()).toEqual(Object.keys(awaited).sort());
});

test.each([
  [3, 2, 5, 4, false, false],
  [2, 17, 130, 131, true, true],
  [2, 5, 300, 1, false, false],
  [1, 1, 9, 4, false, true],
  [2200, 3, 4, 5, true, false],
  [200, 9, 7, 11, false, true],
])('a batch of %i products of %i × %i × %i', (batch, rows, inner, columns, transposeA, transposeB) => {
  const [a, b] = [small('f32', batch * rows * inner), small('f32', inner * columns)];
  const c = new Float32Array(batch * rows * columns);
  const expected = c.map((_, at) => {
    const [m, i, j] = [Math.floor(at / (rows * columns)), Math.floor(at / columns) % rows, at % columns];
    const term = (k) =>
      a[m * rows * inner + (transposeA ? k * rows + i : i * inner + k)] *
      b[transposeB ? j * inner + k : k * columns + j];
    return Array.from({ length: inner }, (_, k) => term(k)).reduce(add);
  });
  const left = arrayView(transposeA ? extent(batch, inner, rows) : extent(batch, rows, inner), a);
  const right = columns === 1 ? b : arrayView(transposeB ? extent(columns, inner) : extent(inner, columns), b);
  matmul(left, right, c, { transposeA, transposeB });
  expectElements(c, expected);
});

test.each([2, 30, 97, 512])('transforms of length %i follow the definition, row by row, and invert', (length) => {
  const original = elements('f64', 3 * 2 * length, (bits) => bits / 2 ** 31 - 1);
  const rows = arrayView(extent(3, 2 * length), original.slice());
  fft(rows);
  const expected = [0, 1, 2].flatMap((row) => fourier(original.subarray(2 * length * row, 2 * length * (row + 1))));
  expect(relativeError(rows.toArray(), expected)).toBeLessThan(1e-14);
  fft(rows, { inverse: true });
  expect(relativeError(rows.toArray(), [...original])).toBeLessThan(1e-14);
});

test('complex numbers may be pairs in a nested array, or vectors', () => {
  const flat = [1, 0.5, 2, -1, 4, 0];
  const pairs = [0, 2, 4].map((k) => flat.slice(k, k + 2));
  const vectors = Float32Array.from([...flat, ...flat]);
  fft(pairs);
  fft(arrayView(extent(2, 3), float2, vectors));
  expect(relativeError(pairs.flat(), fourier(flat))).toBeLessThan(1e-14);
  expect(relativeError(vectors, [...fourier(flat), ...fourier(flat)])).toBeLessThan(1e-6);
});

test('a new plain array can be a destination', () => {
  const [filled, doubled] = [new Array(2), new Array(2)];
  fill(filled, 3);
  map(filled, doubled, (x) => 2 * x);
  expect([filled, doubled]).toEqual([
    [3, 3],
    [6, 6],
  ]);
});

test('a short sum has the same bits on the host, in a launch and on the interpreter', async () => {
  const accelerator = await openAccelerator('reference');
  // A call that can be cancelled always launches.
  const { signal } = new AbortController();
  for (const [type, length] of [
    ['f32', 7],
    ['f32', 1001],
    ['f64', 1001],
  ] as const) {
    const data = elements(type, length, (bits) => bits / 7);
    for (const total of [sum, (x, options) => dot(x, x, options)]) {
      expect([total(array(data), { signal }), total(data, { accelerator })]).toEqual([total(data), total(data)]);
    }
  }
});

test.each(['f32', 'f64', 'i16', 'u32'] as const)(
  'a short sort of %s is the same on the host and in launches',
  async (type) => {
    const { signal } = new AbortController();
    const data = elements(type, 700, (bits) => (bits % 9 ? (bits | 0) / 7 : [NaN, -0, 0, -Infinity][bits % 4]));
    const [launched, typed, plain, owned, under] = [data.slice(), data.slice(), [...data], array(data), data.slice()];
    const view = arrayView(under);
    algorithms.sort(launched, { signal });
    for (const each of [typed, plain, owned, view]) await awaited.sort(each);
    for (const sorted of [typed, plain, owned.toArray(), view.toArray()]) expect([...sorted]).toEqual([...launched]);
  },
);

test('long data is sorted and selected from through its gaps and blocks', () => {
  const keys = elements('u32', 2 ** 18 + 5, (bits) => bits);
  const [order, sorted] = [Float64Array.from(keys.keys()), keys.toSorted()];
  expectElements(topK(keys, 100).values, sorted.slice(-100).reverse());
  const bytes = Uint8Array.from(keys);
  const original = keys.slice();
  sortByKey(keys, order);
  expectElements(keys, sorted);
  expectElements(
    order.map((i) => original[i]),
    sorted,
  );
  algorithms.sort(bytes);
  expectElements(bytes, Uint8Array.from(keys).sort());
});

test('a sort that is long enough for a kernel for each pass', () => {
  const keys = elements('i32', 2 ** 21 + 3, (bits) => bits);
  const sorted = keys.toSorted();
  algorithms.sort(keys);
  expect(keys.findIndex((key, k) => key !== sorted[k])).toBe(-1);
});

test('rows are matrices', () => {
  const c = [
    [0, 0],
    [0, 0],
  ];
  matmul(
    [
      [1, 2],
      [3, 4],
    ],
    [Float64Array.of(5, 6), Float64Array.of(7, 8)],
    c,
  );
  expect(c).toEqual([
    [19, 22],
    [43, 50],
  ]);
});

test('vectors and structs are moved and combined, and their fields are numbers', () => {
  const Body = struct({ position: float2, mass: 'u8' });
  const values = [3, 1, 2, 200].map((mass, k) => ({ position: float2(k, -k - 1), mass }));
  const [bodies, other] = [array(arrayView(extent(4), Body, values.slice())), arrayView(extent(4), Body)];
  const join = (a, b) => ({ position: a.position.add(b.position), mass: a.mass + b.mass });
  expect(reduce(bodies, join, { position: float2(0, 0), mass: 100 })).toEqual({ position: float2(6, -10), mass: 306 });
  expect([sum(bodies.field('mass')), argMax(bodies.field('mass'))]).toEqual([206, 3]);
  exclusiveScan(bodies, other, join);
  expect(other.get(3)).toEqual({ position: float2(3, -6), mass: 6 });
  fill(other, values[0]);
  expect(compact(bodies, other, (body) => body.mass < 3)).toBe(2);
  expect(other.toArray()).toEqual([values[1], values[2], values[0], values[0]]);
  transpose(bodies, other, { rows: 2 });
  expect(other.get(1)).toEqual(values[2]);
  const masses = new Int32Array(4);
  map(bodies, masses, (body) => body.mass);
  sortByKey(masses, bodies);
  expect(bodies.toArray()).toEqual([1, 2, 0, 3].map((k) => values[k]));
  expect(() => sum(bodies)).toThrow(/got vectors or structs.*`field`/);
});

test('64-bit integers are exact, and binary16 is ordered as its values are', () => {
  const big = BigInt64Array.of(2n ** 63n - 1n, -5n, 2n ** 62n, -(2n ** 40n));
  expect(sum(big)).toBe([...big].reduce(add));
  expect([argMax(big), reduce(big.subarray(1), add, 1n)]).toEqual([0, 2n ** 62n - 2n ** 40n - 4n]);
  expect(() => reduce(big, add, 0n)).toThrow(/does not fit/);
  const sums = new BigInt64Array(4);
  exclusiveScan(big, sums, add);
  expect(sums).toEqual(big.map((_, i) => [...big.subarray(0, i)].reduce(add, 0n)));
  expect(topK(big, 2, { smallest: true }).values).toEqual(big.toSorted().subarray(0, 2));
  const halves = arrayView(extent(5), 'f16');
  map([1.5, NaN, -2, 0, -0.25], halves, (x) => x);
  algorithms.sort(halves);
  expectElements(halves.toArray(), [-2, -0.25, 0, 1.5, NaN]);
  expect(sum(halves.section([0], [4]))).toBe(-0.75);
});
