// Functions, objects, local arrays and captures.
import {
  arrayView,
  CompileError,
  extent,
  f32,
  type Index,
  index,
  KernelError,
  kernelFunction,
  parallelForEach,
  type Readable,
} from 'tessamp';
import { fails } from '../../suite/expect.js';
import type { Check, Requirement } from '../../suite/requirement.js';
import { contains, counting, floats, given, ints, table } from '../data.js';
import { maps, mapsVerbatim, refuses, tabulates, verbatim } from '../kernels.js';

function rightOrRefused(body: string): Check {
  return async (context) => {
    try {
      await mapsVerbatim(counting(), 'i32', `(a, b) => { ${body} }`)(context);
    } catch (error) {
      // Whether a path that leaves a value undefined is ever taken can be known only by running.
      const usedUndefined = error instanceof KernelError && /is undefined/.test(error.message);
      if (!(error instanceof CompileError || usedUndefined)) throw error;
    }
  };
}

export const structureRequirements: readonly Requirement[] = [
  {
    id: 'LANG-09',
    statement: 'Kernels call local and captured functions, which take numbers, views, indices and other functions.',
    cases: {
      'closure-changes-outer-variables': maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        const add = (x: number): void => {
          if (x & 1) return;
          sum += x;
        };
        for (let k = 0; k < b; k++) add(a + k);
        return sum;
      }),
      'hoisted-declarations-and-defaults': maps(counting(), 'i32', (a, b) => {
        return scaled(a) + scaled(b, 100) + a;
        function scaled(x: number, by: number = x + 1): number {
          x *= by;
          return x;
        }
      }),
      'functions-as-arguments': maps(counting(), 'i32', (a, b) => {
        const twice = (f: (x: number) => number, x: number): number => f(f(x));
        return twice((x) => x * 2 + b, a) + twice(Math.abs, b - a);
      }),
      'specialised-by-argument-type': tabulates(
        given('i32', [16777217, -5], [0.5, 2.25], 'f32'),
        'i32',
        (a, b, put) => {
          const doubled = (x: number): number => x + x;
          put(0, doubled(a));
          put(1, doubled(b) * 2);
        },
      ),
      'captured-helpers': async ({ on }) => {
        const [data, out, bias] = [ints(table(9)), ints(9), 100];
        const at = (view: Readable<'i32', 1>, i: Index<1>): number => view.get(i);
        const biased = kernelFunction(() => [[at, data, bias], (i: Index<1>) => at(data, i) + bias]);
        parallelForEach(on, out.extent, () => [[out, data, at, biased], (i) => out.set(i, biased(i) + at(data, i))]);
        await contains(
          out,
          table(9, (k) => 100 + 2 * k),
        );
      },
    },
  },
  {
    id: 'LANG-10',
    statement: 'Plain objects and tuples hold numbers, nest, destructure, and alias as they do in JavaScript.',
    cases: {
      'returned-from-a-helper': maps(counting(), 'i32', (a, b) => {
        const order = (x: number, y: number): { low: number; high: number } => {
          if (x < y) return { low: x, high: y };
          return { high: x, low: y };
        };
        const { low, high: top } = order(a % 16, b);
        return low * 100 + top;
      }),
      aliases: maps(counting(), 'i32', (a, b) => {
        const body = { position: { x: a, y: b }, steps: 0 };
        const position = body.position;
        const move = (point: { x: number }, by: number): void => {
          point.x += by;
        };
        for (; body.steps < b; body.steps++) if (body.steps & 1) move(position, body.steps);
        return body.position.x * 100 + body.steps + position.y;
      }),
      'replaced-in-a-loop': maps(counting(), 'i32', (a, b) => {
        let pair = { x: a, y: 1 };
        for (let k = 0; k < b; k++) pair = { x: pair.y, y: pair.x + pair.y };
        return pair.x;
      }),
      tuples: maps(counting(), 'i32', (a, b) => {
        const divide = (x: number, y: number): [number, number] => [Math.floor(x / y), x % y];
        const [quotient, remainder] = divide(a, b + 1);
        while (b !== 0) [a, b] = [b, a % b];
        const [, [inner]] = [0, [a]] as const;
        return inner * 65536 + quotient * 256 + remainder;
      }),
    },
  },
  {
    id: 'LANG-11',
    statement:
      'Local arrays have a fixed size, belong to one work-item, and convert what they store as typed arrays do.',
    cases: {
      'insertion-sort': maps(counting(), 'i32', (a, b) => {
        const items = new Int32Array(7);
        for (let k = 0; k < items.length; k++) {
          const item = (a * (k + 3) + b * k * k) % 13;
          let at = k;
          for (; at > 0 && items[at - 1]! > item; at--) items[at] = items[at - 1]!;
          items[at] = item;
        }
        let packed = 0;
        for (const item of items) packed = (packed << 4) | item;
        return packed;
      }),
      'zeroed-each-time': maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        for (let round = 0; round < 3; round++) {
          const bins = new Int32Array(5);
          bins[(a + round) % 5]! += b + 1;
          sum += bins[a % 5]! + bins[2]! * 100;
        }
        return sum;
      }),
      literals: maps(counting(), 'f32', (a, b) => {
        const weights = [0.5, a, 2, b];
        weights[a & 3]! += 0.25;
        let sum = 0;
        for (const weight of weights) {
          if (weight > 100) break;
          sum += weight;
        }
        return sum + weights[b & 3]!;
      }),
      'narrow-elements': maps(counting(), 'i32', (a, b) => {
        const [bytes, clamped, halves] = [new Int8Array(3), new Uint8ClampedArray(3), new Uint16Array(2)];
        bytes[a % 3] = a * 3;
        clamped[b % 3] = a * 5 - 100;
        halves[a & 1] = -b;
        return bytes[1]! + clamped[1]! * 256 + halves[0]! * 1024;
      }),
      'passed-to-a-helper': maps(counting(), 'i32', (a, b) => {
        const fill = (items: Int32Array, from: number): void => {
          for (let k = 0; k < items.length; k++) items[k] = from + k;
        };
        const [first, second] = [new Int32Array(4), new Int32Array(40)];
        fill(first, a);
        fill(second, b);
        return first[b & 3]! * 100 + second[a % 40]!;
      }),
    },
  },
  {
    id: 'LANG-12',
    statement: 'A capture list may hold numbers, booleans, indices, extents, plain objects and constant tables.',
    cases: {
      'every-kind': async ({ on }) => {
        const [out, shift, limit] = [ints(6), index(2, 3), extent(4, 5)];
        for (const config of [
          { gain: 2, nested: { enabled: true }, lookup: Int16Array.of(-7, 8, 9) },
          { gain: -3, nested: { enabled: false }, lookup: Int16Array.of(1, 2, -3) },
        ]) {
          parallelForEach(on, out.extent, () => [
            [out, config, shift, limit],
            ([k]) => out.set(k, config.lookup[k % 3]! * config.gain + (config.nested.enabled ? shift[1] : limit.size)),
          ]);
          await contains(
            out,
            table(6, (k) => config.lookup[k % 3]! * config.gain + (config.nested.enabled ? 3 : 20)),
          );
        }
      },
      'table-read-at-every-launch': async ({ on }) => {
        const [out, lookup] = [floats(4), Float32Array.of(1, 2, 3, 4)];
        for (const last of [4, 0.5]) {
          lookup[3] = last;
          parallelForEach(on, out.extent, () => [[out, lookup], ([k]) => out.set(k, lookup[lookup.length - 1 - k]!)]);
          await contains(out, [last, 3, 2, 1]);
        }
      },
      'members-of-this': async ({ on }) => {
        const scaler = {
          out: floats([1, 2]),
          gain: 3,
          run(): void {
            parallelForEach(on, this.out.extent, () => [
              [this.out, this.gain, f32],
              (i) => this.out.set(i, this.out.get(i) * f32(this.gain)),
            ]);
          },
        };
        scaler.run();
        await contains(scaler.out, [3, 6]);
      },
      'unlisted-name-is-shown': async ({ on }) => {
        const kernel = verbatim('() => [[out], (i) => out.set(i, gain)]', { out: ints(2), gain: 2 });
        await fails(() => parallelForEach(on, extent(2), kernel), 'compile', /\[out, gain\]/);
      },
    },
  },
  {
    id: 'LANG-13',
    statement: 'Indices and extents work inside a kernel as they do on the host.',
    cases: {
      arithmetic: async ({ on }) => {
        const out = arrayView(extent(3, 5), new Int32Array(15));
        const formula = kernelFunction(() => [
          [index, extent],
          (i: Index<2>) => {
            const moved = i.sub(index(1, 2)).mul(7).div(2).add(i).mod(4);
            const flags = (extent(2, 3).contains(moved) ? 1 : 0) + (i.equals(index(1, 3)) ? 2 : 0);
            return moved[0] * 1000 + moved[1] * 100 + flags * 10 + i.rank;
          },
        ]);
        parallelForEach(on, out.extent, () => [[out, formula], (i) => out.set(i, formula(i) + out.extent.size)]);
        await contains(
          out,
          [...out.extent.indices()].map((i) => formula(i) + 15),
        );
      },
    },
  },
  {
    id: 'LANG-14',
    statement: 'What cannot keep its JavaScript meaning is a `CompileError` with a position, before any work starts.',
    cases: {
      allocation: refuses([
        '([k]) => { const items = []; items.push(k); out.set(k, items[0]); }',
        '([k]) => { const items = new Int32Array(k + 1); out.set(k, items[0]); }',
        '([k]) => out.set(k, new Map().size)',
      ]),
      randomness: refuses(['([k]) => out.set(k, Math.random() * 9)']),
    },
  },
  {
    id: 'LANG-15',
    statement:
      'At the edges of the language, a kernel means what its JavaScript means or is a `CompileError`. Computing with `undefined` may be a `KernelError`.',
    cases: {
      'alias-chosen-at-run-time': rightOrRefused(
        'const p = { x: a }, q = { x: b }, r = a & 1 ? p : q; r.x += 100; return p.x * 1000 + q.x;',
      ),
      'alias-on-one-path': rightOrRefused(
        'const p = { x: a }; let q = { x: b }; if (a & 1) q = p; p.x += 100; return q.x;',
      ),
      'alias-from-the-last-iteration': rightOrRefused(
        'let now = { x: 0 }, last = now; for (let k = 0; k < b; k++) { last = now; now = { x: k }; last.x += 10; } now.x += 5; return last.x;',
      ),
      'arrays-swapped-in-a-loop': rightOrRefused(
        'let p = new Int32Array(2), q = new Int32Array(2); for (let k = 0; k < b; k++) { q[k & 1] = p[0] + a; [p, q] = [q, p]; } return p[0] * 3 + p[1];',
      ),
      'array-kept-from-an-earlier-iteration': rightOrRefused(
        'let kept = new Int32Array(1); for (let k = 0; k < b; k++) { const made = new Int32Array(1); made[0] = k + 1; if (k === 1) kept = made; } return kept[0];',
      ),
      'closure-kept-from-a-loop': rightOrRefused(
        'let f = () => -1; for (let k = 0; k < 3; k++) if (k === 1) f = () => k; return f();',
      ),
      'function-chosen-at-run-time': rightOrRefused(
        'let n = 0; const f = a & 1 ? (x) => x + n++ : (x) => x - --n; return f(a) * 10 + f(b) + n;',
      ),
      'array-changed-while-iterating': rightOrRefused(
        'const items = [1, a, b]; let sum = 0; for (const x of items) { items[2] += x; sum += x; } return sum;',
      ),
      'destructuring-copies': rightOrRefused(
        'const p = { x: a, inner: { y: b } }, { x, inner } = p, q = { ...p }; p.x++; p.inner.y++; return x + q.x * 200 + inner.y + q.inner.y * 7;',
      ),
      'sometimes-undefined': rightOrRefused('let x; if (a & 1) x = b; return (x + 1) | 0;'),
      'sometimes-no-result': rightOrRefused('const f = (x) => { if (x & 1) return x; }; return f(a) >= 0 ? 1 : 2;'),
      'default-for-undefined': rightOrRefused(
        'let x; if (a & 1) x = b; const f = (y = 50) => y; return f(x) + (x ?? 1000);',
      ),
      'var-read-before-it-is-set': rightOrRefused(
        'let sum = 0; for (let k = 0; k < 3; k++) { sum += x < 99 ? x : 7; var x = a % 5 + k; } return sum;',
      ),
      'booleans-are-not-numbers': rightOrRefused(
        'const x = a & 1 ? true : 1; return (x === 1 ? 1 : 2) + ((a > b) === (b & 1) ? 4 : 8);',
      ),
      'logical-result-is-an-operand': rightOrRefused(
        'const x = a > 9 && b; return (x === false ? 1 : 2) + (x === 0 ? 4 : 8) + x * 16;',
      ),
      'switch-is-strict': rightOrRefused('switch (a > b) { case 1: return 1; case false: return 2; } return 3;'),
      'index-evaluated-before-the-value': rightOrRefused(
        'const items = [1, 2, 3]; let k = a & 1; items[k++] += items[k] * 10 + (items[0] = 5); return items[0] * 1000 + items[1] + k;',
      ),
      'any-number-of-arguments': rightOrRefused(
        'const f = (...all) => Math.max(...all) + all.length; return f(a, b, 20) + Math.min(a);',
      ),
      'array-methods': rightOrRefused(
        'const p = new Int32Array(3).fill(a), q = p.slice(); q[1] = b; return p[1] + q[1] * 200;',
      ),
      'getter-and-method': rightOrRefused(
        'const p = { n: a, get next() { return ++this.n; }, twice() { return this.next + this.next; } }; return p.twice();',
      ),
      'shadowed-built-ins': rightOrRefused('const Math = { abs: (x) => x + 1 }, NaN = b; return Math.abs(-a) + NaN;'),
    },
  },
];
