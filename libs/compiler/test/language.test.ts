import { describe, expect, test } from 'vitest';
import { agrees, run, verbatim } from './harness.js';

const agreeEach = (cases) => test.each(Object.entries(cases))('%s', (_, text) => agrees(verbatim(text)));

describe('control flow means what JavaScript means', () => {
  agreeEach({
    'nested loops with break and continue':
      'n => { let s = 0; for (let a = 0; a < n; a++) { if (a % 3 === 0) continue; for (let b = 0; ; b++) { if (b > a) break; s += a ^ b; } } return s; }',
    labels:
      'n => { let s = 0; outer: for (let a = 0; a < 6; a++) { inner: { for (let b = 0; b < 6; b++) { if (a * b === n) break outer; if (a + b === n) continue outer; if (b === n) break inner; s++; } s += 100; } s += 1000; } return s; }',
    'do and while':
      'n => { let k = n, s = 0; do { s += k; if (k === 7) continue; k -= 2; } while (--k > 0); while (s > 10) s >>= 1; return s; }',
    'switch with fall-through and a default in the middle':
      'n => { let s = 0; switch (n % 7) { case 0: s += 1; case 1: s += 2; break; default: s += 4; case 4: case 5: s += 8; if (n > 10) break; s += 16; } return s; }',
    'switch that assigns on every path':
      'n => { let s; switch (n & 3) { case 0: s = 5; break; case 1: return -1; default: s = n; } return s; }',
    'switch inside a loop':
      'n => { let s = 0; for (let k = 0; k < n; k++) { switch (k % 3) { case 0: continue; case 1: s++; break; } s += 10; } return s; }',
    'return from inside loops':
      'n => { for (let a = 1; a < 9; a++) for (let b = 1; b < a; b++) if (a * b === n) return a * 100 + b; return -1; }',
    'for…of':
      'n => { let s = 0; for (const [a, b] of [[1, 2], [3, n], [n, n]]) { if (a === 5) break; s += a * b; } for (const x of new Int16Array([n, 70000])) s += x; return s; }',
    'for…of over a long tuple': `n => { let s = 0; for (const w of [${Array.from({ length: 40 }, (_, k) => (k * 7) % 11)}]) s = (s * 3 + w + n) | 0; return s; }`,
    'a swap in a loop': 'n => { let a = 0, b = 1; for (let k = 0; k < n; k++) [a, b] = [b, a + b]; return a; }',
    'a value from the last iteration':
      'n => { let last = -1, k = 0; while (true) { const next = k * k; if (next > n) break; last = next; k++; } return last; }',
    'shadowing and var':
      'n => { var x = 1; { let x = 2; { var y = x + n; } } for (var k = 0; k < n; k++) { var x = x + k; } return x + y + k; }',
    'a shadowed name that the loop also assigns':
      'n => { let x = 0; for (let k = 0; k < n; k++) { x += k; { let x = 5; x++; } } return x; }',
    'short circuits keep values and skip effects':
      'n => { let c = 0; const a = n % 3 && ++c, b = n % 2 || (c += 10); c ||= 7; c &&= c + 1; return a + b * 10 + c * 1000; }',
    'booleans as numbers':
      'n => (n > 3) + (n > 5) * 2 + +!n + ((n > 1) === (n > 9)) + (n % 2 === true) + (n % 2 == true) + ((n & 1 && n > 4) === false)',
    'nullish values':
      'n => { const p = n > 9 ? { x: n } : null; let q; if (n % 2) q = 3; return (p?.x ?? -1) + (q === undefined ? 100 : q) + (p == null); }',
  });
});

describe('functions', () => {
  agreeEach({
    'closures share variables':
      'n => { let c = 0; const bump = (by = 1) => (c += by); for (let k = 0; k < n; k++) bump(k % 2 ? undefined : k); return c; }',
    factories:
      'n => { const counter = (c) => () => c++; const a = counter(n), b = counter(5); a(); a(); b(); return a() * 100 + b(); }',
    'hoisting, rest and spread':
      'n => { return sum(...[n, 2], 3); function sum(first, ...rest) { for (const x of rest) first += x; return first; } }',
    'higher-order re-entry':
      'n => { const twice = (f, x) => f(f(x)); return twice((x) => twice((y) => y * 2 + 1, x), n); }',
    'a function chosen at run time':
      'n => { const f = n % 2 ? (x) => x + 1 : n % 4 ? Math.abs : (x) => -x; return f(n - 9); }',
    'methods and this': 'n => { const o = { v: n, add(x) { this.v += x; return this; } }; return o.add(2).add(n).v; }',
  });
});

