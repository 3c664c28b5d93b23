import { KernelCache } from '@tessamp/compiler';
import { arrayView, extent, f32, index, kernelFunction } from 'tessamp';
import { describe, expect, test } from 'vitest';
import { compileError, run, verbatim } from './harness.js';

describe('a capture list', () => {
  test('binds member paths, tables, coordinates, element types and functions', () => {
    const { abs } = Math;
    const cfg = { gain: 2, on: true, weights: [1, 10, 100], at: index(3, 4), label: new Map() };
    const table = Int8Array.of(-5, 6, 7);
    const scaled = kernelFunction(() => [[cfg], (x) => x * cfg.gain]);
    const make = (out) => () => [
      [out, cfg, table, scaled, abs],
      ([i]) => out.set(i, cfg.on ? scaled(abs(table[i])) * cfg.weights[i] + cfg.at[1] + table.length : 0),
    ];
    expect(run('i32', 3, make)).toEqual([17, 127, 1407]);
    cfg.gain = 0.5;
    table[0] = 100;
    expect(run('f32', 3, make)).toEqual([57, 37, 357]);
  });

  test('matches private fields and their down-levelled forms by shape', () => {
    class Scaler {
      #gain = 3;
      offset = 1;
      kernel = (out) => () => [[out, this.#gain, this], ([i]) => out.set(i, i * this.#gain + this.offset)];
    }
    expect(run('i32', 2, new Scaler().kernel)).toEqual([1, 4]);
    const lowered = (out) =>
      verbatim(
        '() => [[get(self, _out, "f"), lib_1.triple], ([i]) => get(self, _out, "f").set(i, (0, lib_1.triple)(i))]',
        {
          get: () => out,
          self: {},
          _out: {},
          lib_1: { triple: (x) => x * 3 },
        },
      );
    expect(run('i32', 3, lowered)).toEqual([0, 3, 6]);
  });

  test('calls private methods and optional ones in their down-levelled forms', () => {
    const gains = {
      gain: 10,
      scale(x) {
        return this.gain * x;
      },
    };
    const lowered = (body) => (out) =>
      verbatim(`() => [[out, gains, get(this, _square), get(this, _abs)], ([i]) => { let t; out.set(i, ${body}); }]`, {
        out,
        gains,
        get: (_, value) => value,
        _square: (x) => x * x,
        _abs: Math.abs,
      });
    expect(run('i32', 3, lowered('get(this, _square).call(this, i) + get(this, _abs).call(this, -i)'))).toEqual([
      0, 2, 6,
    ]);
    expect(run('i32', 3, lowered('(t = gains.scale) == null ? void 0 : t.call(gains, i)'))).toEqual([0, 10, 20]);
    expect(run('i32', 3, lowered('({ call: (a, b) => a - b }).call(5, i)'))).toEqual([5, 4, 3]);
    expect(() => run('i32', 3, lowered('out.get.call(gains, i)'))).toThrow(/no member `call`/);
  });

  test('takes a method by its source', () => {
    const helpers = {
      double(x) {
        return 2 * x;
      },
    };
    expect(run('i32', 3, (out) => () => [[out, helpers], ([i]) => out.set(i, helpers.double(i))])).toEqual([0, 2, 4]);
  });

  test('tells closures of one source apart', () => {
    const compose = (f, g) => kernelFunction(() => [[f, g], (x) => f(g(x))]);
    const apply = (f) => run('i32', 2, (out) => () => [[out, f], ([i]) => out.set(i, f(i + 1))]);
    const [negate, complement] = [(x) => -x, (x) => ~x];
    expect(apply(compose(negate, compose(complement, complement)))).toEqual([-1, -2]);
    expect(apply(compose(complement, compose(complement, complement)))).toEqual([-2, -3]);
  });
});

describe('the cache', () => {
  const scale = (a, b, k) => () => [[a, b, k], (i) => b.set(i, a.get(i) * k)];
  const integers = (length) => arrayView(new Int32Array(length));

  test('reuses a kernel for fresh closures, other views and other numbers of one class', () => {
    const cache = new KernelCache();
    const { kernel } = cache.resolve(scale(integers(4), integers(4), 3), 1);
    expect(cache.resolve(scale(integers(9).section([2]), integers(7), 500), 1).kernel).toBe(kernel);
    expect(cache.resolve(scale(integers(4), integers(4), 2.5), 1).kernel).not.toBe(kernel);
    expect(cache.resolve(scale(integers(4), integers(4), 8), 1).kernel).toBe(kernel);
  });

  test('ignores the class of a number that meets a float or a cast', () => {
    const cache = new KernelCache();
    const floats = arrayView(new Float32Array(4));
    const kernels = [1, 0.5, -7, 1e30].flatMap((k) => [
      cache.resolve(scale(floats, floats, k), 1).kernel,
      cache.resolve(() => [[floats, k, f32], (i) => floats.set(i, f32(k))], 1).kernel,
    ]);
    expect(new Set(kernels).size).toBe(2);
  });

  test('gives views that alias one buffer', () => {
    const cache = new KernelCache();
    const whole = integers(8);
    expect(cache.resolve(scale(whole, integers(8), 1), 1).kernel.buffers).toHaveLength(2);
    expect(cache.resolve(scale(whole, whole.section([4]), 1), 1).kernel.buffers).toHaveLength(1);
  });

  test('compiles anew for a number that sizes an array, and levels off', () => {
    let live = 0;
    const cache = new KernelCache({ onEvict: () => live-- });
    const out = integers(1);
    for (let size = 1; size <= 200; size++, live++) {
      cache.resolve(() => [[out, size], (i) => out.set(i, new Int32Array(size).length)], 1);
    }
    expect(live).toBe(64);
    cache.clear();
    expect(live).toBe(0);
  });

  test('says which views are read, written and wholly replaced', () => {
    const [a, b, c, d] = [integers(4), integers(4), integers(4), integers(4)];
    const { kernel } = new KernelCache().resolve(
      () => [
        [a, b, c, d],
        (i) => {
          b.set(i, a.get(i));
          if (i[0] > 1) c.set(i, 1);
          d.section([1]).set(i, 2);
        },
      ],
      1,
    );
    expect(kernel.views.map(({ name, reads, writes, fills }) => [name, reads, writes, fills]).sort()).toEqual([
      ['a', true, false, false],
      ['b', false, true, true],
      ['c', false, true, false],
      ['d', false, true, false],
    ]);
  });
});

describe('a wrong capture list', () => {
  const out = arrayView(extent(4), new Int32Array(4));

  test('shows the corrected list and the position', () => {
    const error = compileError(
      verbatim('() => [[out], ([i]) => {\r\n  const k = 2;\r\n  out.set(i, gain * k + bias);\r\n}]', { out }),
    );
    expect(error.message).toContain('() => [[out, gain, bias], (…) => …]');
    expect(error.location).toEqual({ line: 3, column: 14, excerpt: 'out.set(i, gain * k + bias);\n           ^^^^' });
  });

  test.each([
    ['(i) => out.set(i, 1)', /`out` is not in the capture list.*\(\) => \[\[out\]/s],
    ['() => [[out, loose], (i) => out.set(i, loose(1))]', /`gain` is not.*kernelFunction\(\(\) => \[\[gain\]/s],
    ['() => [[out], body]', /written in place/],
    ['() => [[...[out]], (i) => 0]', /spread/],
    ['() => [[out, m], (i) => out.set(i, m.cos(1))]', /namespace.*m\.cos/s],
    ['() => [[out, gain], (i) => { gain = 2; }]', /cannot assign to a capture/],
    ['() => [[cfg], (i) => { cfg.gain++; }]', /read-only/],
    ['() => [[table], (i) => { table[0] = 1; }]', /constant table/],
    ['() => [[out, big], (i) => out.set(i, big)]', /bigint/],
    ['() => [[out, bound], (i) => out.set(i, bound(1))]', /native or bound/],
    ['function () { return [[out], function (_a) { var i = __read(_a, 1)[0]; }]; }', /ES2018/],
  ])('%s', (text, message) => {
    const loose = verbatim('(x) => x * gain');
    const m = { [Symbol.toStringTag]: 'Module', cos: Math.cos };
    const scope = {
      out,
      loose,
      m,
      body: () => 0,
      gain: 1,
      cfg: { gain: 1 },
      table: new Int8Array(1),
      big: 1n,
      bound: loose.bind(null),
    };
    expect(compileError(verbatim(text, scope)).message).toMatch(message);
  });
});
