// Classes, array methods, and captured lists that are sent as tables.
import { float3, KernelError, kernelFunction, parallelForEach } from 'tessamp';
import { fails } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { counting, ints } from '../data.js';
import { computes, maps, mapsVerbatim, refuses, tabulates } from '../kernels.js';

class Span {
  static readonly GAP: number = 3;
  low: number;
  high: number;

  constructor(low: number, high: number = low + Span.GAP) {
    this.low = low;
    this.high = high;
  }

  static around(middle: number): Span {
    return new this(middle - 1);
  }

  get width(): number {
    return this.high - this.low;
  }

  set width(width: number) {
    this.high = this.low + width;
  }

  joined(other: Span): Span {
    return new Span(Math.min(this.low, other.low), Math.max(this.high, other.high));
  }

  cost(rate: number): number {
    return this.width * rate;
  }
}

class DearSpan extends Span {
  fee = 100;

  override cost(rate: number): number {
    return super.cost(rate + 1) + this.fee;
  }
}

function listOf<T>(length: number, make: (k: number) => T): T[] {
  return Array.from({ length }, (_, k) => make(k));
}

export const abstractionRequirements: readonly Requirement[] = [
  {
    id: 'LANG-16',
    statement:
      "A user's classes work in kernels, whether they are captured, reached through an instance or declared there.",
    cases: {
      'methods-accessors-and-statics': computes([Span, new Span(2, 5)], (k, Type, given) => {
        let all = Type.around(k);
        for (let n = 0; n < k; n++) all = all.joined(new Type(n * 4));
        all.width += Type.GAP;
        return given.joined(all).cost(k) + all.high;
      }),
      'a-branch-decides-the-class': computes([Span, DearSpan], (k, Plain, Dear) => {
        const span = k & 1 ? new Dear(k) : new Plain(0, k);
        return span.cost(k) + (span instanceof Dear ? 1000 : 0);
      }),
      'private-members': mapsVerbatim(
        counting(),
        'i32',
        `(a, b) => {
          class Tally { #n = a; #step() { return b; } add() { this.#n += this.#step(); return this; } get n() { return this.#n; } }
          class Twice extends Tally { #n = 2; get n() { return super.n * this.#n; } }
          return new Twice().add().add().n;
        }`,
      ),
      'with-a-capture-list': (context) => {
        const Trip = kernelFunction(() => [
          [Span],
          class {
            leg: Span = new Span(7);
          },
        ]);
        return computes([Trip], (k, Type) => new Type().leg.cost(k))(context);
      },
    },
  },
  {
    id: 'LANG-17',
    statement: 'Tuples, captured arrays and typed arrays have the array methods whose results have a fixed length.',
    cases: {
      tuples: tabulates(counting(), 'i32', (a, b, put) => {
        const list = Array.from({ length: 4 }, (_, k) => a * k - b);
        put(
          0,
          list.map((x, k) => x * k).reduce((sum, x) => sum + x),
        );
        put(1, +list.some((x) => x > 9) + 2 * +list.every((x) => x < 3));
        put(2, list.at(b % 7) ?? list.at(-1)!);
        list.forEach(
          (x, k) =>
            k === 2 &&
            put(
              3,
              list.findIndex((y) => y >= x),
            ),
        );
      }),
      'local-typed-arrays': maps(counting(), 'i32', (a, b) =>
        Uint8Array.of(a, b, 200)
          .map((x) => x * 2)
          .reduceRight((sum, x) => sum * 3 + x, 0),
      ),
      'captured-arrays': computes(
        [[5, 1, 4], Int16Array.from(listOf(50, (k) => k * k))],
        (k, short, table) => short.indexOf(k) + table.reduce((sum, x) => sum + (x >> k), 0) + table.at(-1 - k)!,
      ),
      'no-run-time-lengths': refuses([
        '([k]) => out.set(k, [1, 2].filter((x) => x > k).length)',
        '([k]) => out.set(k, Array.from({ length: k }).length)',
      ]),
    },
  },
  {
    id: 'LANG-18',
    statement:
      'A captured list of any length can be indexed at run time and looped over, and its numbers keep their values.',
    cases: {
      'nested-objects': computes(
        [listOf(2000, (k) => ({ at: { x: k % 89, y: [k, -k] }, isLit: k % 3 === 0, tint: float3(k, 1, 2) }))],
        (k, balls) => {
          let best = balls[k]!;
          for (const ball of balls) if (ball.isLit && ball.at.x === k) best = ball;
          return best.at.y[k & 1]! + best.tint.x * 2;
        },
      ),
      'instances-of-several-classes': computes(
        [listOf(40, (k) => (k % 3 ? new Span(k, k * 2) : new DearSpan(k)))],
        (k, spans) => spans.reduce((sum, span) => sum + span.cost(k), 0),
      ),
      'lists-of-lists': computes([listOf(30, (k) => listOf(k % 4, (n) => k + n))], (k, lists) =>
        lists[k * 9]!.reduce((sum, x) => sum * 100 + x, 1),
      ),
      'exact-numbers': computes(
        [listOf(2000, (k) => 2 ** 40 + k), listOf(2000, (k) => k / 10)],
        (k, large, tenths) =>
          (large[k * 500]! % 1000) + Math.floor(tenths[k + 6]! * 10) * 1000 + +(tenths[k + 5]! <= 0.7),
      ),
      'out-of-range': async ({ on }) => {
        const [out, list] = [ints(4), listOf(30, (k) => ({ k }))];
        await fails(() => {
          parallelForEach(on, out.extent, () => [[out, list], ([k]) => out.set(k, list[k * 10]!.k)]);
          return out.toArrayAsync();
        }, KernelError);
      },
    },
  },
];
