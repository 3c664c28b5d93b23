import { evaluator } from '@tessamp/ir';
import { NARROW, operationRange, OPS, rangeOf } from '@tessamp/ir/internal';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const integer = fc.tuple(fc.integer(), fc.nat(31)).map(([value, k]) => value >> k);
const triple = fc.tuple(integer, integer, integer);

const signatures = Object.entries(OPS).flatMap(([op, { accepts }]) =>
  ['i32', 'u32', 'bool'].flatMap((from) =>
    ['i32', 'u32', 'bool'].filter((to) => accepts([from], to) || accepts([from, from], to)).map((to) => [op, from, to]),
  ),
);

test.each(signatures)('the range of %s from %s to %s holds every result', (op, from, to) => {
  const evaluate = evaluator(op, from, to);
  fc.assert(
    fc.property(triple, triple, (...operands) => {
      const [xs, ys] = operands.map((values) => values.map(NARROW[from]));
      const { min, max } = operationRange(op, from, to, [rangeOf(...xs), rangeOf(...ys)]);
      const results = xs.flatMap((x) => ys.map((y) => evaluate(x, y)));
      expect(results.filter((result) => result < min || result > max)).toEqual([]);
    }),
    { numRuns: 200 },
  );
});
