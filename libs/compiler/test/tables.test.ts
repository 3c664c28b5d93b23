import { KernelCache } from '@tessamp/compiler';
import { print } from '@tessamp/ir';
import { arrayView, extent, parallelForEach, float3, index, int2, KernelError, uint2 } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { compileError, run, runAsJavaScript, verbatim } from './harness.js';

const listOf = (length, make) => Array.from({ length }, (_, k) => make(k));
const kernelOver = (list, body) => (out) =>
  verbatim(`() => [[out, list, first], ([i]) => out.set(i, (() => { ${body} })())]`, { out, list, first: list[0] });

function check(list, body, type = 'f64') {
  expect(run(type, 20, kernelOver(list, body))).toEqual(runAsJavaScript(type, 20, kernelOver(list, body)));
}

const { Disc, Square } = verbatim(`(() => {
  class Shape { #id; constructor(k) { this.#id = k; } get id() { return this.#id; } weight() { return this.area() + this.id; } }
  class Disc extends Shape { constructor(k) { super(k); this.size = { radius: k % 7 }; } area() { return 3 * this.size.radius ** 2; } }
  class Square extends Shape { constructor(k) { super(k); this.size = k % 5; } area() { return this.size * this.size; } }
  return { Disc, Square };
})()`);

describe('a long list', () => {
  const balls = listOf(1500, (k) => ({
    at: [k % 13, (k * 7) % 31],
    look: { shiny: k % 3 === 0, kind: ['glass', 'metal'][k & 1] },
    cell: index(k, -k),
    tint: Uint8Array.of(k, 200),
    ...(k % 4 === 0 && { glow: k / 8 }),
  }));

  test.each([
    'return list[i * 70].at[1] + list[i].at[i & 1] * 100 + list.length;',
    'const { at: [x, y], look, cell } = list[i]; return look.shiny ? x + cell[1] : look.kind === "glass" ? y : -y;',
    'return (list[i].glow ?? -1) + list[i].tint.map((c) => c * 2)[1] + ({ ...list[i].look }).shiny;',
    'let best = null; for (const b of list) if (b.at[0] === i && (!best || b.at[1] > best.at[1])) best = b; return best ? best.cell[0] : -1;',
    'let best = list[0]; for (let k = 0; k < i * 9; k++) if (list[k].at[1] > best.at[1]) best = list[k]; return best.cell[0];',
    'return list.reduce((a, b) => ((b.at[1] ^ i) > (a.at[1] ^ i) ? b : a)).cell[0];',
    'return list.indexOf(list[i * 3]) + (list[i] === first) * 1000 + (list[i] === { at: 1 });',
    'return list[list.length - 2].cell[0] + list.at(-1 - i).cell[0];',
  ])('of objects: %s', (body) => check(balls, body));

  test('of instances of several classes, with gaps', () => {
    const shapes = listOf(30, (k) => (k % 7 === 3 ? null : k % 3 ? new Disc(k) : new Square(k)));
    check(shapes, 'let sum = 0; for (const s of list) if (s && s.id >= i) sum += s.weight(); return sum;');
    check(shapes, 'return (list[i]?.area() ?? -1) + (list[i] instanceof first.constructor) * 1000;');
    check(shapes.toReversed(), 'return (list[i]?.area() ?? -1) + (list[i] instanceof first.constructor) * 1000;');
  });

  test('of lists of any lengths', () => {
    const graph = listOf(25, (k) => ({ edges: listOf(k % 4, (n) => ({ to: (k * 3 + n) % 25 })) }));
    check(graph, 'let n = 0; for (const { to } of list[i].edges) n += to + list[to].edges.length * 100; return n;');
    check(
      listOf(20, () => []),
      'return list[i].reduce((s, x) => s + x.y, 5);',
    );
  });

  test('of vectors', () => {
    const bodies = listOf(50, (k) => ({ at: float3(k, 0.1, -k), cell: k & 1 ? int2(k, 1) : uint2(2, k) }));
    check(bodies, 'return list[i].at.add(list[i + 1].at).y;');
    check(bodies, 'return list[i].cell.sub(3).x;');
    check(
      listOf(50, (k) => float3(k / 10, 1, 2)),
      'return list[i].x;',
    );
  });

  test('of functions and views', () => {
    const views = [arrayView(Int32Array.of(5)), arrayView(Int32Array.of(7))];
    const steps = listOf(20, (k) => ({ f: k % 3 ? (x) => x + 1 : Math.abs, view: views[k & 1] }));
    check(steps, 'return list[i].f(-list[i].view.get(0));');
  });

  test.each([
    [
      'whole numbers past 32 bits',
      (k) => 2 ** 52 - k * 3 ** 25,
      'return list[i] - list[i + 1] + (list[i] % 1000) + (list[i] >>> 0);',
    ],
    ['bigints', (k) => BigInt(k - 9) * 3n ** 30n, 'return Number((list[i] + list[i * 99]) % 1000n) + (list[i] < 0n);'],
    ['unsigned words', (k) => 2 ** 32 - 1 - k, 'return list[i] + 1;'],
    ['fractions in an f64 store', (k) => k / 10, 'return list[i] * 3;'],
    ['special values', (k) => [-0, NaN, Infinity, -Infinity, 1e-300, 1e300][k % 6], 'return 1 / list[i];'],
    ['infinite whole numbers', (k) => (k % 3 ? 2 ** 24 + k : Infinity), 'return Math.min(list[i], list[i + 1]);'],
  ])('keeps %s', (_, make, body) => check(listOf(2000, make), body));

  test('of fractions is compared and rounded by its exact values', () => {
    const body =
      'return (list[i] <= 0.7) + (list[i] === 0.3) * 2 + Math.floor(list[i] * 10) * 4 + Math.floor(list[i]) * 400;';
    check(
      listOf(100, (k) => k / 10 - (k === 10 ? 1e-12 : 0)),
      body,
      'i32',
    );
  });
});

