import {
  allMemoryFence,
  arrayView,
  atomicFetchAdd,
  atomicFetchAnd,
  direct3dPrintf,
  extent,
  KernelError,
  parallelForEach,
} from 'tessamp';
import { describe, expect, test } from 'vitest';
import { asCompiled, compileError, run, verbatim } from './harness.js';

function kernel(body, out = arrayView(new Int32Array(8))) {
  const scope = {
    out,
    n: 4,
    floats: arrayView(new Float32Array(8)),
    atomicFetchAdd,
    atomicFetchAnd,
    allMemoryFence,
    direct3dPrintf,
    extent,
  };
  return verbatim(`() => [[${Object.keys(scope)}], (t) => { const [i] = t; ${body} }]`, scope);
}

describe('outside the language', () => {
  test.each([
    ['const f = (x) => (x ? f(x - 1) : 0); out.set(i, f(i));', /recursi/],
    ['const f = (g, x) => f((y) => g(y), x); f((x) => x, i);', /nest/],
    ['throw 1;', /exceptions.*direct3dErrorf/s],
    ['out.set(i, Math.random());', /Math\.random/],
    ['out.set(i, "1");', /got a string/],
    ['out.set(i, t * 2);', /t\[0\]/],
    ['if (t === 0) out.set(i, 1);', /an index of rank 1 with a number.*t\[0\]/s],
    ['out.get(i).x += 1;', /gives a copy.*out\.field/s],
    ['out.set(i, out.length);', /extent\.size/],
    ['out[i] = 1;', /out\.set/],
    ['out.set(i, i, 1);', /takes 1 coordinate/],
    ['out.set(1.5, 1);', /fractional/],
    ['t.barrier.wait();', /tiled launch/],
    ['let x; out.set(i, x);', /Expected a number, got undefined/],
    ['const [row, column] = t;', /2 components from an index of rank 1/],
    ['new Map();', /cannot use `Map`/],
    ['out.synchronize();', /no member `synchronize`/],
    ['out.asReadonly().set(i, 1);', /read-only/],
    ['const a = []; a.push(1);', /fixed length/],
    ['const a = new Float32Array(i);', /known before/],
    ['const k = 1; k = 2;', /constant/],
    ['out.set(i, k); let k = 1;', /before its declaration/],
    ['for (const k in {}) {}', /for…in/],
    ['(async () => {})();', /async/],
    ['atomicFetchAnd(floats.ref(i), 1);', /i32, u32, i64, u64 elements, got f32/],
    ['direct3dPrintf("%d %d", i);', /takes 2 value/],
    ['console.log(i);', /direct3dPrintf/],
    ['out.set(i, parseInt(i));', /cannot use `parseInt`/],
    ['const a = { x: 1 }, b = { x: 2 }, p = i ? a : b; p.x = 5; out.set(i, a.x);', /aliasing/],
    ['const a = { x: 1 }, p = i ? a : { x: 2 }; a.x = 5; out.set(i, p.x);', /aliasing/],
    [
      'const a = { x: 1 }; let p = { x: 2 }; for (let k = 0; k < n; k++) { p.x++; out.set(i, a.x); p = a; }',
      /aliasing/,
    ],
    [
      'let p = { x: 1 }, q = { x: 2 }; for (let k = 0; k < n; k++) { p.x++; out.set(i, q.x); p = q = { x: k }; }',
      /aliasing/,
    ],
    [
      'let old = new Int32Array(1); for (let k = 0; k < n; k++) { const a = new Int32Array(1); a[0] = old[0] + 1; old = a; }',
      /earlier iteration/,
    ],
    ['let p = {}; for (let k = 0; k < n; k++) p = { next: p }; out.set(i, p.x);', /keep changing|nest/],
  ])('%s', (body, message) => expect(compileError(kernel(body)).message).toMatch(message));
});

