// The stated order of combination fixes the bits of a float collective, and a fold does not pass for an operation.
import { arrayView, CompileError, extent, KernelError, openAccelerator, parallelForEach } from 'tessamp';
import { expect, test } from 'vitest';

const add = (a, b) => Math.fround(a + b);
const chunks = (values, size) =>
  Array.from({ length: Math.ceil(values.length / size) }, (_, k) => values.slice(k * size, (k + 1) * size));
const inPairs = (values) =>
  values.length === 1 ? values[0] : inPairs(chunks(values, 2).map((pair) => pair.reduce(add)));
const byHalves = (values) =>
  values.length % 2
    ? inPairs(values)
    : byHalves(values.slice(0, values.length / 2).map((x, k) => add(x, values[k + values.length / 2])));

function inColumns(values) {
  if (values.length % 64) return byHalves(values);
  const stride = values.length / 8;
  const eighths = values.slice(0, stride).map((_, k) => byHalves(values.filter((_, i) => i % stride === k)));
  return byHalves([0, 1, 2, 3].map((column) => eighths.filter((_, i) => i % 4 === column).reduce(add)));
}

function inFours(values) {
  const groups = chunks(values, 4).map((group) => group.map((_, k) => group.slice(0, k + 1).reduce(add)));
  const before = groups.length > 1 ? inFours(groups.map((group) => group.at(-1))) : [];
  return groups.flatMap((group, k) => group.map((total) => (k > 0 ? add(before[k - 1], total) : total)));
}

test.each(['reference', 'wasm'])('%s adds in the stated order', async (name) => {
  const { defaultView } = await openAccelerator(name);
  for (const size of [22, 96, 256]) {
    const values = Array.from({ length: size }, (_, k) => Math.fround(Math.sin(k * k) * 10 ** (k % 5)));
    const [input, output] = [arrayView(Float32Array.from(values)), arrayView(extent(3, size), 'f32')];
    parallelForEach(defaultView, input.extent.tile(size), () => [
      [input, output],
      (t) => {
        const [x, [i]] = [input.get(t), t.local];
        output.set(
          0,
          i,
          t.reduce(x, (a, b) => a + b),
        );
        output.set(
          1,
          i,
          t.reduce(x, (a, b) => (a === 0 ? b : a + b)),
        );
        output.set(
          2,
          i,
          t.inclusiveScan(x, (a, b) => a + b),
        );
      },
    ]);
    expect([output.get(0, 1), output.get(1, 1)]).toEqual([inColumns(values), inPairs(values)]);
    expect([...output.project(2).toArray()]).toEqual(inFours(values));
  }
});

async function collect(name, values, op, method = 'reduce') {
  const { defaultView } = await openAccelerator(name);
  const [input, output] = [arrayView(values), arrayView(values.slice())];
  parallelForEach(defaultView, input.extent.tile(values.length), () => [
    [input, output, op, method],
    (t) => output.set(t, t[method](input.get(t), op)),
  ]);
  return output.get(values.length - 1);
}

test.each([
  (s, x) => s + x * x,
  (n) => n + 1,
  (s, x) => s + Math.abs(x),
  (s, x) => s + Math.exp(x),
  (n, x) => (x > 100 ? n + 1 : n),
  (m, x) => Math.max(m, Math.abs(x)),
  (p, x) => p * (1 + x),
  (h, x) => h * 31 + x,
  (a, b) => a - b,
  (a, b) => (a + b) / 2,
])('the compiler refuses the fold %s', async (op) => {
  for (const method of ['reduce', 'inclusiveScan']) {
    const run = collect('wasm', Float32Array.of(1, 1, 1, 1), op, method);
    await expect(run).rejects.toThrow(CompileError);
    await expect(run).rejects.toThrow(/not associative: op\(op\(/);
  }
});

test('a fold is found through captured numbers and in a tuple', () => {
  const [out, mean] = [arrayView(new Float32Array(4)), 0.5];
  const kernels = [
    () => [
      [out, mean],
      (t) =>
        out.set(
          t,
          t.reduce(out.get(t), (s, x) => s + (x - mean) ** 2),
        ),
    ],
    () => [[out], (t) => out.set(t, t.reduce([out.get(t), 0], (s, x) => [s[0] + x[0], s[1] + x[0] * x[0]])[1])],
  ];
  for (const kernel of kernels) expect(() => parallelForEach(out.extent.tile(4), kernel)).toThrow(/not associative/);
});

test.each([
  (a, b) => Math.min(a + b, 255),
  (a, b) => (a + b >= 8 ? a + b - 8 : a + b),
  (a, b) => (a + b) % 5,
  (a, b) => a + b - a * b,
  (a, b) => a + (b - 1),
  (a, b) => Math.hypot(a, b),
  (a, b) => Math.abs(a) + Math.abs(b),
  (a, b) => a || b,
  (_, b) => b,
  (a, b) => {
    while (b > 0) [a, b] = [b, a % b];
    return a;
  },
])('%s is associative on its data, and passes', async (op) => {
  const values = Float32Array.of(6, 4, 2, 6, 4);
  for (const name of ['wasm', 'reference']) expect(await collect(name, values, op)).toBeCloseTo(values.reduce(op), 4);
});

test('the checker tries any other operation on the real values', async () => {
  const run = collect('reference', Int32Array.of(1, 2, 3, 4), (a, b) => a * b + 1);
  await expect(run).rejects.toThrow(KernelError);
  await expect(run).rejects.toThrow(/not associative: op\(op\((1, 2\), 3\) is 10|2, 3\), 4\) is 29)/);
});

test('a wrong call names what is missing', () => {
  const out = arrayView(new Int32Array(4));
  const launch = (kernel) => () => parallelForEach(out.extent.tile(4), kernel);
  expect(launch(() => [[out], (t) => out.set(t, t.exclusiveScan(1, Math.max))])).toThrow(/gets `initial`/);
  expect(launch(() => [[out], (t) => out.set(t, t.reduce(1, Math.max, 0))])).toThrow(/no initial value/);
  expect(
    launch(() => [
      [out],
      (t) =>
        out.set(
          t,
          t.reduce(1, (a, b, i) => a + b * i),
        ),
    ]),
  ).toThrow(/gets no index/);
});
