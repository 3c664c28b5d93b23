// A range that misses a value would let the compiler choose a type that cannot hold it.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  arithmeticRange,
  exactly,
  isWithin,
  loosened,
  mathRange,
  unite,
  withOverflow,
} from '../src/numbers/intervals.js';
import { refineComparison } from '../src/numbers/refinements.js';

const EDGES = [
  0,
  -0,
  1,
  -1,
  2,
  3,
  0.5,
  -0.5,
  1.5,
  2 ** 31,
  2 ** 53,
  -(2 ** 53),
  1e200,
  -1e308,
  5e-324,
  Infinity,
  -Infinity,
  NaN,
];
const number = fc.oneof(fc.constantFrom(...EDGES), fc.integer({ min: -9, max: 9 }), fc.integer(), fc.double());
/** A value, and a range that holds it among others. */
const operand = fc
  .array(number, { minLength: 1, maxLength: 3 })
  .map((all) => ({ value: all[0], range: all.map(exactly).reduce(unite) }));
const holds = (range, value) => isWithin(exactly(value), withOverflow(range));
const forAll = (check) => fc.assert(fc.property(operand, operand, check), { numRuns: 3000 });

const OPERATORS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  neg: (a) => -a,
};
const FUNCTIONS = ['pow', 'min', 'max', 'abs', 'sign', 'sqrt', 'floor', 'ceil', 'trunc', 'round'];

test.each([...Object.keys(OPERATORS), ...FUNCTIONS])('the range of %s holds its result', (op) => {
  const apply = OPERATORS[op] ?? Math[op];
  forAll((a, b) => holds(arithmeticRange(op, a.range, b.range), apply(a.value, b.value)));
});

test.each(
  'log log2 log10 log1p acosh exp expm1 cbrt atan tanh sinh asinh sin cos tan asin acos cosh atanh hypot atan2'.split(
    ' ',
  ),
)('the range of Math.%s holds its result', (name) => {
  const operands = (a, b) => [a, b].slice(0, Math[name].length);
  forAll((a, b) => holds(loosened(mathRange(name, operands(a.range, b.range))), Math[name](a.value, b.value)));
});

test('a loosened range holds a value that was rounded to binary32', () => {
  forAll((a) => holds(loosened(a.range), Math.fround(a.value)));
});

test.each([
  ['lt', (a, b) => a < b],
  ['le', (a, b) => a <= b],
  ['eq', (a, b) => a === b],
  ['ne', (a, b) => a !== b],
])('the answer to %s narrows both sides soundly', (op, compare) => {
  forAll((a, b) => {
    const [first, second] = refineComparison(op, compare(a.value, b.value), a.range, b.range);
    return holds(first, a.value) && holds(second, b.value);
  });
});

test('ranges stay tight', () => {
  const bytes = unite(exactly(0), exactly(255));
  expect(arithmeticRange('mul', bytes, bytes)).toMatchObject({ min: 0, max: 65025 });
  expect(arithmeticRange('rem', bytes, exactly(10))).toMatchObject({ min: 0, max: 9 });
});
