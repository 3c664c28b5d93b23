import { extent, index } from '@tessamp/extent';
import { AmpError, KernelError } from '@tessamp/lang';
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { array, arrayView } from '../src/index.js';

const counting = (length, Elements = Int32Array) => Elements.from({ length }, (_, k) => k);

/** The model: nested plain arrays whose leaves are positions in the data. */
function nest(lengths, start = 0) {
  if (lengths.length === 0) return start;
  const size = lengths.slice(1).reduce((a, b) => a * b, 1);
  return Array.from({ length: lengths[0] }, (_, k) => nest(lengths.slice(1), start + k * size));
}

function cut(model, origin, lengths) {
  if (origin.length === 0) return model;
  return model.slice(origin[0], origin[0] + lengths[0]).map((row) => cut(row, origin.slice(1), lengths.slice(1)));
}

describe.each([
  ['a view', (shape, data) => arrayView(shape, data)],
  ['an array', (shape, data) => array(shape, data)],
])('%s', (_, make) => {
  it('agrees with nested plain arrays through any sections and projections', () => {
    const lengthLists = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 5 });
    fc.assert(
      fc.property(lengthLists, fc.constantFrom('i32', 'f64', 'u16'), fc.gen(), (lengths, type, gen) => {
        const pick = (min, max) => gen(fc.integer, { min, max });
        const expected = counting(extent(lengths).size, ELEMENT_ARRAYS[type]);
        const root = make(extent(lengths), expected.slice());
        let [view, model] = [root, nest(lengths)];
        for (let step = pick(0, 3); step > 0; step--) {
          const origin = view.extent.map((length) => pick(0, length - 1));
          const size = view.extent.map((length, k) => pick(1, length - origin[k]));
          if (view.rank > 1 && pick(0, 1)) [view, model] = [view.project(origin[0]), model[origin[0]]];
          else [view, model] = [view.section(index(origin), extent(size)), cut(model, origin, size)];
        }
        const positions = model.flat(Infinity);
        const indices = [...view.extent.indices()];
        expect([...view.toArray()]).toEqual(positions);
        expect(indices.map((i) => view.get(i))).toEqual(positions);
        expect(indices.map((i) => view.get(...i))).toEqual(positions);
        indices.forEach((i, k) => (k % 2 ? view.set(i, 5000 + k) : view.set(...i, 5000 + k)));
        positions.forEach((position, k) => (expected[position] = 5000 + k));
        expect(root.toArray()).toEqual(expected);
      }),
      { numRuns: 200 },
    );
  });

  it.each(Object.keys(ELEMENT_ARRAYS))('stores %s as its typed array does', (type) => {
    const values = [-1.5, 2.5, 300, 2 ** 31, 0.1, NaN];
    const view = make(extent(values.length), type);
    values.forEach((value, k) => view.set(k, value));
    expect([view.elementType, view.toArray()]).toEqual([type, ELEMENT_ARRAYS[type].from(values)]);
  });

  it('has the three forms of section, each inside its own parent', () => {
    const view = make(extent(3, 4), counting(12));
    expect([...view.section(index(1, 2)).toArray()]).toEqual([6, 7, 10, 11]);
    expect([...view.section(extent(2, 1)).toArray()]).toEqual([0, 4]);
    const inner = view.section([1, 1], [2, 2]);
    for (const [origin, size] of [
      [
        [-1, 0],
        [1, 1],
      ],
      [
        [0, 0],
        [0, 1],
      ],
      [
        [0, 1],
        [1, 2],
      ],
      [[2, 0]],
    ]) {
      expect(() => inner.section(origin, size)).toThrow(/does not fit the extent \(2, 2\)/);
    }
    for (const origin of [[0], [0.5, 0], 1]) expect(() => inner.section(origin)).toThrow(/2 integer/);
    for (const row of [-1, 2, 0.5]) expect(() => inner.project(row)).toThrow(/from 0 to 1/);
    expect(() => inner.project(0).project(0)).toThrow(/rank 2 or more/);
  });

  it('reshapes and reinterprets what is contiguous, sharing the elements', () => {
    const view = make(extent(3, 4), counting(12));
    const rows = view.section([1, 0]);
    expect([...rows.viewAs(extent(2, 3)).project(1).toArray()]).toEqual([7, 8, 9]);
    rows.reinterpretAs('f32').set(1, 1);
    expect([view.get(1, 1), rows.reinterpretAs('u8').extent[0], rows.data()[1]]).toEqual([0x3f800000, 32, 0x3f800000]);
    rows.data()[0] = -3;
    expect(view.get(1, 0)).toBe(-3);
    expect(() => rows.viewAs(extent(9))).toThrow(/needs 9 elements, and the view has 8/);
    expect(() => rows.viewAs(extent(3)).reinterpretAs('f64')).toThrow(/whole number/);
    expect(() => view.section([0, 1], [1, 2]).reinterpretAs('f64')).toThrow(/multiple of 8 bytes/);
    const gappy = view.section([0, 1]);
    for (const call of [() => gappy.viewAs(extent(2)), () => gappy.reinterpretAs('u8'), () => gappy.data()]) {
      expect(call).toThrow(/contiguous/);
    }
  });

  it('never reaches outside its extent', () => {
    const root = make(extent(3, 3), counting(9));
    const view = root.section([1, 1], [1, 1]);
    for (const at of [
      [0, 1],
      [-1, 0],
      [1, 0],
      [2 ** 32, 0],
    ]) {
      expect(() => view.get(...at)).toThrow(KernelError);
      expect(() => view.set(...at, 7)).toThrow(`Index (${at.join(', ')}) is out of range`);
    }
    for (const at of [[0], [0, 0, 0], [0.5, 0], [NaN, 0], ['0', 0], [index(0)], [null]]) {
      expect(() => view.get(...at)).toThrow(AmpError);
    }
    expect(() => view.set(0, 0)).toThrow(/2 coordinate/);
    expect(() => view.set(0, 0, undefined)).toThrow(/number to store/);
    expect(root.toArray()).toEqual(counting(9));
  });

  it('gives read-only views that see writes and make none', () => {
    const view = make(extent(2, 2), counting(4));
    const readonly = view.asReadonly();
    view.set(0, 0, 8);
    expect(readonly.get(0, 0)).toBe(8);
    for (const derived of [
      readonly.project(0),
      readonly.viewAs(extent(4)),
      readonly.reinterpretAs('u8').section([1]),
      arrayView(readonly.project(1)),
    ]) {
      expect(() => derived.set(0, 1)).toThrow(/read-only/);
    }
    expect(() => readonly.discardData()).toThrow(/read-only/);
    expect(() => readonly.synchronize('write')).toThrow(/read-only/);
  });

  it('throws once disposed, while the views made from it live on', () => {
    const view = make(extent(4), counting(4));
    const part = view.section([2]);
    view.get(0);
    view.set(0, 1);
    view[Symbol.dispose]();
    view.dispose();
    for (const call of [
      () => view.get(0),
      () => view.set(0, 1),
      () => view.toArray(),
      () => view.section([1]),
      () => arrayView(view),
    ]) {
      expect(call).toThrow(expect.objectContaining({ code: 'disposed' }));
    }
    expect([...part.toArray()]).toEqual([2, 3]);
  });

  it('checks its extent and element type before it allocates', () => {
    expect(() => make(extent(3, 0), 'f32')).toThrow(/got 0 in dimension 1/);
    expect(() => make(extent(-1), 'f32')).toThrow(/positive/);
    expect(() => make(extent(65536, 65536), 'u8')).toThrow(/limit is 4294967295/);
    expect(make(extent(65535, 65537), 'u8').extent.size).toBe(2 ** 32 - 1);
    expect(() => make(extent(1), 'float')).toThrow(/element type.*"float"/);
    expect(() => make(4, 'f32')).toThrow(/Expected an extent/);
    expect(() => make([NaN], 'f32')).toThrow(/got NaN/);
    expect(make(extent(4).tile(2), 'f32').extent.tileExtent).toBeUndefined();
  });
});

it('lays a view over the start of its data, and copies data into an array', () => {
  const data = counting(6);
  const [view, owned] = [arrayView(extent(2, 2), data), array(extent(6), data)];
  const twin = array(owned);
  view.set(1, 1, 9);
  owned.set(0, 7);
  expect([data[3], owned.get(3), twin.get(0), owned.acceleratorView]).toEqual([9, 3, 0, undefined]);
  expect([...array(view.section([0, 1])).toArray()]).toEqual([1, 9]);
  expect(() => arrayView(extent(7), data)).toThrow(/needs 7 elements, and the data has 6/);
  expect(() => array(extent(5), data)).toThrow(/more than the 5 elements/);
  expect(() => arrayView(extent(7))).toThrow(/data or an element type/);
});

it('loses nothing of a view with no source', async () => {
  const view = arrayView(extent(2), 'i32');
  view.set(1, 4);
  view.synchronize('write');
  view.refresh();
  await view.synchronizeAsync();
  expect(view.get(1)).toBe(4);
  expect(() => view.sourceAcceleratorView).toThrow(/no source/);
});