describe('objects and arrays', () => {
  agreeEach({
    'two names for one object':
      'n => { const a = { x: 1 }, b = a; if (n > 4) b.x = n; const bump = (o) => o.x++; bump(a); return a.x * 100 + b.x; }',
    'fields changed in loops':
      'n => { const p = { x: 0, v: { y: 1 } }; for (let k = 0; k < n; k++) { if (p.x > 3) p.v.y *= 2; p.x += k; } return p.x + p.v.y; }',
    'fresh objects in a loop':
      'n => { let z = { re: 1, im: 0 }; for (let k = 0; k < n; k++) z = { re: z.re - z.im, im: z.re + z.im }; z.re += 1; return z.re * 3 + z.im; }',
    'an object chosen by a branch':
      'n => { const make = (k) => { if (k > 5) return { a: k, b: 1 }; return { b: k, a: 2 }; }; const p = make(n); p.a++; return p.a * 100 + p.b; }',
    'a best-so-far object':
      'n => { let best = null; for (let k = 0; k < n; k++) { const c = { k, d: (k * 7) % 11 }; if (!best || c.d > best.d) best = c; } return best ? best.k : -1; }',
    'two variables that may share an object':
      'n => { const first = { k: 9 }; let low = null, high, seen; for (let k = 0; k < n; k++) { const c = { k: (k * 7) % 11 }; if (!low || c.k < low.k) low = c; if (!high || c.k > high.k) high = c; seen = first; } return n ? low.k * 100 + high.k + seen.k : 0; }',
    'spread, rest and added fields':
      'n => { const a = { x: n, y: 2 }; a.z = 3; const { x, ...rest } = { ...a, y: 5 }; return x + rest.y * 100 + rest.z * 1000; }',
    'tuples indexed at run time':
      'n => { const t = [1, 2, 3]; for (let k = 0; k < n; k++) t[k % 3] += k; return t[n % 3] + [5, 6, 7, 8, 9, 10][n % 6] * 1000 + t.length; }',
    'objects indexed at run time': 'n => [{ x: 1 }, { x: n }, { x: 7 }][n % 3].x',
    'nested tuples written at run-time indices':
      'n => { const m = [[0, 0, 0], [0, 0, 0]]; for (let k = 0; k < n; k++) m[k & 1][k % 3] += k + m[1 - (k & 1)][0]; m[n & 1][2]++; return m[0][0] + m[1][1] * 100 + m[n & 1][2] * 10000; }',
    'fields written through several run-time indices':
      'n => { const cell = (x) => ({ at: { x } }), shared = cell(1), g = [[cell(2), shared], [shared, cell(3)]]; for (let k = 0; k < n; k++) g[k & 1][(k >> 1) & 1].at.x += k; return shared.at.x * 100 + g[n & 1][1].at.x; }',
    'a row that is replaced while its element is assigned':
      'n => { const old = [1], m = [old, [2]]; m[n & 1][0] = ((m[0] = [5]), 7); return old[0] * 100 + m[0][0] * 10 + m[1][0]; }',
    'typed arrays start at zero each time':
      'n => { let s = 0; for (let k = 0; k < 3; k++) { const a = new Int32Array(40); a[n] += k + 1; s += a[n] + a[39]; } return s; }',
    'typed arrays convert what they store':
      'n => { const a = new Int8Array(2), b = new Uint8ClampedArray(2).fill(n * 30 - 99); a[n & 1] = n * 30; return a[0] + a[1] + b[1] * 1000; }',
    'two arrays swapped in a loop':
      'n => { let a = new Int32Array([1, 2]), b = new Int32Array(2); for (let k = 0; k < n; k++) { b[0] = a[1]; b[1] = a[0] + a[1]; [a, b] = [b, a]; } return a[0]; }',
  });
});

describe('what tools leave behind', () => {
  agreeEach({
    'a minified loop': 'n=>{for(var t=0,r=n,e=!0;e&&t<100;)r=r%2?3*r+1:r>>1,t++,r<=1&&(e=!1);return t}',
    'a variable reused for other kinds':
      'n=>{for(var t,r=0,e=0;e<n;e++)t={x:e},r+=t.x,t=e>2,t&&r++,t=[r],r=t[0];return t=r+1,t}',
    'nested ifs merged into one condition': 'n=>{var t;return n>3&&(t=n*2,t>9)?t:0}',
    'void 0 and an inlined call': 'n=>{let t=0;return(()=>{if(n>3)return void 0;t=5})(),(function(n){return n+t})(n)}',
    typeof: 'n=>{let t;return typeof t>"u"&&typeof n=="number"?n:0}',
  });

  test('name wrappers and coverage counters are ignored', () => {
    const kernel = (out) =>
      verbatim(
        `() => { c().f[0]++; return [[out], ([i]) => { c().s[1]++;
          const twice = (c().s[2]++, q((x) => x * 2, "twice")); function thrice(x) { return x * 3; } (0, m.name)(thrice, "thrice");
          out.set(i, i > 0 ? (c().b[0][0]++, twice(i)) : (c().b[0][1]++, thrice(5))); }]; }`,
        { out, c: () => ({ f: [] }) },
      );
    expect(run('i32', 3, kernel)).toEqual([15, 2, 4]);
  });
});
