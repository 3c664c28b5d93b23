// A gang in which one lane fails a guard is redone as a whole, so every lane must still have each effect once.
import { arrayView, atomicFetchAdd, extent, parallelForEach } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { forcedWasmAccelerator } from '../src/internal.js';

const [ROWS, COLUMNS] = [9, 37];
const OUTLIERS = [2 ** 31 - 1, -(2 ** 31), 2 ** 27, -(2 ** 26) - 1];
const sum = 'let s = 0; for (let k = 0; k < 9; k++) s += a.get(k, x) * a.get(y, k);';

describe.each([0, 1, 4, 8])('with %d vectors', (vectors) => {
  const on = forcedWasmAccelerator(1, vectors).defaultView;
  test.each([
    `${sum} out.set(y, x, Math.sign(s - 9))`,
    `if (x % 5 === 0) return out.set(y, x, -1); ${sum} out.set(y, x, +(s > 9))`,
    `${sum} if (x & 1) atomicFetchAdd(out.ref(y, x), 1); atomicFetchAdd(out.ref(y, x), +(s > 9))`,
    `${sum} if (x & 1) { if (s > 9) out.set(y, x, out.get(y, x) + 1); } else out.set(y, x, out.get(y, x) + Math.sign(s))`,
    'let c = 0; if (y & 1) for (let n = a.get(y, x); n > 1 && c < 60; c++) n = n & 1 ? 3 * n + 1 : n >> 1; out.set(y, x, c)',
    'let s = 0; for (let k = 0; k < x % 9; k++) { s += a.get(k, x); if (s > 12) break; } out.set(y, x, Math.min(s, 99))',
  ])('%s', (body) => {
    const values = Int32Array.from({ length: ROWS * COLUMNS }, (_, k) =>
      k % 41 === 7 ? OUTLIERS[k & 3] : (k * 7) % 9,
    );
    const a = arrayView(extent(ROWS, COLUMNS), values);
    const make = new Function(
      'a',
      'out',
      'atomicFetchAdd',
      `return () => [[a, out, atomicFetchAdd], ([y, x]) => { ${body} }]`,
    );
    const [got, wanted] = [0, 1].map(() => arrayView(a.extent, new Int32Array(values.length)));
    parallelForEach(on, a.extent, make(a, got, atomicFetchAdd));
    for (const index of a.extent.indices()) make(a, wanted, atomicFetchAdd)()[1](index);
    expect(got.toArray()).toEqual(wanted.toArray());
  });
});
