// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (SC 2011).
// It uses only 32-bit integers, so the host and every accelerator give the same stream.
import { f32, kernelFunction, u32, umulHi } from '@tessamp/lang';

/** Four unsigned 32-bit integers. */
export type PhiloxBlock = readonly [number, number, number, number];

/**
 * Gives four random unsigned 32-bit integers for each counter, on the host or in a kernel. It keeps no state: put the
 * seed in `key`, and whatever tells one draw from another in `counter`, such as the work-item and the step.
 * Each word is taken modulo 2^32.
 */
export const philox: (counter: PhiloxBlock, key: readonly [number, number]) => PhiloxBlock =
  /*#__PURE__*/ kernelFunction(() => [
    [u32, umulHi],
    (counter: PhiloxBlock, key: readonly [number, number]): PhiloxBlock => {
      let [a, b, c, d] = [u32(counter[0]), u32(counter[1]), u32(counter[2]), u32(counter[3])];
      let [low, high] = [u32(key[0]), u32(key[1])];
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
