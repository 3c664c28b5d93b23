import { expect, test } from 'vitest';
import {
  arrayView,
  copy,
  direct3d,
  extent,
  float2,
  parallelForEach,
  parallelForEachAsync,
  struct,
} from '../src/index.js';

function thrownBy(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
}

/** The file and line of its caller, as the engine has them. */
const here = () => /([^/]+:\d+):\d+\)?$/.exec(new Error().stack.split('\n')[2])[1];

test('an error in a kernel says where that was launched', async () => {
  const v = arrayView(new Int32Array(4));
  const [unlisted, overrun] = [() => [[], (i) => v.get(i)], () => [[v], ([i]) => v.set(i + 1, 0)]];
  for (const kernel of [unlisted, overrun]) {
    const [blocking, first] = [thrownBy(() => parallelForEach(v.extent, kernel)), here()];
    v.refresh();
    const [future, second] = [parallelForEachAsync(v.extent, kernel), here()];
    for (const [error, place] of [
      [blocking, first],
      [await future.catch((error) => error), second],
    ]) {
      expect(error.message).toMatch(new RegExp(`\nThe kernel was launched at [^\n]*${place}:\\d+$`));
      expect(error.stack).toContain(error.message);
    }
    v.refresh();
  }
});

test('so does one that comes after the launch has returned', async () => {
  const v = arrayView(new Int32Array(1_000_000));
  const kernel = () => [[v], ([i]) => v.set(i + 1, Math.sin(i))];
  const [future, place] = [parallelForEachAsync(v.extent, kernel), here()];
  await expect(future).rejects.toThrow(new RegExp(`\nThe kernel was first launched at [^\n]*${place}:\\d+$`));
});

test("a bad call of a direct3d function is shown in the user's code", () => {
  const v = arrayView(new Float32Array(4));
  const missing = () => [[v, direct3d], ([i]) => v.set(i, direct3d.clamp(i, 1))];
  const mistyped = () => [[v, direct3d], (at) => v.set(at, direct3d.smoothstep(at, 1, 2))];
  expect(thrownBy(() => parallelForEach(v.extent, missing)).location.excerpt).toContain('.clamp(i, 1)');
  expect(thrownBy(() => parallelForEach(v.extent, mistyped)).message).toMatch(/smoothstep\(at, 1, 2\)[^]*`at\[0\]`/);
});

test('a view of frozen data can be read, and refuses a write at once', () => {
  const { freeze } = Object;
  const Point = struct({ x: 'f32' });
  const views = [
    arrayView(freeze([1, 2])),
    arrayView(extent(2), freeze([1, 2])),
    arrayView([[0, 0], freeze([1, 2])]).project(1),
    arrayView(extent(2), 'i32', freeze([1, 2])),
    arrayView(extent(2), float2, freeze([float2(1, 0), float2(2, 0)])).field('x'),
    arrayView(extent(2), Point, freeze([{ x: 1 }, freeze({ x: 2 })])).field('x'),
  ];
  const out = arrayView(new Float64Array(2));
  for (const v of views) {
    expect(() => parallelForEach(v.extent, () => [[v], (i) => v.set(i, 0)])).toThrow(/read-only[^]*frozen/);
    expect(() => v.set(0, 0)).toThrow(/frozen/);
    expect(() => copy([0, 0], v)).toThrow(/frozen/);
    parallelForEach(v.extent, () => [[v, out], (i) => out.set(i, v.get(i))]);
    expect([...out.toArray()]).toEqual([1, 2]);
  }

  const [rows, points] = [freeze([[1, 2]]), freeze([{ x: 1 }, { x: 2 }])];
  for (const v of [arrayView(rows).project(0), arrayView(extent(2), Point, points).field('x')]) {
    parallelForEach(v.extent, () => [[v], (i) => v.set(i, 7)]);
  }
  expect([rows, points]).toEqual([[[7, 7]], [{ x: 7 }, { x: 7 }]]);
});
