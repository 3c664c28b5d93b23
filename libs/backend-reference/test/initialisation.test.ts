import { array, arrayView, atomicExchange, atomicFetchAdd, copy, extent, parallelForEach } from 'tessamp';
import type { Readable } from 'tessamp';
import { expect, test } from 'vitest';
import { expectVerdict, failureOf, type View } from './support.js';

const UNINITIALIZED = 'uninitialized-read';

function readAt(on: View, source: Readable<'i32', 1>, position: number) {
  const out = arrayView(new Int32Array(1));
  parallelForEach(on, out.extent, () => [[source, out, position], () => out.set(0, source.get(position))]);
}

function halfWritten(on: View) {
  const data = array(extent(8), 'i32', on);
  data.discardData();
  parallelForEach(on, extent(4), () => [[data], ([i]) => data.set(i, i)]);
  return data;
}

test('a discarded array may be read only where it has been written since', () => {
  expectVerdict(undefined, (on) => readAt(on, halfWritten(on), 3));
  const failure = failureOf((on) => readAt(on, halfWritten(on), 4));
  expect(failure?.code).toBe(UNINITIALIZED);
  expect(failure?.message).toMatch(/before any write[^]*reads element \(4\) of `source`[^]*source\.get\(position\)/);
});

test('new storage may be read', () => {
  expectVerdict(undefined, (on) => readAt(on, arrayView(extent(8), 'i32'), 0));
  expectVerdict(undefined, (on) => readAt(on, array(extent(8), 'i32', on), 0));
});

test('copying discarded data is no error, and leaves it discarded', () => {
  const copied = (on: View) => {
    const destination = array(extent(8), new Int32Array(8), on);
    copy(halfWritten(on), destination);
    return destination;
  };
  expectVerdict(undefined, (on) => readAt(on, copied(on), 3));
  expectVerdict(UNINITIALIZED, (on) => readAt(on, copied(on), 4));
  expectVerdict(undefined, (on) => copy(halfWritten(on), new Int32Array(8)));
});

test('discarded data may not be read, whether or not the accelerator had it', () => {
  for (const resident of [false, true]) {
    const discardAndRead = (position: number) => (on: View) => {
      const data = arrayView(new Int32Array(8));
      if (resident) readAt(on, data, 0);
      data.section([4], extent(4)).discardData();
      readAt(on, data, position);
    };
    expectVerdict(undefined, discardAndRead(3));
    expectVerdict(UNINITIALIZED, discardAndRead(4));
    expect(failureOf(discardAndRead(4))?.message).toContain('discarded');
  }
});

test('discarded data may be read once it is written again', () => {
  expectVerdict(undefined, (on) => {
    const data = arrayView(new Int32Array(8));
    data.discardData();
    parallelForEach(on, data.extent, () => [[data], (i) => (data.set(i, 1), data.set(i, data.get(i) + 1))]);
    expect(data.get(7)).toBe(2);
  });
});

test('an element is written only when all of its bytes are', () => {
  const writeBytes = (count: number) => (on: View) => {
    const words = array(extent(2), 'i32', on);
    words.discardData();
    const bytes = words.reinterpretAs('u8');
    parallelForEach(on, extent(count), () => [[bytes], (i) => bytes.set(i, 1)]);
    readAt(on, words, 0);
  };
  expectVerdict(UNINITIALIZED, writeBytes(3));
  expectVerdict(undefined, writeBytes(4));
});

test('an atomic reads its element, unless it is an exchange whose result is unused', () => {
  const run = (form: number) => (on: View) => {
    const [cell, out] = [array(extent(1), 'i32', on), arrayView(new Int32Array(4))];
    cell.discardData();
    parallelForEach(on, out.extent, () => [
      [cell, out, form, atomicExchange, atomicFetchAdd],
      (i) => {
        if (form === 0) atomicExchange(cell.ref(0), 1);
        else if (form === 1) out.set(i, atomicExchange(cell.ref(0), 1));
        else atomicFetchAdd(cell.ref(0), 1);
      },
    ]);
  };
  expectVerdict(undefined, run(0));
  expectVerdict(UNINITIALIZED, run(1));
  expectVerdict(UNINITIALIZED, run(2));
});

test('what undefined data goes on to cause is not reported in its place', () => {
  for (const consequence of [0, 1]) {
    const failure = failureOf((on) => {
      const data = array(extent(4), 'i32', on);
      data.discardData();
      parallelForEach(on, data.extent, () => [
        [data, consequence],
        (i) => {
          const value = data.get(i);
          while (consequence === 0 && value !== 12345);
          data.set(value - 1, 0);
        },
      ]);
    });
    expect(failure?.code).toBe(UNINITIALIZED);
  }
});
