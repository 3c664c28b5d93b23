import { forcedWasmAccelerator } from '@tessamp/backend-wasm/internal';
import { extent, parallelForEach } from 'tessamp';
import { expect, test } from 'vitest';
import { expectSameAsReference, filled, reals, zeros } from './support.js';

const small = (...lengths) => filled(Int32Array, lengths, (word) => word % 13);

test.each([1, 3, 4, 17, 64, 1001])('loops that lanes leave one by one, over %i work-items', async (n) => {
  await expectSameAsReference(async (launch) => {
    const [v, out] = [small(n), zeros(Int32Array, 2, n)];
    await launch(v.extent, () => [
      [v, out],
      ([i]) => {
        const limit = v.get(i);
        let [sum, last] = [0, -1];
        outer: for (let a = 0; a < limit; a++) {
          for (let b = i % 3; b < 9; b += 2) {
            if ((a + b + i) % 7 === 0) continue outer;
            if (a * b > 40) break outer;
            if (b === limit) continue;
            if (sum > 150) {
              out.set(1, i, b);
              return;
            }
            sum += a + b;
            last = b;
          }
          switch (limit % 4) {
            case 0:
              sum++;
              break;
            case 1:
              continue;
            default:
              last += 2;
          }
          sum += 3;
        }
        out.set(0, i, sum * 16 + last);
      },
    ]);
    return [out];
  });
});

test('a branch that the gang takes together, inside one that it does not', async () => {
  for (const rounds of [0, 3]) {
    await expectSameAsReference(async (launch) => {
      const [v, out] = [small(333), zeros(Int32Array, 333)];
      await launch(v.extent, () => [
        [v, out, rounds],
        ([i]) => {
          let x = i;
          if (v.get(i) > 4) {
            for (let k = 0; k < 10; k++) {
              if (k === rounds) break;
              x += v.get(k);
              if (x % 5 === 0) break;
            }
          } else out.set(i, x++);
          out.set(i, out.get(i) + x);
        },
      ]);
      return [out];
    });
  }
});

test('local arrays with indices that differ between lanes', async () => {
  await expectSameAsReference(async (launch) => {
    const [v, out] = [reals(207, 7), zeros(Float32Array, 207, 7)];
    await launch(extent(207), () => [
      [v, out],
      ([i]) => {
        const sorted = new Float32Array(7);
        for (let k = 0; k < 7; k++) {
          let at = k;
          for (; at > 0 && sorted[at - 1] > v.get(i, k); at--) sorted[at] = sorted[at - 1];
          sorted[at] = v.get(i, k);
        }
        for (let k = 0; k < 7; k++) out.set(i, k, sorted[k]);
      },
    ]);
    return [out];
  });
});

test('counted loops of every form end where they should', async () => {
  await expectSameAsReference(async (launch) => {
    const [v, out] = [small(150), zeros(Int32Array, 130)];
    await launch(out.extent, () => [
      [v, out],
      ([i]) => {
        let sum = 0;
        for (let k = i + 1; k <= i + 3; k++) sum = (sum * 3 + v.get(k)) | 0;
        for (let k = 7; k > 0; k -= 3) sum = (sum * 3 + v.get(i + k)) | 0;
        for (let k = 6; k >= 0; k -= 3) sum = (sum * 3 + k) | 0;
        for (let k = 3; k < 3; k++) sum = 0;
        let k = 0;
        for (; k < 5; k += 2) if (v.get(i + k) === 2) break;
        for (let s = 16; s > 0; s >>= 1) sum ^= v.get(i + s);
        out.set(i, sum + k);
      },
    ]);
    return [out];
  });
});

test('a loop around a number is not unrolled where its bounds may wrap', async () => {
  const [counts] = await expectSameAsReference(async (launch) => {
    const [middles, out] = [filled(Int32Array, [64], (_, k) => (k % 2 ? 2 ** 31 - 1 : 5)), zeros(Int32Array, 64)];
    await launch(out.extent, () => [
      [middles, out],
      ([i]) => {
        const middle = middles.get(i);
        let passes = 0;
        for (let k = (middle - 1) | 0; k < ((middle + 2) | 0); k++) {
          if (passes > 4) break;
          passes++;
        }
        out.set(i, passes);
      },
    ]);
    return [out];
  });
  expect(counts.slice(0, 2)).toEqual([3, 0]);
});

test('rows whose loops have different lengths never share a gang, however wide', async () => {
  const [steps, out] = [zeros(Int32Array, 4), zeros(Int32Array, 8, 4)];
  for (let k = 0; k < 4; k++) steps.set(k, k + 1);
  parallelForEach(forcedWasmAccelerator(1, 8).defaultView, out.extent, () => [
    [steps, out],
    ([row, col]) => {
      let sum = 0;
      for (let k = 0; k < row; k++) sum += steps.get((col + 1) % steps.extent[0]);
      out.set(row, col, sum);
    },
  ]);
  expect([...out.toArray()]).toEqual(Array.from({ length: 32 }, (_, k) => (k >> 2) * (((k + 1) % 4) + 1)));
});