describe('past a limit', () => {
  const doubling = Array.from({ length: 40 }, (_, k) => `const f${k + 1} = (x) => f${k}(f${k}(x));`).join('');
  test.each([
    ['source', `/*${' '.repeat(2 ** 20)}*/`, /limit is 1048576/],
    ['nesting', `${'if (i) {'.repeat(300)}${'}'.repeat(300)}`, /200 deep/],
    ['a deep expression', `out.set(i, ${'i + '.repeat(50_000)}1);`, /too deeply/],
    ['inlining', `const f0 = (x) => x + 1; ${doubling} out.set(i, f40(i));`, /limit/],
    ['inlining that emits nothing', `const f0 = (x) => x; ${doubling} f40(i);`, /limit/],
    ['one local array', 'new Float64Array(8193);', /65544 bytes/],
    ['several local arrays', 'new Float64Array(8192); new Int8Array(1);', /65537 bytes/],
  ])('%s', (_, body, message) => expect(compileError(kernel(body)).message).toMatch(message));

  test('a long chain of statements is within them', () => {
    let expected = 0;
    for (let k = 0; k < 5000; k++) expected = (expected * 3 + 1) | 0;
    expect(run('i32', 1, (out) => kernel(`let x = i; ${'x = x * 3 + 1;'.repeat(5000)} out.set(i, x);`, out))).toEqual([
      expected,
    ]);
  });
});

describe('barriers', () => {
  const domain = extent(8).tile(4);
  const prelude = 'const [l] = t.local, s = t.tileStatic("i32", 4); s.set(l, l + 1); t.barrier.wait();';
  test.each([
    'if (l < 2) t.barrier.wait();',
    'if (l < 2) return; t.barrier.wait();',
    'for (let k = 0; k < l; k++) t.barrier.wait();',
    'for (let k = 0; k < n; k++) { t.barrier.wait(); if (k === l) break; }',
    'for (let k = 0; k < n; k++) { if (k === l) continue; t.barrier.wait(); }',
    'for (let k = 0; k < n; k++) { t.barrier.wait(); for (;;) { if (l) return; break; } }',
    'let m = 0; if (l) m = 1; if (m) t.barrier.wait();',
    'let m = 0; while (m < l) m++; if (m) t.barrier.wait();',
    'const sync = () => t.barrier.wait(); l > 1 && sync();',
    's.set(l, 0); if (s.get(0)) t.barrier.wait();',
    'if (atomicFetchAdd(out.ref(0), 1)) t.barrier.wait();',
  ])('%s diverges', (body) => {
    const { message, location } = compileError(kernel(prelude + body), domain);
    expect(message).toMatch(/barrier is in divergent code.*this condition/s);
    expect(location.excerpt).toContain('^'.repeat('t.barrier.wait()'.length));
  });

  test.each([
    'if (t.tile[0] === 0) t.barrier.wait();',
    'if (t.tileOrigin[0] > n) return; t.barrier.wait();',
    'for (let k = 0; k < s.get(3); k++) t.barrier.wait();',
    'for (let k = 0; k < n; k++) { for (let m = 0; m < n; m++) if (m === l) break; t.barrier.wait(); }',
    'var m = l; m = n; if (m) t.barrier.wait();',
    'const f = () => { if (l) return 1; return 2; }; f(); t.barrier.wait();',
    'if (l) allMemoryFence(t.barrier);',
  ])('%s is uniform', (body) => {
    const make = (out) => kernel(`${prelude} ${body} out.set(i, s.get(3 - l));`, out);
    expect(run('i32', 8, make, domain)).toEqual([4, 3, 2, 1, 4, 3, 2, 1]);
  });
});

describe('faults at run time', () => {
  test.each([
    ['out.set(i / 2, 1);', /Index \d \/ 2 of `out` is fractional/],
    ['out.set(i + floats.get(0) + 0.5, 1);', /Index \d\.5 of `out` is fractional/],
    ['out.set(2 ** 32, 1);', /out of range/],
    ['out.set(i, [1, 2, 3][i]);', /Index 3 is out of range.*length is 3/],
    ['const a = new Int32Array(3); a[i] = 1;', /Index \(3\) is out of range for `a`/],
    ['out.set(i, out.section([i + 4], [2]).extent[0]);', /section of extent \(2\) at \(7\)/],
    ['out.viewAs(extent(65536 + i, 65536)).set(0, 0, 1);', /cannot be viewed as/],
    ['out.viewAs(extent(2, 4)).project(i).set(0, 1);', /Index \([23], 0\) is out of range/],
    ['let x; if (i) x = 1; out.set(i, x);', /undefined where it is used/],
    ['const f = (x) => { if (x) return 1; }; out.set(i, f(i));', /undefined where it is used/],
    ['out.set(i, [][i].size);', /Index [0-3] is out of range/],
  ])('%s', (body, message) => {
    const launch = () => parallelForEach(asCompiled, extent(4), kernel(body));
    expect(launch).toThrow(KernelError);
    expect(launch).toThrow(message);
  });
});
