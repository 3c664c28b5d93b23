// How whole numbers are kept exact, and what that costs: the choice of types, the guards, and the kernel cache.
import { contains, functionsOf, operandsOf, resultsOf } from '@tessamp/ir';
import { javascriptMath32 } from '@tessamp/math-fast/internal';
import { javascriptMath64 } from '@tessamp/math-precise/internal';
import fc from 'fast-check';
import { arrayView, atomicFetchAdd, explain, extent, fastMath, parallelForEach } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { KernelCache } from '../src/index.js';
import { asCompiled, emulating, run, runAsJavaScript, runOn, verbatim } from './harness.js';

const newCache = () => new KernelCache({ math: { f32: javascriptMath32, f64: javascriptMath64 } });
const kernelOf = (body, scope) => verbatim(`() => [[${Object.keys(scope)}], ([y, x]) => { ${body} }]`, scope);
const grid = (Type) => arrayView(extent(1000, 1000), new Type(1e6));

/** Whether any code that is not on a rare path has an `f64`. */
function hasDoubles(body, scope, emulates = false, rareToo = true) {
  const launch = { domain: [1000, 1000], emulatesDoubles: () => emulates };
  const { kernel } = newCache().resolve(kernelOf(body, scope), 2, undefined, launch);
  const code = kernel.body.filter((line) => rareToo || !line.rare);
  const isDouble = (line) => [...operandsOf(line), ...resultsOf(line)].some(({ type }) => type === 'f64');
  return [code, ...functionsOf(code).map((fn) => fn.body)].some((list) => contains(list, isDouble));
}

describe('32 bits are enough', () => {
  const scope = () => ({
    bytes: grid(Uint8Array),
    words: grid(Int32Array),
    reals: grid(Float32Array),
    out: grid(Int32Array),
    n: 1000,
    r: 5,
  });
  test.each([
    'out.set(y, x, words.get(y, x) * words.get(x, y) + 1)',
    'let s = 0; for (let k = 0; k < n; k++) s += bytes.get(y, k) * bytes.get(k, x); out.set(y, x, Math.min(s, 255))',
    'let s = 0; for (let p = y - r; p <= y + r; p++) for (let q = x - r; q <= x + r; q++) s += bytes.get(p, q) ** 2; out.set(y, x, s / 121)',
    'let lo = 0, hi = n - 1; while (lo <= hi) { const m = (lo + hi) >>> 1; if (reals.get(0, m) < x) lo = m + 1; else hi = m - 1; } reals.set(y, x, lo)',
    'let h = 0; for (let k = 0; k < n; k++) h = (h * 31 + bytes.get(y, k)) % 65521; reals.set(y, x, h)',
    'let c = 0; for (let w = words.get(y, x) >>> 0; w; w >>>= 1) c += w & 1; reals.set(y, x, c)',
    'let p = 1; for (let d = 2; d * d <= x; d++) if (x % d === 0) p = 0; out.set(y, x, p)',
    'let a = y, b = x; while (b !== 0) [a, b] = [b, a % b]; reals.set(y, x, a)',
    'const u = reals.get(y, x); if (u >= 0 && u < n) out.set(y, x, words.get(y, Math.floor(u) + 1))',
    'reals.set(y, x, reals.get(y, x) - Math.floor(reals.get(y, x)) + (Math.floor(reals.get(x, y)) % 2))',
  ])('for %s', (body) => expect(hasDoubles(body, scope())).toBe(false));

  test.each([
    'let s = 0; for (let p = y - 1; p <= y + 1; p++) for (let q = x - 1; q <= x + 1; q++) s += words.get(p, q); out.set(y, x, +(s === 3))',
    'let c = 0; for (let m = x + 1; m !== 1; c++) m = m & 1 ? 3 * m + 1 : m >> 1; out.set(y, x, c)',
    'let c = 0; for (let at = x; at >= 0; at = words.get(y, at)) c++; reals.set(y, x, c)',
  ])('but on a rare path, for %s', (body) => {
    expect(hasDoubles(body, scope())).toBe(true);
    expect(hasDoubles(body, scope(), false, false)).toBe(false);
  });
});

