import { arrayView, extent, openAccelerator, parallelForEach } from 'tessamp';
import { expect, test } from 'vitest';
import { describeOnDevice } from '../../backend-webgpu/test/support.js';
import { philox, uniformFloat } from '../src/index.js';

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
