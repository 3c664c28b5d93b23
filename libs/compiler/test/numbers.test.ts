import fc from 'fast-check';
import { arrayView, f32, f64, i32, u32 } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { agrees, emulating, run, runAsJavaScript, runOn, verbatim } from './harness.js';

const SIGNED = [0, 1, -1, 2, -2, 3, -7, 7, 16777217, 2 ** 31 - 1, -(2 ** 31)];
const UNSIGNED = [0, 1, 2, 3, 7, 16777217, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 2, 2 ** 32 - 1];
const INTEGERS = { i32: Int32Array.from(SIGNED), u32: Uint32Array.from(UNSIGNED) };

/** `body` over every pair of two arrays' elements, in a kernel and in JavaScript. */
function overPairs(body, xs, ys, type) {
  const [a, b] = [arrayView(xs.slice()), arrayView(ys.slice())];
  const text = `() => [[a, b, out], ([i]) => { const x = a.get(Math.floor(i / ${ys.length})), y = b.get(i % ${ys.length}); out.set(i, ${body}); }]`;
  const make = (out) => verbatim(text, { a, b, out });
  const length = xs.length * ys.length;
  return [run(type, length, make), runAsJavaScript(type, length, make), runOn(emulating, type, length, make)];
}

describe.each([
  ['i32', 'i32'],
  ['i32', 'u32'],
  ['u32', 'i32'],
  ['u32', 'u32'],
])('%s with %s', (left, right) => {
  const check = (body, type) => {
    const [got, wanted, onGpu] = overPairs(body, INTEGERS[left], INTEGERS[right], type).map((all) =>
      all.map((x) => x + 0),
    );
    expect(got).toEqual(wanted);
    expect(onGpu).toEqual(wanted);
  };
  test.each([
    'x < y',
    'x <= y',
    'x > y',
    'x === y',
    'x !== y',
    'x + y < y - x',
    'x * 3 === y',
    'x / 7 >= y',
    'x / y < 0.5',
    'x / 3 > 2.4',
    'Math.sqrt(x) <= 4096.0001',
    'Math.log2(x) === 31',
    'x < Math.fround(y)',
    'Math.fround(x) === y',
  ])('%s compares values', (body) => check(`${body} ? 1 : 0`, 'i32'));
  test.each([
    'Math.min(x, y)',
    'Math.max(x, y)',
    'x % y',
    'x + y',
    'x - y',
    'x * y',
    '-x',
    'Math.abs(x - y)',
    'Math.max(x + y, x - y)',
    '(x * y) % 1000',
    'Math.floor(x / y)',
    'Math.round(Math.sqrt(x))',
    'x / (y * 0)',
    '(x & 7) ** (y & 15)',
    'x & y',
    'x >> y',
    'x >>> y',
    'x << y',
    'Math.imul(x, y)',
    'Math.sign(x)',
  ])('%s has its exact value', (body) => check(body, 'f64'));
  test.each([
    'x + y',
    'x - y',
    '-x',
    'x / y',
    'Math.floor(x / y)',
    'Math.ceil(x / y)',
    'Math.trunc(x / y)',
    'Math.round(x / y)',
    'x % y',
    'Math.floor(x / 4)',
    'Math.floor(x / -3)',
    'Math.floor(-(x / 3))',
    '(x % y) + 1',
    'Math.sqrt(x)',
    'Math.ceil(Math.sqrt(x))',
    'Math.log2(x)',
  ])('%s is right modulo 2^32', (body) => check(body, 'i32'));
  test.each(['(x % 1000) / (y % 5)', 'x / y', 'x - y', 'Math.hypot(x & 255, y & 255)'])(
    '%s is stored as a clamped array stores it',
    (body) => check(body, 'u8c'),
  );
});

test('integers compare exactly with real constants', () => {
  const real = fc.oneof(fc.double(), fc.constantFrom(2 ** 32, 2 ** 31 - 0.5, 16777216.5, -(2 ** 31) - 1, -0.5, NaN));
  fc.assert(
    fc.property(real, fc.constantFrom('i32', 'u32'), (c, type) => {
      const a = arrayView(INTEGERS[type].slice());
      const make = (out) => () => [
        [a, c, out],
        (i) => {
          const x = a.get(i);
          out.set(i, +(x < c) + 2 * +(x <= c) + 4 * +(c < x) + 8 * +(c <= x) + 16 * +(x === c));
        },
      ];
      expect(run('i32', 10, make)).toEqual(runAsJavaScript('i32', 10, make));
    }),
    { numRuns: 60 },
  );
});

test.each(['f32', 'f64'])("%s keeps JavaScript's special cases", (type) => {
  const values = [
    0,
    -0,
    0.5,
    -0.5,
    2.5,
    -2.5,
    0.49999999999999994,
    -3,
    7,
    8388609,
    5e9,
    1e30,
    Infinity,
    -Infinity,
    NaN,
  ];
  const xs = (type === 'f32' ? Float32Array : Float64Array).from(values);
  const bodies = [
    'x % y',
    'x / y',
    'Math.round(x)',
    'Math.sign(x)',
    'Math.min(x, y)',
    'Math.max(x, y, 1)',
    'x ** 2',
    'x | 0',
    'x ? 1 : 2',
  ];
  for (const body of [...bodies, '+Number.isInteger(x) + 2 * Number.isFinite(x) + 4 * Number.isNaN(x)']) {
    const [got, wanted] = overPairs(body, xs, xs, type);
    expect(got, body).toEqual(wanted);
  }
  for (const element of ['i8', 'u8', 'u8c', 'i16', 'u16', 'u32']) {
    const [got, wanted] = overPairs('x', xs, xs, element);
    expect(got, element).toEqual(wanted);
  }
});

