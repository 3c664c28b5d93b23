// Random numbers by Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (SC 2011).
// It uses only 32-bit integers, so the host and every accelerator give the same stream.
import { f32, f64HighBits, f64LowBits, kernelFunction, u32, umulHi } from '@tessamp/lang';
import { staged } from '@tessamp/lang/internal';
import { fastMath } from '@tessamp/math-fast';

/** Four unsigned 32-bit integers. */
export type PhiloxBlock = readonly [number, number, number, number];

/** Dropping a fraction would give different seeds the same numbers. */
const word = /*#__PURE__*/ staged<(value: number) => number>('philox', (stage, [value]) => {
  if (!stage.isNumber(value))
    stage.fail(
      `\`philox\` expected whole numbers, got ${stage.describe(value)}.`,
      'Pass a counter of four, and a key of two.',
    );
  const isWhole = stage.apply(
    'and',
    stage.apply('eq', stage.apply('floor', value!), value!),
    stage.apply('lt', stage.apply('abs', value!), Infinity),
  );
  stage.ensure(
    isWhole,
    '`philox` expected whole numbers, got %g. `random(seed)` takes any number as its seed.',
    value!,
  );
  return stage.apply('u32', value!);
});

/** NaN is what a mistake in computing a seed gives, and every such stream would be the same. */
const checked = /*#__PURE__*/ staged<(value: number) => number>('random', (stage, [value]) => {
  if (!stage.isNumber(value))
    stage.fail(
      `\`random\` expected numbers as its seed and stream, got ${stage.describe(value)}.`,
      'Pass a seed, such as 1.',
    );
  stage.ensure(
    stage.apply('eq', value!, value!),
    '`random` got NaN as its seed or stream. Check how that is computed.',
  );
  return value;
});

/** The bits of a number, which are the same for both zeros. */
const keyOf = /*#__PURE__*/ kernelFunction(() => [
  [checked, f64HighBits, f64LowBits],
  (value: number): readonly [number, number] =>
    checked(value) === 0 ? [0, 0] : [f64LowBits(value), f64HighBits(value)],
]);

/**
 * Gives four random unsigned 32-bit integers for each counter, on the host or in a kernel. It keeps no state: put the
 * seed in `key`, and whatever tells one draw from another in `counter`, such as the work-item and the step.
 * Each word is a whole number, and is taken modulo 2^32.
 */
export const philox: (counter: PhiloxBlock, key: readonly [number, number]) => PhiloxBlock =
  /*#__PURE__*/ kernelFunction(() => [
    [word, u32, umulHi],
    (counter: PhiloxBlock, key: readonly [number, number]): PhiloxBlock => {
      let [a, b, c, d] = [word(counter[0]), word(counter[1]), word(counter[2]), word(counter[3])];
      let [low, high] = [word(key[0]), word(key[1])];
      for (let round = 0; round < 10; round++) {
        [a, b, c, d] = [
          u32(umulHi(0xcd9e8d57, c) ^ b ^ low),
          u32(Math.imul(0xcd9e8d57, c)),
          u32(umulHi(0xd2511f53, a) ^ d ^ high),
          u32(Math.imul(0xd2511f53, a)),
        ];
        low = u32(low + 0x9e3779b9);
        high = u32(high + 0xbb67ae85);
      }
      return [a, b, c, d];
    },
  ]);

/** Turns 32 random bits into an `f32` that is uniform in [0, 1), in steps of 2^-24. It is exact everywhere. */
export const uniformFloat: (bits: number) => number = /*#__PURE__*/ kernelFunction(() => [
  [f32],
  (bits: number): number => f32(bits >>> 8) * 2 ** -24,
]);

/** A stream of random numbers. Each call moves it on. */
export interface Random {
  /** A whole number from 0 to 2^32 - 1. */
  uint(): number;
  /** An `f32` that is uniform in [0, 1), in steps of 2^-24. */
  float(): number;
  /** An `f32` from the standard normal distribution. */
  normal(): number;
}

/**
 * Makes a generator, on the host or in a kernel. Any two different seeds, or streams, give unrelated numbers, fractions
 * too. In a kernel, pass the work-item's position as the stream, which is 0 by default.
 */
export const random: (seed: number, stream?: number) => Random = /*#__PURE__*/ kernelFunction(() => [
  [philox, uniformFloat, keyOf, f32, u32, fastMath.log, fastMath.sqrt, fastMath.cos],
  (seed: number, stream: number = 0): Random => {
    const [key, lane] = [keyOf(seed), keyOf(stream)];
    let [a, b, c, d, unused, low, high] = [0, 0, 0, 0, 0, 0, 0];
    const uint = (): number => {
      if (unused === 0) {
        [a, b, c, d] = philox([low, high, lane[0], lane[1]], key);
        low = u32(low + 1);
        high = u32(low === 0 ? high + 1 : high);
      }
      const next = a;
      [a, b, c] = [b, c, d];
      unused = (unused + 3) & 3;
      return next;
    };
    // Box and Muller's method. An odd word is never 0, and all its 32 bits reach the tails.
    const normal = (): number => {
      const radius = fastMath.sqrt(f32(-2 * fastMath.log(f32(u32(uint() | 1)) * 2 ** -32)));
      return f32(radius * fastMath.cos(f32(uniformFloat(uint()) * f32(2 * Math.PI))));
    };
    return { uint, float: () => uniformFloat(uint()), normal };
  },
]);
