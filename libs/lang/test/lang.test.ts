import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import * as lang from '../src/index.js';
import { brandOf, describeValue, elementTypeOf } from '../src/internal.js';

const word = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const bytes = new DataView(new ArrayBuffer(8));

describe('casts and bits', () => {
  it('convert as typed arrays do', () => {
    fc.assert(
      fc.property(fc.double(), (x) => {
        expect([lang.i32(x), lang.u32(x), lang.f32(x), lang.f64(x)]).toEqual([
          Int32Array.of(x)[0],
          Uint32Array.of(x)[0],
          Float32Array.of(x)[0],
          x,
        ]);
      }),
    );
  });

  it('give the bits that a DataView gives, and take them back', () => {
    fc.assert(
      fc.property(fc.double({ noNaN: true }), (x) => {
        bytes.setFloat64(0, x);
        expect([lang.f64HighBits(x), lang.f64LowBits(x)]).toEqual([bytes.getUint32(0), bytes.getUint32(4)]);
        expect(lang.f64FromBits(bytes.getUint32(0), bytes.getUint32(4))).toBe(x);
        bytes.setFloat32(0, x);
        expect(lang.f32ToBits(x)).toBe(bytes.getUint32(0));
        expect(lang.f32FromBits(bytes.getUint32(0))).toBe(Math.fround(x));
      }),
    );
  });

  it('give the high word of a product as BigInt does', () => {
    fc.assert(
      fc.property(word, word, (a, b) => {
        expect(lang.umulHi(a, b)).toBe(Number((BigInt(a) * BigInt(b)) >> 32n));
        expect(lang.mulHi(a, b)).toBe(Number((BigInt(a | 0) * BigInt(b | 0)) >> 32n));
      }),
      { numRuns: 2000, examples: [[0, 2 ** 31]] },
    );
  });
});

describe('debug functions on the host', () => {
  afterEach(() => lang.setDebugSink());

  function printed(format, ...values) {
    let text;
    lang.setDebugSink((line) => (text = line));
    lang.direct3dPrintf(format, ...values);
    return text;
  }

  // The expected texts are what C's printf gives.
  it.each([
    ['%d %i %u', [-5, 7, -1], '-5 7 4294967295'],
    ['[%5d|%-5d|%05d|%+d|% d]', [42, 42, -42, 42, 42], '[   42|42   |-0042|+42| 42]'],
    ['%x %X %#x %#o %08x', [255, 255, 255, 8, 0xbeef], 'ff FF 0xff 010 0000beef'],
    ['%.3d|%08.3d|%.0d|%#.3o', [7, 7, 0, 8], '007|     007||010'],
    ['%f %.0f %.0f %.2f %#.0f', [1.5, 0.5, 1.5, 0.125, 3], '1.500000 0 2 0.12 3.'],
    ['%f %f %F %5f', [-0, Infinity, -Infinity, NaN], '-0.000000 inf -INF   nan'],
    ['%e %.2E %.0e', [12345.678, 0.000999999, 0], '1.234568e+04 1.00E-03 0e+00'],
    ['%g %g %g %g %#g', [100000, 1e6, 0.0001, 0.00001, 1], '100000 1e+06 0.0001 1e-05 1.00000'],
    ['%.1f', [1e21], '1000000000000000000000.0'],
    ['%c%c %d 100%%', [104, 105, true], 'hi 1 100%'],
  ])('formats %s', (format, values, text) => {
    expect(printed(format, ...values)).toBe(text);
  });

  it('rejects a format that does not match its values', () => {
    expect(() => printed('%s', 1)).toThrow(/"%s"/);
    expect(() => printed('%d %d', 1)).toThrow(/takes 2 value\(s\), got 1/);
    expect(() => printed('50%')).toThrow(lang.AmpError);
    expect(() => printed(5)).toThrow(lang.AmpError);
  });

  it('fails with the formatted text, and with the abort message', () => {
    const sink = vi.fn();
    lang.setDebugSink(sink);
    expect(() => lang.direct3dErrorf('bad %d', 3)).toThrow(
      expect.objectContaining({ message: 'bad 3', code: 'errorf' }),
    );
    expect(sink).toHaveBeenCalledWith('bad 3', 'output');
    expect(lang.direct3dAbort).toThrow('Reference Rasterizer: Shader abort instruction hit');
  });

  it('gives back the previous sink, and refuses one that is no function', () => {
    const sink = () => {};
    lang.setDebugSink(sink);
    expect(() => lang.setDebugSink('console')).toThrow(lang.AmpError);
    expect(lang.setDebugSink()).toBe(sink);
  });
});

describe('errors', () => {
  it.each([
    ['CompileError', 'compile'],
    ['InvalidComputeDomainError', 'invalid-compute-domain'],
    ['UnsupportedFeatureError', 'unsupported-feature'],
    ['OutOfMemoryError', 'out-of-memory'],
    ['AcceleratorViewRemovedError', 'accelerator-view-removed'],
  ])('%s has the code %s and is an AmpError', (name, code) => {
    const error = new lang[name]('text');
    expect(error).toMatchObject({ name, code, message: 'text' });
    expect([Error, lang.AmpError, lang[name], lang.KernelError].map((type) => error instanceof type)).toEqual([
      true,
      true,
      true,
      false,
    ]);
  });

  it('are recognised across two copies of the package, and through subclasses', async () => {
    vi.resetModules();
    const other = await import('../src/index.js');
    expect(other.AmpError).not.toBe(lang.AmpError);
    expect(new other.KernelError('text', 'race')).toBeInstanceOf(lang.KernelError);
    class Mine extends lang.KernelError {}
    expect(new Mine('text', 'race')).toBeInstanceOf(lang.KernelError);
    expect(new lang.KernelError('text', 'race')).not.toBeInstanceOf(Mine);
    expect([null, undefined, 3, new Error()].some((value) => value instanceof lang.AmpError)).toBe(false);
  });
});

describe('kernelFunction', () => {
  it('returns the inner function, with its list', () => {
    const gain = 3;
    const scale = lang.kernelFunction(() => [[gain], (x) => x * gain]);
    expect(scale(2)).toBe(6);
    expect(brandOf(scale).captures()[0]).toEqual([3]);
  });

  it('does not run a helper that has no list', () => {
    const helper = vi.fn(() => 1);
    expect(lang.kernelFunction(helper)).toBe(helper);
    expect(helper).not.toHaveBeenCalled();
    expect(() => lang.kernelFunction(3)).toThrow(lang.AmpError);
  });
});

it('tells element types by their tag', () => {
  const values = [Buffer.alloc(1), runInNewContext('new Float32Array(1)'), new BigInt64Array(1), bytes, [1]];
  expect(values.map(elementTypeOf)).toEqual(['u8', 'f32', undefined, undefined, undefined]);
});

it('describes any value briefly', () => {
  expect([1.5, 'a', 2n, null, [1, 2], Object.create(null), new Map(), Symbol('s')].map(describeValue)).toEqual([
    '1.5',
    '"a"',
    '2n',
    'null',
    '(1, 2)',
    'an object',
    'an object of type Map',
    'Symbol(s)',
  ]);
});