describe('types follow values', () => {
  const one = (type, body) =>
    run(type, 1, (out) =>
      verbatim(`() => [[out, f32, f64, i32, u32], ([z]) => out.set(z, (() => { ${body} })())]`, {
        out,
        f32,
        f64,
        i32,
        u32,
      }),
    )[0];

  test.each([
    [
      'a sum takes the type of its terms',
      'f32',
      'let s = 0; for (let k = z; k < 2; k++) s += f32(0.25); return s',
      0.5,
    ],
    ['all that leads to an f64 is binary64', 'f64', 'return f32(z + 16777216) + 1 + 1', 16777218],
    ['but a cast rounds', 'f64', 'return f32(f32(z + 16777216) + 1) + 1', 16777217],
    ['binary32 rounds at each step', 'f32', 'return f32(z + 16777216) + 1 + 1', 16777216],
    ['constants are evaluated as JavaScript', 'f64', 'return 0.1 + 0.2 + z', 0.1 + 0.2],
    ['a cast converts the exact value', 'u32', 'return u32(2 ** 32 + 5) + z', 5],
    ['whole numbers pass 32 bits', 'f64', 'return z + 2147483647 + 1', 2147483648],
    ['a join of both signednesses keeps its value', 'f64', 'let x = z - 1; if (z) x = u32(z); return x', -1],
    ['a conditional argument is converted arm by arm', 'i32', 'return i32(z ? f32(z) : z + 16777217)', 16777217],
    [
      'a product that is used as a real does not wrap',
      'f32',
      'const d = z + 300000, e = z + 400000; return Math.sqrt(d * d + e * e)',
      500000,
    ],
    ['nor does one under a remainder', 'i32', 'const d = z + 65537; return (d * d) % 1000', 65537 ** 2 % 1000],
    [
      'a variable that a loop multiplies is rounded past 2^53',
      'f64',
      'let p = 1; for (let k = z + 1; k <= 20; k++) p *= k; return p',
      2432902008176640000,
    ],
    [
      'but its low bits are the true ones',
      'f64',
      'let p = 1; for (let k = z; k < 33; k++) p *= 3; return p | 0',
      Number(BigInt.asIntN(32, 3n ** 33n)),
    ],
    ['a real that is made an integer is f64', 'i32', 'return Math.floor(Math.sqrt(z + 2147395599))', 46339],
    [
      'and so is what flows from it',
      'i32',
      'const n = z + 2147395599, r = Math.ceil(Math.sqrt(n)); return +(r * r === n)',
      0,
    ],
    [
      'a remainder by 2^32 is f64',
      'f32',
      'return ((z + 123456789) * 1664525 + 1013904223) % 2 ** 32',
      Math.fround((123456789 * 1664525 + 1013904223) % 2 ** 32),
    ],
    ['any other fraction is f32', 'i32', 'return +((z + 1) / 3 === (z + 1) / 3.00000001)', 1],
    ['unless the kernel has f64 data', 'f64', 'return +((z + 1) / 3 === (z + 1) / 3.00000001)', 0],
    ['a real takes the width of its store', 'f64', 'return (z + 1) / 3', 1 / 3],
    ['a quotient of large numbers is tested for wholeness', 'i32', 'return +(((z + 2147483647) / 65536) % 1 === 0)', 0],
    ['also by its fractional part', 'i32', 'const q = (z + 2147483647) / 65536; return +(q - Math.ceil(q) < 0)', 1],
    [
      '`Math.clz32` takes a product as it was rounded',
      'i32',
      'return Math.clz32((z + 2147483649) * (z + 2147483649))',
      32,
    ],
    ['a whole number survives `Math.max` with a fraction', 'i32', 'return Math.max(z + 16777217, f32(0.5))', 16777217],
    ['and so does a quotient', 'i32', 'return +(Math.max((z + 16777217) / 16777216, 0.5) > z + 1)', 1],
    ['a constant from a list is compared by its value', 'i32', 'return +(f32(0.7) >= [0.7, 0.1][z])', 0],
    ['also with itself', 'i32', 'return +([0.7, 0.1][z] === [0.1, 0.7][1 - z])', 1],
    ['quotients of large numbers keep their order', 'i32', 'return +((z + 60000001) / 3 < (z + 60000002) / 3)', 1],
    ['a power of a negative base', 'f32', 'const n = z + 3; return (z - 2) ** n', -8],
    ['minus zero survives a join', 'f32', 'return z ? 0 : -0', -0],
  ])('%s', (_, type, body, expected) => expect(one(type, body)).toBe(expected));

  test('one helper serves integers and floats', () => {
    agrees(verbatim('n => { const half = (x) => x + x; return half(n) + half(n + 0.25); }'), 'f32');
  });
});

describe('a binary64 index', () => {
  const read = (at) => {
    const [table, place] = [arrayView(Int32Array.of(10, 11, 12)), arrayView(Float64Array.of(at))];
    const text = '() => [[table, place, out], (i) => out.set(i, table.get(place.get(0)))]';
    return run('i32', 1, (out) => verbatim(text, { table, place, out }))[0];
  };

  test('reads its element if it is whole', () => expect([-0, 1, 2].map(read)).toEqual([10, 11, 12]));

  test.each([0.5, 1 + 2 ** -52, -1e-300, -1, 2 ** 31, 2 ** 32 + 1, 2 ** 51, -(2 ** 52), 1e300, Infinity, NaN])(
    'is an error at %d',
    (at) => expect(() => read(at)).toThrow(/out of range/),
  );
});
