import { extent, f32, KernelError, parallelForEach } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { agrees, asCompiled, compileError, run, runAsJavaScript, verbatim } from './harness.js';

const short = [3, 1, 4, 1, 5];
const long = Array.from({ length: 40 }, (_, k) => (k * 7) % 11);
const scope = {
  short,
  long,
  table: Int16Array.from(long),
  lists: Array.from({ length: 20 }, (_, k) => long.slice(k, k + 5)),
};

const ARRAYS = {
  'a tuple': '[i, 1, i ^ 5, 1, 5]',
  'a captured array': 'short',
  'a long captured array': 'long',
  'an array in a table': 'lists[i]',
  'a local typed array': 'Int8Array.of(i, 1, 100, 1, 5)',
  'a captured typed array': 'table',
};

const USES = [
  'a.reduce((s, x, k, all) => s + x * k + all.length, i)',
  'a.reduce((s, x) => (s * 3 + x) % 1000) + a.reduceRight((s, x) => (s * 3 + x) % 1000) * 1000',
  'a.reduce((s, x) => ({ low: Math.min(s.low, x), n: s.n + 1 }), { low: i, n: 0 }).low',
  '(a.forEach((x, k) => { if (x > i) return; n += k; }), n)',
  'a.some((x) => (n++, x === i)) + a.every((x) => (n += 10, x < i)) * 2 + n * 4',
  '(a.find((x) => x > i) ?? -1) + (a.findLast((x) => x < i) ?? -1) * 100',
  'a.findIndex((x) => x > i) + a.findLastIndex((x) => x < i) * 100',
  'a.indexOf(i) + a.lastIndexOf(i) * 100 + a.includes(i) * 10000',
  'a.at(-1) + (a.at(i - 7) ?? 99) * 10 + (a.at(i * 9.5) ?? 77) * 1000',
  'a.map((x, k) => x * 2.5 + k).reduce((s, x) => s + x) * 2',
  'a.map(function (x) { return x + this.k; }, { k: i })[2] + a.map(Math.abs)[1] + a.map(f32)[0]',
  'a.slice(1, -1).reverse()[i % 3] + a.toReversed()[1] * 1000 + a.slice(-2).length',
  'Array.from(a, (x, k) => x - k)[i % 5] + Array.from(a.keys())[3] + Array.isArray(a) * 1000',
  '(() => { for (const [k, x] of a.entries()) n += k * x; return n; })()',
];

describe.each(Object.entries(ARRAYS))('on %s', (_, array) => {
  test.each(USES)('%s', (use) => {
    const text = `() => [[out, f32, ${Object.keys(scope)}], ([i]) => { let n = 0; const a = ${array}; out.set(i, ${use}); }]`;
    const make = (out) => verbatim(text, { out, f32, ...scope });
    expect(run('i32', 12, make)).toEqual(runAsJavaScript('i32', 12, make));
  });
});

test.each([
  'Array.from({ length: 4 }, (_, k) => k * i)[i & 3]',
  'Array.from({ length: 2 }, (_, r) => Array.from({ length: 2 }, (_, c) => r * i + c)).flat()[i & 3]',
  'Uint8Array.from({ length: 3 }, (_, k) => k * 100 * i)[2]',
  'Array(3).fill(i).fill(7, 1, 2).concat([1, 2], 9).reduce((s, x) => s * 10 + x)',
  '[...Array(4).keys()].flatMap((k) => [k, i])[5] + Array.of(i).length',
  'new Array(3).map(() => 1).reduce((s) => s + 1, 0) + [...new Array(3)].map(() => 1).length * 10 + [, i].reduce((s, x) => s + x)',
  '((a) => { for (let k = 0; k < i % 5; k++) a[k] = k; return a.reduce((s, x) => s + x + 10, 0); })(new Array(4))',
  '((a) => (a.forEach((x, k) => { if (k < 2) a[k + 1] += x; }), a[2]))([i, 1, 2])',
  '((a) => (a.set([i, 2], i & 1), a[1]))(new Int32Array(3))',
  '[NaN, i].includes(i & 1 ? NaN : 0.5) + [NaN].indexOf(NaN) * 2',
  '[{ k: 1 }, { k: i }].find(({ k }) => k > 4)?.k ?? 0',
  'Object.entries(Object.assign({ b: 1 }, { a: i, 2: 3 })).reduce((s, [key, x]) => s * 100 + x + (key === "a"), 0)',
])('%s', (use) => agrees(verbatim(`(i) => ${use}`)));

test.each([
  ['[i].filter((x) => x)', /fixed length.*`reduce` or a loop/s],
  ['Array.from({ length: i })', /known before/],
  ['Array.from({ length: 1e9 })', /limit is 1024/],
  ['[].reduce((a, b) => a + b)', /no initial value/],
  ['short.reverse()', /read-only/],
  ['sparse.forEach(() => 0)', /holes/],
  ['((keys) => { while (i--) for (const k of keys); })([1].keys())', /only once/],
  ['((keys) => [...keys, ...keys])([1].keys())', /only once/],
])('refuses %s', (use, message) => {
  const kernel = verbatim(`() => [[short, sparse], ([i]) => ${use}]`, { short, sparse: Array(3) });
  expect(compileError(kernel).message).toMatch(message);
});

test('an element that `at` did not find faults where it is used', () => {
  const kernel = verbatim('([i]) => [1, 2].at(i) + 1');
  expect(() => parallelForEach(asCompiled, extent(3), kernel)).toThrow(KernelError);
});
