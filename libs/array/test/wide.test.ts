import { extent } from '@tessamp/extent';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { array, arrayView, copy, struct } from '../src/index.js';

afterEach(() => vi.unstubAllGlobals());

describe("'f16'", () => {
  const bits = Uint16Array.from({ length: 65536 }, (_, k) => k);
  const halves = arrayView(bits).reinterpretAs('f16');
  const values = halves.toArray();

  it('gives the same value for every pattern, one by one and in bulk, and stores each back unchanged', () => {
    expect([values[1], values[0x3c01], values[0x7bff], values[0x8000], values[0xfc00]]).toEqual([
      2 ** -24,
      1 + 2 ** -10,
      65504,
      -0,
      -Infinity,
    ]);
    expect(bits.filter((k) => !Object.is(halves.get(k), values[k]))).toHaveLength(0);
    const back = array(halves.extent, 'f16');
    copy(values, back);
    expect(
      back
        .reinterpretAs('u16')
        .toArray()
        .filter((got, k) => got !== (Number.isNaN(values[k]) ? 0x7e00 : k)),
    ).toHaveLength(0);
  });

  it('rounds once, to the nearest value and on a tie to the even one', () => {
    const view = arrayView(extent(2), 'f16');
    fc.assert(
      fc.property(
        fc.nat(0x7bff),
        fc.constantFrom(0, 1e-12, 0.3, 0.5 - 1e-9, 0.5, 0.5 + 1e-9, 0.9),
        fc.boolean(),
        (low, share, negative) => {
          const x = (values[low] + share * (Math.min(values[low + 1], 65536) - values[low])) * (negative ? -1 : 1);
          const wanted = low + (share === 0.5 ? low & 1 : +(share > 0.5)) + (negative ? 0x8000 : 0);
          copy([x], view);
          view.set(1, x);
          expect([...view.reinterpretAs('u16').toArray()]).toEqual([wanted, wanted]);
        },
      ),
      { numRuns: 1000 },
    );
  });

  it('converts in copies to and from any numbers, and over a plain array', () => {
    const [view, list] = [arrayView(extent(2, 2), 'f16'), []];
    copy([Uint16Array.of(1, 2049), Uint16Array.of(3, 4)], view);
    copy(view, list);
    expect(list).toEqual([1, 2048, 3, 4]);
    arrayView(extent(4), 'f16', list).set(0, 0.1);
    expect(list[0]).toBe(0.0999755859375);
  });

  it('takes a Float16Array in place, and says what to do on an engine that has none', () => {
    vi.stubGlobal('Float16Array', undefined);
    expect(() => halves.data()).toThrow(/no `Float16Array`.*toArray/);
    // It has the tag and the layout of the real class, which is all that a view relies on.
    class Float16Array extends Uint16Array {
      get [Symbol.toStringTag]() {
        return 'Float16Array';
      }
    }
    vi.stubGlobal('Float16Array', Float16Array);
    const [data, wider] = [Float16Array.of(0x3c00, 0xc000), array(extent(2), 'f32')];
    const view = arrayView(data);
    view.set(0, 0.5);
    copy(data, wider);
    expect([view.elementType, data[0], ...array(data).toArray(), ...wider.toArray()]).toEqual([
      'f16',
      0x3800,
      0.5,
      -2,
      0.5,
      -2,
    ]);
    expect(view.data()).toBeInstanceOf(Float16Array);
  });
});

describe("'i64' and 'u64'", () => {
  it('lie over their typed arrays', () => {
    const data = BigInt64Array.of(1n, 2n, 3n, 4n, 5n);
    const view = arrayView(extent(2, 2), data.subarray(1));
    view.set(1, 0, 2n ** 64n - 7n);
    view.project(0).data()[1] = 9n;
    expect([...data]).toEqual([1n, 2n, 9n, -7n, 5n]);
    expect(view.reinterpretAs('u64').get(2)).toBe(2n ** 64n - 7n);
    expect(array(data).withData((elements) => elements[3])).toBe(-7n);
  });

  it('are copied to and from either typed array, a list or an iterable', () => {
    const [view, list, unsigned] = [arrayView(extent(2), 'i64'), [], new BigUint64Array(2)];
    copy(new Set([-1n, 2n]), view);
    for (const destination of [list, unsigned]) copy(view, destination);
    expect([list, [...unsigned]]).toEqual([
      [-1n, 2n],
      [2n ** 64n - 1n, 2n],
    ]);
  });

  it.each([
    [() => arrayView(extent(1), 'i64').set(0, 1), /Expected a bigint/],
    [() => copy(new Int32Array(2), arrayView(extent(1), 'i64')), /holds bigints, and the source has numbers/],
    [() => copy(new BigInt64Array(1), arrayView(extent(2), 'u32')), /holds numbers, and the source has bigints/],
    [() => copy(arrayView(extent(1), 'u64'), new Uint32Array(2)), /holds numbers/],
    [() => copy(arrayView(extent(1), 'u64'), arrayView(extent(1), 'i64')), /'u64' elements to 'i64'/],
    [() => arrayView(extent(3), new BigInt64Array(2)), /needs 3 elements, and the data has 2/],
    [() => arrayView(new Uint32Array(4)).section([1], [2]).reinterpretAs('i64'), /multiple of 8 bytes/],
    [() => arrayView(extent(1), 'u64', new Uint32Array(4).subarray(1)), /multiple of 8 bytes/],
  ])('refuse %s', (action, message) => expect(action).toThrow(message));
});

it('takes a typed array as the bytes of a struct whose fields are wide', () => {
  const view = arrayView(extent(1), struct({ a: 'f16', b: 'f16' }));
  copy(Uint32Array.of(0xc0003c00), view);
  expect(view.get(0)).toEqual({ a: 1, b: -2 });
});