describe('where binary64 is in software, none is used', () => {
  const scope = () => ({
    src: grid(Uint8Array),
    words: grid(Int32Array),
    out: grid(Uint8ClampedArray),
    w: 1000,
    zoom: 1.7,
    angle: 0.3,
    gamma: 2.2,
  });
  test.each([
    'out.set(y, x, 0.299 * src.get(y, x) + 0.587 * src.get(x, y) + 0.114 * src.get(y, y))',
    'out.set(y, x, Math.min(255, Math.round((src.get(y, x) + src.get(x, y) + src.get(y, y)) / 3)))',
    'out.set(y, x, 255 * (src.get(y, x) / 255) ** (1 / gamma))',
    'out.set(y, x, src.get(Math.floor(y / zoom), Math.floor(x / zoom)))',
    `const [c, s, u, v] = [Math.cos(angle), Math.sin(angle), x - w / 2, y - w / 2];
     const [p, q] = [Math.round(c * u + s * v + w / 2), Math.round(c * v - s * u + w / 2)];
     out.set(y, x, p >= 0 && p < w && q >= 0 && q < w ? src.get(q, p) : 0)`,
    `const u = x / zoom, left = Math.floor(u), t = u - left;
     out.set(y, x, src.get(y, left) * (1 - t) + src.get(y, Math.min(left + 1, w - 1)) * t)`,
    'out.set(y, x, Math.sqrt((src.get(y, x) - src.get(y, 0)) ** 2 + (src.get(x, y) - src.get(0, y)) ** 2))',
    'out.set(y, x, src.get(y, x) / 255 > 0.4 && Math.sqrt(x * x + y * y) < w ? (src.get(y, x) * 255) / src.get(x, y) : 0)',
    'out.set(y, x, Math.abs(words.get(y, x) - words.get(x, y)) + words.get(y, y) > 100 ? 255 : 0)',
  ])('by %s', (body) => expect(hasDoubles(body, scope(), true)).toBe(false));

  test('by any function of fastMath', () => {
    const data = grid(Float32Array);
    for (const f of [...Object.values(fastMath), ...Object.values(javascriptMath32)]) {
      const body =
        "const v = data.get(y, x), r = f(v, v, v); data.set(y, x, typeof r === 'object' ? (r.fraction ?? r.sin) : +r)";
      expect(hasDoubles(body, { f, data }, true), String(f)).toBe(false);
    }
  });

  test('but a fraction of a large value keeps its digits', () => {
    expect(hasDoubles('out.set(y, x, ((words.get(y, x) >>> 0) / 2 ** 32) * w)', scope(), true)).toBe(true);
  });
});

describe('a work-item that fails a guard', () => {
  const element = fc.oneof(
    { weight: 6, arbitrary: fc.integer({ min: -9, max: 9 }) },
    { weight: 1, arbitrary: fc.integer() },
  );
  test.each([
    'let s = 0; for (let k = 0; k < 8; k++) s += a.get(k) * a.get(i); out.set(i, s > 50 ? s % 97 : Math.sign(s))',
    'let s = i; for (let k = 0; k < 8; k++) { s += a.get(k); out.set(i, Math.min(s, 1000)); }',
    'let s = 0; for (let k = 0; k <= i; k++) s += Math.abs(a.get(k)); out.set(i, a.get(s % 8))',
    'let n = a.get(i), c = 0; while (Math.abs(n) < 2 ** 40 && c < 99) { n = 3 * n + 1; c++; } out.set(i, c)',
    'let s = 0; for (let k = 0; k < 8; k++) s += Math.floor(a.get(k) / a.get(i)); out.set(i, s < 3 ? 1 : 2)',
    'out.set(i, 1); let s = 0; for (let k = 0; k < 8; k++) { s += a.get(k); out.set(i, out.get(i) + +(s > 0)); }',
    'atomicFetchAdd(out.ref(i), 1); let s = 0; for (let k = 0; k < 8; k++) s += a.get(k); atomicFetchAdd(out.ref(i), +(s > 0))',
    'let s = 0; for (let k = 0; k < 8; k++) s += a.get(k); atomicFetchAdd(out.ref(i), Math.sign(s))',
  ])('has each effect once, with the right value: %s', (body) => {
    fc.assert(
      fc.property(fc.array(element, { minLength: 8, maxLength: 8 }), (values) => {
        const a = arrayView(Int32Array.from(values));
        const make = (out) =>
          verbatim(`() => [[a, out, atomicFetchAdd], ([i]) => { ${body} }]`, { a, out, atomicFetchAdd });
        const wanted = runAsJavaScript('i32', 8, make);
        expect(run('i32', 8, make)).toEqual(wanted);
        expect(runOn(emulating, 'i32', 8, make)).toEqual(wanted);
      }),
      { numRuns: 20 },
    );
  });
});

