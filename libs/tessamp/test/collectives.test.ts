// The stated order of combination fixes the bits of a float collective.
import { arrayView, extent, openAccelerator, parallelForEach } from 'tessamp';
import { expect, test } from 'vitest';

const add = (a, b) => Math.fround(a + b);
const chunks = (values, size) =>
  Array.from({ length: Math.ceil(values.length / size) }, (_, k) => values.slice(k * size, (k + 1) * size));
const inPairs = (values) =>
  values.length === 1 ? values[0] : inPairs(chunks(values, 2).map((pair) => pair.reduce(add)));
const byHalves = (values) =>
  values.length % 2
    ? inPairs(values)
    : byHalves(values.slice(0, values.length / 2).map((x, k) => add(x, values[k + values.length / 2])));

function inFours(values) {
  const groups = chunks(values, 4).map((group) => group.map((_, k) => group.slice(0, k + 1).reduce(add)));
  const before = groups.length > 1 ? inFours(groups.map((group) => group.at(-1))) : [];
  return groups.flatMap((group, k) => group.map((total) => (k > 0 ? add(before[k - 1], total) : total)));
}

test.each(['reference', 'wasm'])('%s adds in the stated order', async (name) => {
  const { defaultView } = await openAccelerator(name);
  for (const size of [22, 256]) {
    const values = Array.from({ length: size }, (_, k) => Math.fround(Math.sin(k * k) * 10 ** (k % 5)));
    const [input, output] = [arrayView(Float32Array.from(values)), arrayView(extent(3, size), 'f32')];
    parallelForEach(defaultView, input.extent.tile(size), () => [
      [input, output],
      (t) => {
        const [x, [i]] = [input.get(t), t.local];
        output.set(
          0,
          i,
          t.reduce(x, (a, b) => a + b),
        );
        output.set(
          1,
          i,
          t.reduce(x, (a, b) => (a === 0 ? b : a + b)),
        );
        output.set(
          2,
          i,
          t.inclusiveScan(x, (a, b) => a + b),
        );
      },
    ]);
    expect([output.get(0, 1), output.get(1, 1)]).toEqual([byHalves(values), inPairs(values)]);
    expect([...output.project(2).toArray()]).toEqual(inFours(values));
  }
});
