import { arrayView, explain, extent, KernelError, kernelFunction, parallelForEach } from 'tessamp';
import { describe, expect, it } from 'vitest';
import { asCompiled, compileError, emulating, simplified, verbatim } from './harness.js';

const MASK = (1n << 64n) - 1n;
const INPUTS = [
  0n,
  1n,
  -1n,
  7n,
  -1000n,
  2n ** 31n,
  2n ** 32n - 1n,
  -(2n ** 40n) - 3n,
  2n ** 53n + 1n,
  2n ** 63n - 1n,
  -(2n ** 63n),
];

function onDevice(f, inputs = INPUTS, on = asCompiled) {
  const [given, out] = [arrayView(BigInt64Array.from(inputs)), arrayView(extent(inputs.length), 'i64')];
  parallelForEach(on, out.extent, () => [[given, out, f], ([i]) => out.set(i, f(given.get(i), i))]);
  return out.toArray();
}

function agrees(text, scope = {}) {
  const list = Object.keys(scope).join();
  const f = verbatim(`kernelFunction(() => [[${list}], (x, i) => ${text}])`, { ...scope, kernelFunction });
  for (const on of [asCompiled, simplified, emulating])
    expect(onDevice(f, INPUTS, on)).toEqual(BigInt64Array.from(INPUTS, f));
}

describe('a bigint has JavaScript’s value', () => {
  it.each([
    '-x + ~x * 3n - (x ^ 0xffn | 5n)',
    'x / 7n + x % -1000003n + x / 0x123456789n + x % 0xfffffffffffn',
    '(x | 1n) * 0x9e3779b97f4a7c15n << BigInt(i * 7)',
    '(x >> BigInt(i * 7)) + (x << -3n) + (BigInt(i) >> -40n)',
    '(x % 5n) ** BigInt(i) + 3n ** BigInt(i * 9)',
    'BigInt(x < 7.5) + 2n * BigInt(x == -1000) + 4n * BigInt(2 ** 53 < x) + 8n * BigInt(x >= NaN) + 16n * BigInt(x === 7)',
    'BigInt(x < 1n << 64n) + BigInt(x > -Infinity) + BigInt(!x) + BigInt(typeof x === "bigint")',
    'BigInt(Number(x)) - BigInt(Number(x) | 0) + BigInt(i * 2 ** 60)',
    'BigInt.asIntN(7, x) * BigInt.asUintN(40, x * x) + BigInt.asUintN(128, x & 255n) + BigInt("0x10")',
    '(x * 0x9e3779b97f4a7c15n >> 32n) & 0xffffffffn',
    '(BigInt.asUintN(64, x) * 6364136223846793005n + 1n) % 2n ** 64n >> 60n',
    '{ let n = x < 0n ? -x : x, digits = 0n; for (; n; n /= 10n) digits++; return digits; }',
    '{ let best; for (const y of [x, 5n]) if (best === undefined || y > best) best = y; return best; }',
    '{ switch (x) { case 7n: return 1n; case 7: return 2n; default: return [10n, 20n][x & 1n]; } }',
    '{ const a = new BigUint64Array(20); a.fill(x); a[i] += 2n; return a[3] >> 1n; }',
    'BigUint64Array.of(x, 3n).map((y) => y - 4n).reduce((a, b) => (a >> 1n) + (b >> 1n))',
  ])('%s', (text) => agrees(text));

  it('with captured bigints, whatever their size', () => {
    for (const [big, bits] of [
      [10n ** 30n, 64n],
      [-5n, 3n],
      [MASK, 40n],
    ]) {
      agrees('(x * big + big / 10n ** 15n & (1n << bits) - 1n) >> 1n', { big, bits });
      agrees('x % big ** 0n + BigInt(x < big) + table[i & 1]', { big, table: BigInt64Array.of(big, bits) });
    }
  });
});

it('takes bigints from a captured list, and through collectives', () => {
  agrees('list[i] / 2n + rows[i & 1].keys[i % 2]', {
    list: INPUTS,
    rows: [{ keys: BigInt64Array.of(1n, -2n) }, { keys: BigInt64Array.of(3n, 4n) }],
  });
  const view = arrayView(BigInt64Array.of(2n ** 62n, 2n ** 62n, -5n, 2n ** 62n));
  parallelForEach(asCompiled, view.extent.tile(4), () => [
    [view],
    (t) => view.set(t, t.inclusiveScan(view.get(t), (a, b) => a + b) / 2n),
  ]);
  expect([...view.toArray()]).toEqual([2n ** 61n, 2n ** 62n, 2n ** 62n - 3n, 3n * 2n ** 61n - 3n]);
});

it('sees the elements of `data()` as bigints', () => {
  agrees('view.data()[i % 2] >> 1n', { view: arrayView(BigInt64Array.of(-9n, 2n ** 50n)) });
});

it('has local arrays of binary16', () => {
  expect(onDevice(verbatim('(x, i) => BigInt(new Float16Array([2049 + 2 * i, 1]).slice(0, 1)[0])'), [0n, 0n])).toEqual(
    BigInt64Array.of(2048n, 2052n),
  );
});

describe('a KernelError', () => {
  it.each([
    [(x) => (x * x) >> 64n, /64 bits.*asUintN/],
    [(x) => (x * x) % 1000003n, /64 bits/],
    [(x) => BigInt(x << 30n > 0n), /64 bits/],
    [(x) => BigInt(Number(x * x)), /64 bits/],
    [(x) => 1n / (x & 0n), /divided by zero/],
    [(x) => (x < 0n ? 0n : 1n / 0n), /divided by zero/],
    [(x) => 2n ** -x, /negative power/],
    [(x, i) => BigInt(i + 0.5), /whole number, got 0.5/],
  ])('comes from %s', (f, message) => {
    expect(() => onDevice(f, [2n ** 40n])).toThrow(KernelError);
    expect(() => onDevice(f, [2n ** 40n])).toThrow(message);
  });

  it('does not come from code that no work-item reaches', () => agrees('i < 0 ? 1n / 0n + 2n ** (1n << 40n) : x'));
});

it.each([
  ['1n + i', /Expected a bigint, got a number.*BigInt\(…\)/s],
  ['i', /Expected a bigint/],
  ['1n >>> 1n', /no `>>>`/],
  ['BigInt(Math.abs(1n))', /Expected a number, got a bigint.*Number\(…\)/s],
  ['BigInt("1.5")', /digits of a whole number/],
  ['BigInt.asIntN(i, 1n)', /must be known/],
])('refuses to store %s', (text, message) => {
  const out = arrayView(extent(4), 'i64');
  expect(compileError(verbatim(`() => [[out], ([i]) => out.set(i, ${text})]`, { out })).message).toMatch(message);
});

it('compiles a hash without overflow tests or binary64', () => {
  const [text, out] = [arrayView(new Uint8Array(64)), arrayView(extent(4), 'u64')];
  const { ir } = explain(emulating, out.extent, () => [
    [text, out, MASK],
    ([i]) => {
      let h = 0xcbf29ce484222325n;
      for (let k = 0; k < 16; k++) h = ((h ^ (h >> 29n) ^ BigInt(text.get(16 * i + k))) * 0x100000001b3n) & MASK;
      out.set(i, h % 1000003n);
    },
  ]);
  expect(ir).toMatch(/mulHi/);
  expect(ir).not.toMatch(/64 bits|f64/);
});
