import { arrayView, extent, openAccelerator, parallelForEach } from 'tessamp';
import { expect, test } from 'vitest';
import { describeOnDevice } from '../../backend-webgpu/test/support.js';
import { map, philox, random, uniformFloat } from '../src/index.js';

const ONES = 0xffffffff;

/** The counter, the key and the result, from `kat_vectors` of the authors' Random123. */
const KNOWN = [
  [0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
  [ONES, ONES, ONES, ONES, ONES, ONES, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
  [
    0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09, 0x94fdcceb, 0x5001e420,
    0x24126ea1,
  ],
];

test.each(KNOWN)('the host gives known answer %#', (a, b, c, d, low, high, ...expected) => {
  expect(philox([a, b, c, d], [low, high])).toEqual(expected);
  expect(philox([a | 0, b | 0, c | 0, d | 0], [low | 0, high | 0])).toEqual(expected);
});

test('uniformFloat covers [0, 1) in steps of 2^-24', () => {
  expect([0, 255, 256, 2 ** 31, ONES, -1].map(uniformFloat)).toEqual([0, 0, 2 ** -24, 0.5, 1 - 2 ** -24, 1 - 2 ** -24]);
});

test('fractions are refused, on the host and in a kernel', async () => {
  expect(() => philox([0, 0, 0, 0], [0.25, 0])).toThrow(/whole numbers, got 0.25/);
  const drawn = map(Float32Array.of(0.75), new Uint32Array(1), () => [
    [philox],
    (x) => philox([x, 0, 0, 0], [1, 2])[0],
  ]);
  await expect(drawn).rejects.toThrow(/whole numbers, got 0.75/);
});

test('seeds and streams that differ at all give different numbers, with the right moments', () => {
  const seeds = [0, 0.25, 0.75, 1, -1, 2 ** 32, 2 ** 32 + 1, 1e-300, Infinity];
  const words = seeds.flatMap((seed) => seeds.map((stream) => random(seed, stream).uint()));
  expect(new Set(words).size).toBe(seeds.length ** 2);
  const generator = random(5);
  const moment = (draw, power) => Array.from({ length: 20_000 }, draw).reduce((all, x) => all + x ** power, 0) / 20_000;
  expect(moment(generator.float, 2)).toBeCloseTo(1 / 3, 1);
  expect([1, 2, 4].map((power) => Math.abs(Math.round(moment(generator.normal, power) * 3)))).toEqual([0, 3, 9]);
});

test('a kernel draws what the host draws', async () => {
  const draw = (generator) => {
    let total = 0;
    for (let k = 0; k < 5; k++) total += (generator.uint() % 1000) + generator.float() + generator.normal();
    return total;
  };
  const [seed, drawn] = [0.1, new Float64Array(50)];
  await map(drawn, drawn, () => [[random, draw, seed], (_, i) => draw(random(seed, i))]);
  expect(drawn).toEqual(drawn.map((_, i) => draw(random(seed, i))));
});

async function expectTheSameStream(name) {
  const { defaultView } = await openAccelerator(name);
  const known = arrayView(extent(3, 10), Uint32Array.from(KNOWN.flat()));
  const [answers, floats] = [arrayView(extent(3, 4), 'u32'), arrayView(extent(101), 'f32')];
  const seed = 0xdeadbeef;
  parallelForEach(defaultView, extent(3), () => [
    [known, answers, philox],
    ([i]) => {
      const word = (k) => known.get(i, k);
      const block = philox([word(0), word(1), word(2), word(3)], [word(4), word(5)]);
      for (let k = 0; k < 4; k++) answers.set(i, k, block[k]);
    },
  ]);
  parallelForEach(defaultView, floats.extent, () => [
    [floats, philox, uniformFloat, seed],
    ([i]) => floats.set(i, uniformFloat(philox([i, -i, 0, 0], [seed, 1])[2])),
  ]);
  expect([...(await answers.toArrayAsync())]).toEqual(KNOWN.flatMap((row) => row.slice(6)));
  expect(await floats.toArrayAsync()).toEqual(
    new Float32Array(101).map((_, i) => uniformFloat(philox([i, -i, 0, 0], [seed, 1])[2])),
  );
}

test.each(['wasm', 'reference', 'gpujs'])('%s gives the known answers and the same stream', expectTheSameStream);

describeOnDevice('webgpu', () => {
  test('gives the known answers and the same stream', () => expectTheSameStream('webgpu'));
});

test('NaN is no seed, and no stream', () => {
  expect(() => random(NaN)).toThrow(/NaN as its seed/);
  expect(() => random(1, NaN)).toThrow(/NaN as its seed or stream/);
});
