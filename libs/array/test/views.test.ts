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
        [-1, 1],
      ],
      [
        [0, 1],
        [1, 2],
      ],
      [[3, 0]],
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

  it('may be empty, and so may whatever is derived from it', () => {
    const [none, flat] = [make(extent(3, 0), 'f32'), make(extent(2, 3), counting(6))];
    const empties = [
      none,
      none.project(2),
      none.viewAs(extent(0, 7)),
      none.reinterpretAs('f64'),
      flat.section([2, 0]),
      flat.section([1, 1], [1, 0]),
      flat.viewAs(extent(0)),
    ];
    for (const view of empties) {
      expect([view.extent.size, view.toArray().length, view.data().length]).toEqual([0, 0, 0]);
      expect(() => view.get(view.extent.origin)).toThrow(KernelError);
      view.discardData();
    }
    expect(() => flat.section([2, 0]).project(0)).toThrow(/no row/);
    expect(flat.toArray()).toEqual(counting(6));
  });

  it('starts as zeros', () => {
    const view = make(extent(2, 2), 'i16');
    view.set(0, 1, 5);
    expect([view.get(1, 1), ...view.toArray()]).toEqual([0, 0, 5, 0, 0]);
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
    expect(() => make(extent(0, -1), 'f32')).toThrow(/negative, got -1 in dimension 1/);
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

describe('rows', () => {
  it.each([arrayView, array])('give their extent and element type', (make) => {
    const cases = [
      [
        [
          [1, 2, 3],
          [4, 5, 6.5],
        ],
        [2, 3],
        'f64',
      ],
      [
        [
          [[1], [2]],
          [[3], [4]],
        ],
        [2, 2, 1],
        'f64',
      ],
      [[Int16Array.of(1, 2), Int16Array.of(3, 4)], [2, 2], 'i16'],
      [[[], []], [2, 0], 'f64'],
      [[], [0], 'f64'],
    ];
    for (const [rows, lengths, type] of cases) {
      const view = make(rows);
      const flat = rows.flat(Infinity).flatMap((item) => (typeof item === 'number' ? item : [...item]));
      expect([[...view.extent], view.elementType, [...view.toArray()]]).toEqual([lengths, type, flat]);
      expect([...view.extent.indices()].map((i) => view.get(i))).toEqual(flat);
    }
  });

  it('are written in place by a view, and copied by an array', () => {
    const rows = [
      [1, 2],
      [3, 4],
    ];
    const owned = array(rows);
    arrayView(rows).section([1, 0]).set(0, 1, 9);
    expect([rows, owned.get(1, 1), arrayView(extent(4), rows).get(3)]).toEqual([
      [
        [1, 2],
        [3, 9],
      ],
      4,
      9,
    ]);
    expect(() => arrayView(rows).data()).toThrow(/toArray/);
  });

  it.each([arrayView, array])('must not be ragged', (make) => {
    const loop = [];
    loop.push(loop);
    expect(() => make([[1, 2], [3]])).toThrow(/ragged: expected a plain array of length 2 at \[1\], got .* length 1/);
    expect(() => make([[[1], [2]], [[3]]])).toThrow(/ragged.*at \[1\],/);
    expect(() => make([[1], 2])).toThrow(/ragged.*got 2/);
    expect(() => make([new Float32Array(1), new Int32Array(1)])).toThrow(/ragged.*'f32'.*'i32'/);
    expect(() => make([[1], ['2']])).toThrow(/"2" at \[1\]\[0\]/);
    expect(() => make([1, [2]])).toThrow(/Expected numbers/);
    expect(() =>
      make(extent(2, 1), [
        [1, 2],
        [3, 4],
      ]),
    ).toThrow(/rows that fit the extent/);
    expect(() => make(loop)).toThrow(AmpError);
  });
});
