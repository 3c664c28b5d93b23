import { describe, expect, test } from 'vitest';
import { agrees, run, verbatim } from './harness.js';

describe('names and patterns mean what JavaScript means', () => {
  test.each(
    Object.entries({
      "a closure in a loop's head keeps the first copy":
        'n => { let s = 0; for (let k = n, first = () => k; k < n + 3; k++) s += first(); return s; }',
      "a closure in a loop's body does not see the update":
        'n => { let s = 0, f; for (let k = 0; k < n; k++, s += f()) f = () => k; return s; }',
      "a default does not see the body's var":
        'n => { const v = n; return ((p = v, q) => { var v = 1, q; return p + v + q; })(undefined, 5); }',
      'an array pattern reads each element after it assigns the last':
        'n => { const p = [n, 7]; [p[1], p[0]] = p; return p[0] * 100 + p[1]; }',
      'a pattern finds its target before it reads the value':
        'n => { const o = { a: 1 }, p = [0, 0]; ({ a: p[(o.a = n) & 1] } = o); return p[0] * 100 + p[1]; }',
      'a value of several kinds that leaves a block on its only path':
        'n => { let m; for (let k = n; k < 9; ) { { m = n & 2 ? { a: n } : null; } break; } return m?.a ?? 99; }',
      'a key with a leading zero': "n => { const o = { '01': n, 1: 5 }; return o['01']; }",
    }),
  )('%s', (_, text) => agrees(verbatim(text)));
});

describe('what JavaScript would throw at, or read as undefined, is refused', () => {
  test.each([
    ['{ n = 1; let n; }', /`n` is used before its declaration/],
    ['for (const n of [n]);', /`n` is used before its declaration/],
    ['switch (n) { case 0: let a = 1; case 1: n = a; }', /before the `switch`/],
    ['const {} = null;', /Expected an object, got null/],
    ['n = [1, 2][n > 0];', /boolean is not an index/],
    ['new Int32Array(2)[n > 0] = 1;', /boolean is not an index/],
  ])('%s', (body, message) => {
    const f = verbatim(`n => { ${body} return n; }`);
    expect(() => run('i32', 2, (out) => () => [[out, f], ([i]) => out.set(i, f(i))])).toThrow(message);
  });
});
