import { atomicFetchAdd, atomicFetchMax } from 'tessamp';
import { describe, test } from 'vitest';
import { expectSameAsReference, filled, reals, zeros } from './support.js';

const small = (...lengths) => filled(Int32Array, lengths, (word) => word % 13);

test.each([2, 6, 16])('a matrix product in tiles of side %i', async (side) => {
  await expectSameAsReference(async (launch) => {
    const w = 2 * side;
    const [a, b, c] = [reals(side, w), reals(w, 3 * side), zeros(Float32Array, side, 3 * side)];
    await launch(c.extent.tile(side, side), () => [
      [a, b, c, w, side],
      (t) => {
        const [row, col] = t.local;
        const [blockA, blockB] = [t.tileStatic('f32', side, side), t.tileStatic('f32', side, side)];
        let sum = 0;
        for (let start = 0; start < w; start += side) {
          blockA.set(row, col, a.get(t.global[0], start + col));
          blockB.set(row, col, b.get(start + row, t.global[1]));
          t.barrier.wait();
          for (let k = 0; k < side; k++) sum += blockA.get(row, k) * blockB.get(k, col);
          t.barrier.wait();
        }
        c.set(t.global, sum);
      },
    ]);
    return [c];
  });
});

describe.each([1, 7, 64])('in tiles of %i', (size) => {
  test('guards on the local index, with values carried past those that skip them', async () => {
    await expectSameAsReference(async (launch) => {
      const [v, out] = [small(5 * size), zeros(Int32Array, 5 * size)];
      await launch(v.extent.tile(size), () => [
        [v, out, size],
        (t) => {
          const [local] = t.local;
          const shared = t.tileStatic('i32', size);
          let [sum, mark] = [v.get(t.global), v.get(t.global) > 6];
          for (let offset = 1; offset < size; offset *= 2) {
            shared.set(local, sum);
            t.barrier.wait();
            if (local >= offset) sum += shared.get(local - offset);
            if (local === offset) mark = true;
            if (local <= offset - 3 && local > 1) sum++;
            if (local < -offset || local > 2147483647) sum = -1;
            t.barrier.wait();
          }
          out.set(t.global, mark ? -sum : sum);
        },
      ]);
      return [out];
    });
  });

  test('exits that the tile agrees on through memory, and ones after the last barrier that it does not', async () => {
    await expectSameAsReference(async (launch) => {
      const [v, out] = [small(9 * size), zeros(Float64Array, 9 * size)];
      await launch(v.extent.tile(size), () => [
        [v, out, atomicFetchMax],
        (t) => {
          const [local] = t.local;
          const largest = t.tileStatic('i32', 1);
          const history = [0, 0, 0];
          let value = v.get(t.global);
          if (t.tile[0] === 4) return;
          for (let round = 0; ; round++) {
            if (local === 0) largest.set(0, 0);
            t.barrier.wait();
            atomicFetchMax(largest.ref(0), value);
            t.barrier.wait();
            const most = largest.get(0);
            t.barrier.wait();
            if (most < 3) break;
            if (value < most) continue;
            history[round % 3] += value;
            value >>= 1;
          }
          if (t.tile[0] % 2 === 0) {
            t.barrier.wait();
            if (local % 3 === 1) return;
            value += 100;
          }
          if (value === 1) return;
          out.set(t.global, value + history[0] + 2 * history[1] + 3 * history[2]);
        },
      ]);
      return [out];
    });
  });

  test('loops that stride through memory by the width of the tile', async () => {
    await expectSameAsReference(async (launch) => {
      const [v, sums, counts] = [small(4 * 10 * size), zeros(Int32Array, 4 * size), zeros(Int32Array, 13)];
      await launch(sums.extent.tile(size), () => [
        [v, sums, counts, size, atomicFetchAdd],
        (t) => {
          const start = t.tileOrigin[0] * 10 + t.local[0];
          let sum = 0;
          for (let k = 0; k < 10; k++) sum = (sum * 3 + v.get(start + k * size)) | 0;
          for (let at = t.local[0]; at < 9 * size + 3; at += size) atomicFetchAdd(counts.ref(v.get(at)), 1);
          sums.set(t.global, sum);
        },
      ]);
      return [sums, counts];
    });
  });
});
