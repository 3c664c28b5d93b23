// Functions, objects, local arrays and captures.
import { arrayView, extent, f32, type Index, index, kernelFunction, parallelForEach, type Readable } from 'tessamp';
import { fails } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, counting, floats, given, ints, table } from '../data.js';
import { maps, mapsVerbatim, refuses, tabulates, verbatim } from '../kernels.js';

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
      'unresolved-alias': refuses([
        '([k]) => { const a = { x: 1 }, b = { x: 2 }; let p = a; for (let n = 0; n < k; n++) { p.x++; p = p === a ? b : { x: 3 }; } out.set(k, a.x + b.x); }',
      ]),
      'beside-a-kernel-that-runs': mapsVerbatim(
        counting(),
        'i32',
        '(a, b) => { const p = { x: a }, q = p; q.x += b; return p.x; }',
      ),
    },
  },
];
