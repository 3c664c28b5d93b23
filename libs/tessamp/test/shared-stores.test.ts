// What the compiler proves about memory that work-items share: stores that must race, and tile memory written first.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  Accelerator,
  arrayView,
  atomicExchange,
  atomicFetchAdd,
  CompileError,
  explain,
  extent,
  parallelForEach,
} from '../src/index.js';

const ints = (length) => arrayView(new Int32Array(length));
const kernelOf = (names, body) =>
  new Function(...Object.keys(names), `return () => [[${Object.keys(names)}], ${body}]`)(...Object.values(names));

describe('a store that every work-item makes to one element', () => {
  const launch =
    (domain, body, n = 3) =>
    () =>
      parallelForEach(domain, kernelOf({ total: ints(8), v: ints(64), n }, body));

  it.each([
    '() => total.set(0, total.get(0) + 1)',
    '(i) => total.set(n, v.get(i))',
    '([i]) => { total.data()[2] += i; }',
    '() => total.section([1]).set(0, total.get(1) * 2)',
    '(i) => { for (let k = 0; k < n; k++) total.set(k, Math.max(total.get(k), v.get(i))); }',
    '(i) => { let best = 0; if (v.get(i) > 0) best = 1; if (n > 0) total.set(0, best); }',
  ])('is refused: %s', (body) => {
    expect(launch(extent(64), body)).toThrow(CompileError);
    expect(launch(extent(64), body)).toThrow(/`total`[^]*atomic[^]*reduce/);
    launch(extent(1), body)();
    launch(extent(0), body)();
  });

  it.each([
    '() => total.set(0, n)',
    '() => total.set(0, total.get(1) + 1)',
    '([i]) => { if (i === 0) total.set(0, total.get(0) + 1); }',
    '([i]) => { if (i > 0) return; total.set(0, total.get(0) + i); }',
    '([i]) => { if (n > 3) total.set(0, i); }',
    '([i]) => { if (v.get(0) > 0) total.set(0, i); }',
    '([i]) => { for (let k = 3; k < n; k++) total.set(0, i); }',
    '([i]) => { for (let k = 0; k < n; k++) if (k === 2) return; total.set(0, i); }',
    '() => { const own = new Int32Array(40); own[n] = 5; total.set(0, own[n]); }',
  ])('is not proven to race: %s', (body) => launch(extent(64), body)());

  it('is allowed behind a lock', () => {
    const captures = { total: ints(1), lock: ints(1), atomicExchange };
    const body = `() => {
      while (atomicExchange(lock.ref(0), 1) === 1);
      total.set(0, total.get(0) + 1);
      atomicExchange(lock.ref(0), 0);
    }`;
    parallelForEach(extent(64), kernelOf(captures, body));
    expect(captures.total.get(0)).toBe(64);
  });

  it('goes by the dimensions, the tiles and the captures of each launch', () => {
    launch(extent(1, 8), '([row]) => total.set(0, row)')();
    expect(launch(extent(8, 1), '([row]) => total.set(0, row)')).toThrow(CompileError);
    expect(launch(extent(8).tile(1), '(t) => total.set(0, t.tile[0])')).toThrow(CompileError);
    launch(extent(8).tile(8), '(t) => total.set(0, t.tile[0])')();
    launch(extent(8).tile(8), '(t) => total.set(0, t.reduce(t.local[0], (a, b) => a + b))')();
    expect(launch(extent(8).tile(8), "(t) => t.tileStatic('i32', 1).set(0, t.local[0])")).toThrow(CompileError);
    expect(launch(extent(8), '([i]) => { if (n > 3) total.set(0, i); }', 4)).toThrow(CompileError);
  });
});

