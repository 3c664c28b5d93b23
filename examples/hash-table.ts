// A million work-items count keys in one hash table, with no lock: npx tsx examples/hash-table.ts
import { arrayView, atomicCompareExchange, atomicFetchInc, parallelForEach } from 'tessamp';

// The table must have more slots than there are distinct keys, and no key may be EMPTY.
const [BITS, EMPTY] = [17, -1];
const keys = Int32Array.from({ length: 1_000_000 }, (_, k) => (k * k) % 100_003);

const input = arrayView(keys);
const slots = arrayView(new Int32Array(2 ** BITS).fill(EMPTY));
const counts = arrayView(new Int32Array(2 ** BITS));

parallelForEach(input.extent, () => [
  [input, slots, counts, BITS, EMPTY, atomicCompareExchange, atomicFetchInc],
  (i) => {
    const key = input.get(i);
    let slot = Math.imul(key, 0x9e3779b1) >>> (32 - BITS);
    for (let probes = 0; probes < slots.extent[0]; probes++) {
      // Claim the slot if it is empty. If it is not, `seen` gets the key that is there.
      const seen = { value: EMPTY };
      if (atomicCompareExchange(slots.ref(slot), seen, key) || seen.value === key) {
        atomicFetchInc(counts.ref(slot));
        return;
      }
      slot = (slot + 1) % slots.extent[0];
    }
  },
]);

const [stored, tallies] = [await slots.toArrayAsync(), await counts.toArrayAsync()];
const entries = Array.from(stored, (key, slot) => [key, tallies[slot]!] as const).filter(([key]) => key !== EMPTY);
console.log(`${entries.length} distinct keys among ${tallies.reduce((a, b) => a + b)}.`);

const expected = new Map<number, number>();
for (const key of keys) expected.set(key, (expected.get(key) ?? 0) + 1);
const agree = entries.length === expected.size && entries.every(([key, count]) => expected.get(key) === count);
console.log(`A Map ${agree ? 'agrees on every count' : 'disagrees'}.`);
