// The sets and the fingerprints under coherence, against plain lists.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BLOCK_BYTES, fingerprintBlocks, javascriptHasher } from '../src/coherence/fingerprint.js';
import { IntervalIndex } from '../src/interval-index.js';
import { RangeSet } from '../src/ranges.js';

const bounds = fc
  .uniqueArray(fc.nat(40), { maxLength: 8 })
  .map((list) => list.sort((a, b) => a - b).slice(0, list.length & ~1));
const flagsOf = (ranges) =>
  Array.from({ length: 41 }, (_, at) => ranges.filter((bound) => bound <= at).length % 2 === 1);
const rangesOf = (flags) => flags.flatMap((flag, at) => (flag !== (flags[at - 1] ?? false) ? at : []));

it('a range set agrees with a list of flags', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.boolean(), bounds, bounds)), (steps) => {
      const set = new RangeSet();
      let flags = flagsOf([]);
      for (const [adds, region, probe] of steps) {
        set[adds ? 'add' : 'remove'](region);
        flags = flagsOf(region).map((isIn, at) => (isIn ? adds : flags[at]));
        const part = (wanted) => rangesOf(flagsOf(probe).map((isIn, at) => isIn && flags[at] === wanted));
        expect([set.toRanges(), set.inside(probe), set.outside(probe)]).toEqual([
          rangesOf(flags),
          part(true),
          part(false),
        ]);
      }
    }),
  );
});

it('an interval index finds what a search of every item does', () => {
  const interval = fc
    .tuple(fc.nat(300), fc.constantFrom(1, 2, 4, 5, 16, 17, 200))
    .map(([start, length]) => ({ start, end: start + length }));
  fc.assert(
    fc.property(fc.array(interval, { size: 'medium' }), interval, (items, { start, end }) => {
      const index = new IntervalIndex();
      items.forEach((item) => index.add(item));
      const kept = items.filter((item, k) => k % 3 > 0 || !index.delete(item));
      const numbers = (list) => list.map((item) => items.indexOf(item)).sort();
      expect(numbers(index.overlapping(start, end))).toEqual(
        numbers(kept.filter((one) => one.start < end && one.end > start)),
      );
    }),
  );
});

it.each([
  ['WebAssembly', undefined],
  ['JavaScript', javascriptHasher()],
])(
  'fingerprints in %s change with each word, with sign flips in pairs and with order, and only in their block',
  (_, hasher) => {
    const words = Int32Array.from({ length: (2 * BLOCK_BYTES) / 4 }, (_, k) => k % 7);
    const prints = (data) => {
      const found = [];
      const read = (offset, length) => new Uint8Array(data.buffer, offset, length);
      fingerprintBlocks(read, 0, 2, (_block, low, high) => found.push(`${low} ${high}`), hasher);
      return found;
    };
    const edits = [words.with(0, 1).with(1, 0), words.with(0, 2 ** 31).with(7, 2 ** 31)];
    for (let k = 0; k < BLOCK_BYTES / 4; k++) edits.push(words.with(k, words[k] ^ (1 << k)));
    const [first, second] = prints(words);
    const edited = edits.map(prints);
    expect([edited.filter(([print]) => print === first), edited.filter(([, print]) => print !== second)]).toEqual([
      [],
      [],
    ]);
  },
);