describe('tile memory', () => {
  const isCleared = (tile, body) => {
    const kernel = kernelOf({ out: ints(64), n: 3, atomicFetchAdd }, `(t) => { const [l] = t.local; ${body} }`);
    const barriers = explain(extent(tile).tile(tile), kernel).ir.match(/^\s*barrier/gm) ?? [];
    return barriers.length > body.split('wait()').length - 1;
  };
  const declare = (lengths) => `const s = t.tileStatic('i32', ${lengths});`;
  const READ = 't.barrier.wait(); out.set(l, s.get(out.get(l)));';

  it.each([
    [[8], `${declare(8)} s.set(7 - l, 1); ${READ}`],
    [[8], `${declare(8)} if (out.get(l) > 0) s.set(l, 1); else s.set(l, 2); ${READ}`],
    [[8], `${declare(3)} if (l < 3) s.set(l, 1); ${READ}`],
    [[8], `${declare(100)} for (let k = l; k < 100; k += 8) s.set(k, 0); ${READ}`],
    [[8], `${declare(8)} for (let k = 0; k < n; k++) { s.set(l, k); ${READ} t.barrier.wait(); }`],
    [[8], `${declare(8)} s.set(l, 1); out.set(l, s.get(l));`],
    [
      [4, 4],
      `${declare('4, 5')} const [, c] = t.local; s.set(l, c, 1); t.barrier.wait(); out.set(4 * l + c, s.get(c, l));`,
    ],
  ])('is not cleared where it is written first: %j %s', (tile, body) => expect(isCleared(tile, body)).toBe(false));

  it.each([
    `${declare(9)} s.set(l, 1); ${READ}`,
    `${declare(8)} if (out.get(l) > 0) s.set(l, 1); ${READ}`,
    `${declare(8)} for (let k = 0; k < n; k++) s.set(l, 1); ${READ}`,
    `${declare(8)} atomicFetchAdd(s.ref(l), 1); ${READ}`,
  ])('is cleared otherwise: %s', (body) => expect(isCleared([8], body)).toBe(true));

  it('holds what plain arrays of zeros would, and the checker finds no read that the proof missed', () => {
    const at = fc.constantFrom('l', '3 - l', 'l + 4', '2 * l', '2 * l + 1', '(l + (g >> 2)) % 4');
    const test = fc.constantFrom('l < 2', 'l > 0', 'g % 3 === 0', 'g < 4', 'n > 2', 'n > 3');
    // A phase has one store for each work-item's own element, so no program races.
    const phase = fc
      .tuple(at, test, test)
      .chain(([place, a, b]) =>
        fc.constantFrom(
          `S(${place}, g + 1);`,
          `if (${a}) S(${place}, g + 1);`,
          `if (${a}) S(${place}, 1); else if (${b}) S(${place}, 2);`,
          `if (${a}) S(${place}, 1); else S(${place}, 2);`,
          `for (let k = l; k < 8; k += 4) if (${a}) S(k, 3);`,
          `for (let k = l; k < 8; k += 4) S(k, 3);`,
          `for (let k = l; k < 8; k += 4) { if (${a}) break; S(k, 3); }`,
          `for (let k = l; k < n + 3; k += 4) S(k, 3);`,
          `done: { if (${a}) break done; S(${place}, 4); if (${b}) R(${place}); }`,
          `{ let k = l; if (${a}) k += 4; S(k, 5); }`,
          `R(${place});`,
          `if (${a}) R(${place});`,
        ),
      );
    const { defaultView } = new Accelerator('reference');
    fc.assert(
      fc.property(fc.array(phase, { minLength: 1, maxLength: 3 }), at, (phases, last) => {
        phases = [...phases, `R(${last});`];
        const [out, expected] = [ints(8), Array(8).fill(0)];
        const helpers = 'const S = (k, x) => s.set(k, x), R = (k) => out.set(g, 10 * out.get(g) + s.get(k));';
        const body = `(t) => { const [l] = t.local, [g] = t.global; ${declare(8)} ${helpers} ${phases.join(' t.barrier.wait(); ')} }`;
        parallelForEach(defaultView, out.extent.tile(4), kernelOf({ out, n: 3 }, body));
        for (const first of [0, 4]) {
          const s = Array(8).fill(0);
          for (const text of phases) {
            for (let l = 0, g = first; l < 4; l++, g++) {
              const [S, R] = [(k, x) => (s[k] = x), (k) => (expected[g] = 10 * expected[g] + s[k])];
              new Function('l', 'g', 'n', 'S', 'R', text)(l, g, 3, S, R);
            }
          }
        }
        expect([...out.toArray()]).toEqual(expected);
      }),
      { numRuns: 200 },
    );
  });
});
