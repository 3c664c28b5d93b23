// Seeded orders. They are computed, not stored, since a launch may have four thousand million work-items.

/** A bijection on 32-bit integers in which each bit of the input affects each bit of the output. */
export function mix(x: number): number {
  x = Math.imul(x ^ (x >>> 16), 0x85eb_ca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2_ae35);
  return x ^ (x >>> 16);
}

/** Where `position` goes in the permutation of `0 … count - 1` that `key` picks. */
export function permute(position: number, count: number, key: number): number {
  if (count === 1) return 0;
  const bits = 32 - Math.clz32(count - 1);
  const mask = -1 >>> (32 - bits);
  const shift = (bits + 1) >> 1;
  // Each round is a bijection below the next power of two, so repeating them must come back below `count`.
  do {
    for (let round = 0; round < 3; round++) {
      const roundKey = mix((key + round) | 0);
      position = (Math.imul(position, (roundKey >>> 7) | 1) + roundKey) & mask;
      position = (position ^ (position >>> shift)) >>> 0;
    }
  } while (position >= count);
  return position;
}