describe('a table', () => {
  const out = arrayView(new Float32Array(4));
  const summing = (list) => () => [
    [out, list],
    ([i]) =>
      out.set(
        i,
        list.reduce((sum, s) => sum + s.x * s.y + s.n, i),
      ),
  ];
  const rows = (length) => listOf(length, (k) => ({ x: k / 1000 + 0.1, y: 0.3, n: k & 7 }));

  test('is not f64 data, and its code does not depend on its length', () => {
    const cache = new KernelCache();
    const { kernel, views } = cache.resolve(summing(rows(100)), 1, undefined, { domain: [4] });
    expect(print(kernel)).not.toContain('f64');
    expect(views.length).toBeLessThanOrEqual(3);
    expect(cache.resolve(summing(rows(10_000)), 1, undefined, { domain: [4] }).kernel).toBe(kernel);
  });

  test('is read again at every launch', () => {
    const list = listOf(30, (k) => ({ n: k }));
    const launch = () => check(list, 'return list.reduce((sum, s) => sum + (s.n ?? 0) * 2, i);');
    for (const n of [7, -7, 2 ** 40, 0.1, undefined, true, 7]) {
      list[9].n = n;
      launch();
    }
    list.length = 3;
    launch();
  });

  test.each([
    ['plain rows', () => ((rows) => [rows, arrayView(rows)])(listOf(40, () => Array(600).fill(0)))],
    ['typed rows', () => ((rows) => [rows, arrayView(rows)])(listOf(40, () => new Int32Array(600)))],
    [
      'parts of one typed array',
      (all = new Int32Array(40 * 600)) => [
        listOf(40, (k) => all.subarray(k * 600, (k + 1) * 600)),
        arrayView(extent(40, 600), all),
      ],
    ],
  ])('sees the results that a view has for its %s', (_, make) => {
    const [list, view] = make();
    parallelForEach(view.extent, () => [[view], ([y, x]) => view.set(y, x, y * 1000 + x)]);
    expect(run('i32', 3, kernelOver(list, 'return list[i][i + 5];'))).toEqual([5, 1006, 2007]);
  });

  test('still gives constants to a kernel that needs them', () => {
    check(
      listOf(20, (k) => ({ size: k + 1 })),
      'let n = i; for (const { size } of list) n += new Int8Array(size).length; return n;',
    );
  });

  test('faults outside its range, and refuses too many kinds and writes', () => {
    const list = listOf(100, (k) => ({ name: `n${k}`, n: k }));
    const launch = () => run('i32', 4, kernelOver(list, 'return list[i * 50].n;'));
    expect(launch).toThrow(KernelError);
    expect(launch).toThrow(/Index 1[05]0 is out of range for `list`, whose length is 100/);
    expect(compileError(kernelOver(list, 'return list[i].name === "n1";')(out)).message).toMatch(
      /more than 64 different/,
    );
    expect(compileError(kernelOver(list, 'list[i].n = 1;')(out)).message).toMatch(/read-only/);
  });
});
