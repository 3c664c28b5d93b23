import { extent } from '@tessamp/extent';
import { AmpError } from '@tessamp/lang';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { array, arrayView, CompletionFuture, copy, copyAsync } from '../src/index.js';

describe.each([
  ['copy', copy],
  ['copyAsync', copyAsync],
])('%s', (_, run) => {
  it('takes any iterable of numbers, and converts them', async () => {
    const view = arrayView(extent(3), 'u8c');
    for (const source of [[1.5, 300, -4], Float64Array.of(1.5, 300, -4), new Set([1.5, 300, -4]).values()]) {
      await run([0, 0, 0], view);
      await run(source, view);
      expect([...view.toArray()]).toEqual([2, 255, 0]);
    }
    expect(() => run([1, '2'], view)).toThrow(/"2" at \[1\]/);
    expect(() => run('123', view)).toThrow(AmpError);
  });

  it('refuses a longer source, even an endless one, and changes nothing', () => {
    const view = arrayView(Int32Array.of(1, 2));
    const endless = { [Symbol.iterator]: () => ({ next: () => ({ value: 7 }) }) };
    for (const source of [[7, 7, 7], new Int32Array(3), endless])
      expect(() => run(source, view)).toThrow(/more than the 2/);
    expect([...view.toArray()]).toEqual([1, 2]);
  });

  it('fills the start from a shorter source, but not of a view above rank 1', async () => {
    for (const target of [array(extent(2, 2), [1, 2, 3, 4]), arrayView([1, 2, 3, 4])]) {
      await run([], target);
      await run([9], target);
      expect([...target.toArray()]).toEqual([9, 2, 3, 4]);
    }
    expect(() => run([9], arrayView(extent(2, 2), 'f32'))).toThrow(/needs all of its 4 elements, got 1/);
  });

  it('writes exactly its own size to the host', async () => {
    const view = arrayView(Float32Array.of(1.5, 2.5));
    const targets = [Float32Array.of(7, 7, 7), Int16Array.of(7, 7, 7), [7, 7, 7], []];
    for (const target of targets) await run(view, target);
    expect(targets.map((target) => [...target])).toEqual([
      [1.5, 2.5, 7],
      [1, 2, 7],
      [1.5, 2.5, 7],
      [1.5, 2.5],
    ]);
    expect(() => run(view, new Float32Array(1))).toThrow(/room for 1 elements/);
  });

  it("is right when the host side is the view's own memory", async () => {
    const data = Int32Array.of(0, 1, 2, 3, 4, 5);
    const column = arrayView(extent(3, 2), data).section([0, 0], [3, 1]);
    await run(data.subarray(1, 4), column);
    expect([...data]).toEqual([1, 1, 2, 3, 3, 5]);
    await run(column, data.subarray(1));
    expect([...data]).toEqual([1, 1, 2, 3, 3, 5]);
  });

  it('needs equal extents, equal types and a writable destination', () => {
    const source = array(extent(2, 3), 'i32');
    expect(() => run(source, array(extent(3, 2), 'i32'))).toThrow(/\(2, 3\) and \(3, 2\)/);
    expect(() => run(source, arrayView(extent(6), 'i32'))).toThrow(/equal extents/);
    expect(() => run(source, array(extent(2, 3), 'u32'))).toThrow(/'i32' elements to 'u32'/);
    expect(() => run(source, array(source).asReadonly())).toThrow(/read-only/);
    expect(() => run([1], [2])).toThrow(/at least one side/);
  });

  it('acts as if the source were read first, whichever way the two sides overlap', async () => {
    const corner = fc.tuple(fc.nat(2), fc.nat(2));
    const makers = fc.constantFrom(
      (data) => Array(2).fill(arrayView(extent(4, 4), data)),
      (data) => Array(2).fill(array(extent(4, 4), data)),
      (data) => [arrayView(extent(4, 4), data), arrayView(extent(4, 4), data)],
      (data) => [arrayView([0, 4, 8, 12].map((k) => data.subarray(k, k + 4))), arrayView(extent(4, 4), data)],
    );
    await fc.assert(
      fc.asyncProperty(corner, corner, makers, async (from, to, make) => {
        const expected = Array.from({ length: 16 }, (_, k) => k);
        const [source, destination] = make(Int32Array.from(expected));
        await run(source.section(from, [2, 2]), destination.section(to, [2, 2]));
        for (const k of [0, 1, 4, 5]) expected[4 * to[0] + to[1] + k] = 4 * from[0] + from[1] + k;
        expect([[...source.toArray()], [...destination.toArray()]]).toEqual([expected, expected]);
      }),
    );
  });

  it('copies nothing between empty things', async () => {
    const [view, owned, list] = [arrayView(new Int32Array(4)).section([4]), array(extent(0), 'i32'), []];
    for (const [from, to] of [
      [view, owned],
      [owned, view],
      [[], view],
      [owned, list],
      [owned, new Float32Array(0)],
    ])
      await run(from, to);
    expect([list, owned.toArray()]).toEqual([[], new Int32Array(0)]);
    expect(() => run([1], owned)).toThrow(/more than the 0/);
  });

  it('takes rows, and fills them', async () => {
    const [view, rows] = [arrayView(extent(2, 2), 'i32'), [new Float32Array(2), new Float32Array(2)]];
    await run(
      [
        [1, 2.5],
        [3, 4],
      ],
      view,
    );
    await run(view, rows);
    expect(rows).toEqual([Float32Array.of(1, 2), Float32Array.of(3, 4)]);
    expect(() => run([[1, 2, 3, 4]], view)).toThrow(/rows that fit the extent \(2, 2\)/);
  });
});

it('gives a future that is awaited, chained and waited for', async () => {
  const future = copyAsync([1], arrayView(extent(1), 'i32'));
  expect([future.get(), future.wait(), future.waitFor(0), future.waitUntil(new Date()), future.valid()]).toEqual([
    undefined,
    undefined,
    'ready',
    'ready',
    true,
  ]);
  expect(await future.finally(() => {}).then(() => 5)).toBe(5);
  expect(() => future.waitFor(NaN)).toThrow(AmpError);
  expect(new CompletionFuture().valid()).toBe(false);
  expect(() => new CompletionFuture().get()).toThrow(/no operation/);
});

it('an array of a type converts the numbers of a typed array, and takes the bytes of a buffer', () => {
  expect([...array(extent(2), 'f32', Float64Array.of(1, 2)).toArray()]).toEqual([1, 2]);
  expect([...array(extent(2), 'f32', Int32Array.of(1, 2)).toArray()]).toEqual([1, 2]);
  expect([...array(extent(2), 'f32', Float32Array.of(1, 2).buffer).toArray()]).toEqual([1, 2]);
});
