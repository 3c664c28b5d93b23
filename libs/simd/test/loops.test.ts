import { explain, extent } from 'tessamp';
import { expect, test } from 'vitest';
import { expectSameAsReference, filled, one, reals, zeros } from './support.js';

test('work-items that walk their own rows read and write every element, whatever the length of a row', async () => {
  await expectSameAsReference(async (launch) => {
    const outputs = [];
    for (const width of [0, 3, 12, 13, 70]) {
      const whole = reals(43, width + 2);
      const [rows, flat] = [whole.section([1, 1], extent(41, width)), reals(41 * width)];
      const [running, totals] = [zeros(Float32Array, 41, width), zeros(Float32Array, 41)];
      await launch(totals.extent, () => [
        [rows, flat, running, totals, width],
        ([y]) => {
          let total = 0;
          for (let x = 0; x < width; x++) running.set(y, x, (total += rows.get(y, x)));
          for (let x = 1; x < width; x++) total = total * 0.5 + flat.get((40 - y) * width + x) * rows.get(y, x - 1);
          totals.set(y, total);
        },
      ]);
      outputs.push(running, totals);
    }
    return outputs;
  });
});

test('rows of a gang share the loads of a product with a transpose, and of a transpose', async () => {
  await expectSameAsReference(async (launch) => {
    const outputs = [];
    for (const [height, width, depth] of [
      [19, 35, 22],
      [1, 70, 9],
    ]) {
      const [a, b] = [reals(height, depth), reals(width * depth)];
      const [product, turned] = [zeros(Float32Array, height, width), zeros(Float32Array, width, height)];
      await launch(product.extent, () => [
        [a, b, product, depth],
        ([y, x]) => {
          let total = 0;
          for (let k = 0; k < depth; k++) total += a.get(y, k) * b.get(x * depth + k);
          product.set(y, x, total);
        },
      ]);
      await launch(product.extent, () => [[product, turned], ([y, x]) => turned.set(x, y, product.get(y, x))]);
      await launch(product.extent, () => [[product, turned], ([y, x]) => product.set(y, x, -turned.get(x, y))]);
      outputs.push(product, turned);
    }
    return outputs;
  });
});

test('a search keeps the position at which each work-item stopped, and reads one element for all of them', async () => {
  const search = (keys, list, found) => () => [
    [keys, list, found],
    ([i]) => {
      let k = 0;
      while (k < list.extent[0] && list.get(k) !== keys.get(i)) k++;
      found.set(i, k);
    },
  ];
  const data = () => [
    filled(Int32Array, [5001], (word) => word % 50),
    filled(Int32Array, [40], (word) => word % 50, 7),
    zeros(Int32Array, 5001),
  ];
  const [positions] = await expectSameAsReference(async (launch) => {
    const views = data();
    await launch(extent(5001), search(...views));
    return [views[2]];
  });
  const [keys, list] = data().map((view) => view.toArray());
  expect(positions).toEqual(Array.from(keys, (key) => (list.includes(key) ? list.indexOf(key) : 40)));
  expect(explain(one, extent(5001), search(...data())).remarks.join('\n')).toMatch(/`list` .* same for all lanes/);
});

test('a load that a loop does not change is not made when the loop does not run', async () => {
  await expectSameAsReference(async (launch) => {
    const outputs = [];
    for (const count of [0, 11]) {
      const [points, near] = [reals(count && 999, 3), zeros(Float32Array, 999)];
      await launch(near.extent, () => [
        [points, near, count],
        ([i]) => {
          let total = 1;
          for (let j = 0; j < count; j++) total += Math.abs(points.get(j, 2) - points.get(i, 2));
          near.set(i, total);
        },
      ]);
      outputs.push(near);
    }
    return outputs;
  });
});
