import { KernelCache } from '@tessamp/compiler';
import { constant, type Kernel, parse, print, validate } from '@tessamp/ir';
import { javascriptMath32 } from '@tessamp/math-fast/internal';
import { javascriptMath64 } from '@tessamp/math-precise/internal';
import fc from 'fast-check';
import { AmpError, arrayView, atomicFetchAdd, direct3dPrintf, extent } from 'tessamp';
import { expect, test } from 'vitest';
import { CASES } from './support/cases.js';
import { awkwardDouble } from './support/doubles.js';

const empty = parse('kernel rank 1 {}');
const comesBack = (kernel: Kernel) => expect(parse(print(kernel))).toEqual(kernel);

test('every constant comes back with its type and its bits', () => {
  const doubles = fc.oneof(awkwardDouble, fc.constantFrom(-0, 5e-324, NaN, -Infinity, 1e21, 1e-7));
  const property = fc.property(fc.constantFrom('bool', 'i32', 'u32', 'f32', 'f64'), doubles, (type, number) => {
    comesBack({ ...empty, body: [{ kind: 'set', variable: { type }, value: constant(type, number) }] });
  });
  fc.assert(property, { numRuns: 2000 });
});

test("users' text comes back, and never becomes syntax", () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('" } //', '\\', '\n{', '\u2028', '\ud800', '$&'),
  );
  fc.assert(
    fc.property(text, (name) => {
      const position = { source: { text: name }, start: 0, end: 1 };
      const callee = { id: name, parameters: [], body: [], results: [], rare: false };
      const body = [
        { kind: 'report', severity: 'print', format: name, args: [], position },
        { kind: 'call', callee, args: [], results: [] },
        { kind: 'call', callee: { ...callee }, args: [], results: [] },
        { kind: 'intrinsic', result: undefined, name, immediate: -1, effect: 'exits', args: [] },
      ] as const;
      comesBack({ ...empty, parameters: [{ name, type: 'f32' }], body });
    }),
  );
});

test('the cases of the passes come back', () => {
  for (const { kernel } of CASES) comesBack(kernel);
});

test('a compiled kernel comes back whole, with its functions, tables, views and positions', () => {
  const [values, counts, scale] = [arrayView(extent(8, 8), 'f64'), arrayView(extent(4), 'u32'), 0.1];
  const source = () => [
    [values, counts, scale, atomicFetchAdd, direct3dPrintf],
    (t) => {
      const [shared, own] = [t.tileStatic('u8', 4), new Float32Array(20)];
      shared.set(t.local[1], t.global[0] * t.global[1]);
      t.barrier.wait();
      for (let k = 0; k < 20; k++) own[k] = Math.exp(values.get(t.global) * scale);
      if (atomicFetchAdd(counts.ref(shared.get(0) % 4), 1) === 0) direct3dPrintf('%f\n', own[t.local[1]]);
    },
  ];
  const { kernel } = new KernelCache({ math: { f32: javascriptMath32, f64: javascriptMath64 } }).resolve(
    source,
    2,
    [1, 4],
  );
  const text = print(kernel);
  expect(text).toMatch(/^constant #[^]*^function @/m);
  validate(parse(text));
  expect(print(parse(text))).toBe(text);
  // A table's typed array comes back as a plain one.
  const plain = (_, value) => (ArrayBuffer.isView(value) ? [...value] : Object.is(value, -0) ? '-0' : value);
  const snapshot = (whole) => JSON.parse(JSON.stringify(whole, plain));
  expect(snapshot(parse(text))).toEqual(snapshot(kernel));
  expect(print(kernel, { positions: false })).not.toMatch(/^source| at s/m);
});

test.each([
  ['', /Line 1 .* expected a kernel, got the end/],
  ['kernel rank 1 {\n%0:i32 = frob 1 }', /Line 2 .* expected an instruction, got `frob`/],
  ['kernel rank 1 { %0:i32 = constructor 1 }', /expected an instruction/],
  ['kernel rank 1 { %0:i33 = neg 1 }', /expected `bool` or .*, got `i33`/],
  ['kernel rank 1 { set $0, %1 }', /a temp that is defined earlier, got `%1`/],
  ['kernel rank 1 { %0:i32 = neg 1 %0:i32 = neg 2 }', /a new name that starts with `%`/],
  ['kernel rank 1 { neg 1 }', /gives 0 result/],
  ['kernel rank 1 { break L0 }', /a label that is defined earlier/],
  ['kernel rank 1 { set $0, 0x10 }', /a number, got `0x10`/],
  ['kernel rank 1 { report print "\\q"() }', /a JSON string/],
  ['kernel rank 1 buffers 4000000000 {}', /fewer than 100000 buffers/],
  ['kernel rank 1 {} kernel', /nothing after the kernel/],
  [`kernel rank 1 ${'{ if true '.repeat(100_000)}`, /at most 400 levels/],
  [undefined, /Expected the text/],
])('malformed text %# is refused, with the line and the cause', (text, message) => {
  expect(() => parse(text)).toThrow(AmpError);
  expect(() => parse(text)).toThrow(message);
});

test('text with a token missing is read or refused, and never crashes the parser', () => {
  const tokens = fc.constantFrom(...CASES.map(({ kernel }) => print(kernel).split(/\s+/)));
  const property = fc.property(tokens, fc.nat(), (all, k) => {
    try {
      parse(all.toSpliced(k % all.length, 1).join(' '));
    } catch (error) {
      expect(error).toBeInstanceOf(AmpError);
    }
  });
  fc.assert(property, { numRuns: 1000 });
});