describe('the facts of a launch', () => {
  test('give a new kernel only where they change the code', () => {
    const [cache, out] = [newCache(), arrayView(new Float32Array(4))];
    const kernelFor = (step, length, isOn) => {
      const kernel = () => [[out, step, isOn], ([i]) => out.set(i & 3, isOn ? i * step : i)];
      return cache.resolve(kernel, 1, undefined, { domain: [length] }).kernel;
    };
    const small = kernelFor(3, 10, true);
    for (const args of [
      [300, 5000, true],
      [1, 70000, false],
      [7, 9, true],
    ])
      expect(kernelFor(...args)).toBe(small);
    expect(kernelFor(2 ** 20 + 1, 2 ** 20, true)).not.toBe(small);
    expect(kernelFor(3, 10, true)).toBe(small);
  });

  test('and not the launches before it, decide its result', () => {
    const out = arrayView(new Float32Array(1));
    const launch = (start) => {
      parallelForEach(asCompiled, out.extent, () => [
        [out, start],
        ([i]) => out.set(i, (start + i) * 0.1 + 0.7 - start * 0.1),
      ]);
      return out.get(0);
    };
    const first = launch(1000);
    expect(launch(1e9)).toBe(Math.fround(1e9 * 0.1 + 0.7 - 1e9 * 0.1));
    expect(launch(1000)).toBe(first);
  });

  test('drop an arm that would change a type, and keep one that would not', () => {
    const cache = newCache();
    const [data, out] = [arrayView(Int32Array.of(1)), arrayView(new Int32Array(1))];
    const kernels = (step) =>
      [false, true].map((isOn) => {
        const kernel = () => [
          [data, out, isOn, step],
          (i) => {
            let x = data.get(i);
            if (isOn && x > 0) x += step;
            out.set(i, x + 1);
          },
        ];
        return cache.resolve(kernel, 1).kernel;
      });
    expect(new Set(kernels(2)).size).toBe(1);
    expect(new Set(kernels(0.5)).size).toBe(2);
  });
});

test('`explain` says which values were widened or checked, and why', () => {
  const [data, out] = [arrayView(new Int32Array(8)), arrayView(new Float32Array(8))];
  const body = 'let s = 0; for (let k = 0; k < 8; k++) s += data.get(k); out.set(i, s / 60 - 1)';
  const { remarks } = explain(
    asCompiled,
    out.extent,
    verbatim(`() => [[data, out], (i) => { ${body} }]`, { data, out }),
  );
  expect(remarks).toEqual(
    expect.arrayContaining([
      expect.stringMatching(
        /^`s \+= data.get\(k\)` \(line 1\) is a whole number computed in binary64, because it may reach 2\^35/,
      ),
      expect.stringMatching(/^`s \/ 60 - 1` .* fraction computed in binary64, because .* 2\^16/),
      expect.stringMatching(/^`data.get\(k\)` .* checked to be within 2\^26/),
    ]),
  );
});
