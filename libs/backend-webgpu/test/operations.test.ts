// Every row of the IR's table of operations, on the device, against its meaning in JavaScript.
import { Builder, constant, evaluator } from '@tessamp/ir';
import type { Access, GlobalBuffer, OpName, ScalarType, Value } from '@tessamp/ir';
import { NARROW, OPS } from '@tessamp/ir/internal';
import { f32FromBits } from '@tessamp/lang';
import { ELEMENT_ARRAYS, type NumberType } from '@tessamp/lang/internal';
import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import { awkwardPair, EDGES } from '../../ir/test/support/doubles.js';
import { WebgpuBackend } from '../src/backend.js';
import { openDevice } from '../src/device/open.js';
import { describeOnDevice } from './support.js';

type Pair = readonly [number, number];
interface Signature {
  op: OpName;
  arity: number;
  to: ScalarType;
}

const TYPES = ['i32', 'u32', 'f32', 'f64'] as const;
const INTEGERS = [0, 1, 2, 3, 7, 31, 32, 33, 65_535, 65_536, 2 ** 24 + 1, 2 ** 31 - 1, 2 ** 31, 2 ** 31 + 129].flatMap(
  (n) => [n, -n],
);
const SINGLES = [
  0,
  0.25,
  0.5,
  1,
  1.5,
  2.5,
  3,
  49,
  2 ** 23 - 0.5,
  2 ** 31,
  2 ** 32 + 512,
  2 ** 55,
  3e38,
  Infinity,
  NaN,
].flatMap((x) => [x, -x]);
const SPECIAL = { i32: INTEGERS, u32: INTEGERS, f32: SINGLES, f64: EDGES };
const anyWord = fc.noBias(fc.integer());
const anySingle = anyWord.map(f32FromBits);
const RANDOM = {
  i32: fc.tuple(anyWord, anyWord),
  u32: fc.tuple(anyWord, anyWord),
  f32: fc.tuple(anySingle, anySingle),
  f64: awkwardPair,
};

function signatures(type: NumberType): Signature[] {
  return (Object.keys(OPS) as OpName[]).flatMap((op) =>
    [1, 2].flatMap((arity) =>
      [...TYPES, 'bool' as const]
        .filter((to) => OPS[op].accepts(Array(arity).fill(type), to))
        .map((to) => ({ op, arity, to })),
    ),
  );
}

/** WGSL lets a device flush subnormal `f32`s, and bounds its division and square root rather than fixing them. */
function acceptable(type: NumberType, { op, arity, to }: Signature, pair: Pair, actual: number): boolean {
  const expected = evaluator(op, type, to)(...pair, 0);
  if (Object.is(actual, expected)) return true;
  const args = pair.slice(0, arity);
  if (op === 'bitcast' || op === 'highBits' || op === 'lowBits') return args.some(Number.isNaN);
  if (type !== 'f32' || ['convert', 'neg', 'abs', 'min', 'max'].includes(op)) return false;
  if ([...args, expected].some((x) => x !== 0 && Math.abs(x) < 2 ** -126)) return true;
  if (op === 'div' && Math.abs(pair[1]) > 2 ** 126) return true;
  return (op === 'div' || op === 'sqrt') && Math.abs(actual - expected) <= 2 ** -22 * Math.abs(expected);
}

describeOnDevice('operations', () => {
  let backend: WebgpuBackend;
  beforeAll(async () => void (backend = new WebgpuBackend(await openDevice(), false)));

  /** Runs each expression on each pair, and gives a row of results for each expression. */
  async function evaluate(
    type: NumberType,
    pairs: readonly Pair[],
    expressions: (b: Builder, x: Value, y: Value) => Value[],
  ) {
    const b = new Builder();
    const buffers = [0, 1].map((binding): GlobalBuffer => ({ space: 'global', binding }));
    const at = (binding: number, element: NumberType, start: number, step: number): Access => ({
      buffer: buffers[binding]!,
      element,
      offset: constant('i32', start),
      indices: [b.op('mul', b.builtin('global', 0), step)],
      lengths: [constant('i32', 0)],
      strides: [constant('i32', 1)],
      checked: false,
      name: 'data',
      position: { source: { text: '' }, start: 0, end: 0 },
    });
    const results = expressions(b, b.load(at(0, type, 0, 2)), b.load(at(0, type, 1, 2))).map((value) =>
      value.type === 'bool' ? b.convert(value, 'i32') : value,
    );
    // Every result has eight bytes.
    const stepOf = (value: Value) => (value.type === 'f64' ? 1 : 2);
    results.forEach((value, row) => {
      b.emit({
        kind: 'store',
        value,
        access: at(1, value.type as NumberType, row * pairs.length * stepOf(value), stepOf(value)),
      });
    });
    const input = new Uint8Array(new ELEMENT_ARRAYS[type](pairs.flat()).buffer);
    const output = new Uint8Array(8 * results.length * pairs.length);
    const memories = [backend.allocate(input.length), backend.allocate(output.length)];
    backend.write(memories[0]!, 0, input);
    const program = backend.compile({
      rank: 1,
      tile: undefined,
      parameters: [],
      buffers,
      views: [],
      doubles: undefined,
      body: b.body,
    });
    await backend
      .dispatch(program, { domain: [pairs.length], parameters: [], buffers: memories, background: true })
      .settled();
    await backend.read(memories[1]!, 0, output);
    return results.map((value, row) => {
      const data = new ELEMENT_ARRAYS[value.type as NumberType](output.buffer);
      return pairs.map((_, k) => data[(row * pairs.length + k) * stepOf(value)]!);
    });
  }

  function expectAcceptable(type: NumberType, signature: Signature, pairs: readonly Pair[], row: number[]) {
    const wrong = pairs.flatMap((pair, k) => (acceptable(type, signature, pair, row[k]!) ? [] : [[...pair, row[k]]]));
    expect(wrong.slice(0, 4), `${signature.op} from ${type} to ${signature.to}`).toEqual([]);
  }

  it.each(TYPES)('agree with JavaScript on special and random %s operands', async (type) => {
    const special = SPECIAL[type].flatMap((x) => SPECIAL[type].map((y) => [x, y]));
    const pairs = [...special, ...fc.sample(RANDOM[type], 30_000)].map(([x, y]): Pair => [
      NARROW[type](x!),
      NARROW[type](y!),
    ]);
    const all = signatures(type);
    const rows = await evaluate(type, pairs, (b, x, y) =>
      all.map(({ op, arity, to }) => b.operation(op, to, [x, y].slice(0, arity))),
    );
    all.forEach((signature, k) => expectAcceptable(type, signature, pairs, rows[k]!));
  });

  it.each(['i32', 'u32', 'f32'] as const)(
    'agree when an %s operand is a constant, or both are one value',
    async (type) => {
      const values = SPECIAL[type].map(NARROW[type]);
      const constants = (type === 'f32' ? [0, -0, -1, 2 ** 128 - 2 ** 104, Infinity, NaN] : [0, -1, 33, 2 ** 31]).map(
        NARROW[type],
      );
      const forms = <T>(x: T, fixed: T[]): [T, T][] => [[x, x], ...fixed.flatMap((c): [T, T][] => [[x, c], [c, x]])]; // prettier-ignore
      const all = signatures(type).filter(({ arity }) => arity === 2);
      const rows = await evaluate(
        type,
        values.map((x) => [x, x]),
        (b, x) =>
          all.flatMap(({ op, to }) =>
            forms(
              x,
              constants.map((c) => constant(type, c)),
            ).map((args) => b.operation(op, to, args)),
          ),
      );
      for (const signature of all) {
        forms(0, constants).forEach((_, form) =>
          expectAcceptable(
            type,
            signature,
            values.map((x) => forms(x, constants)[form]!),
            rows.shift()!,
          ),
        );
      }
    },
  );

  it('gives exact quotients and roots exactly', async () => {
    const pairs = fc.sample(
      fc.noBias(fc.tuple(fc.integer({ min: 1, max: 4095 }), fc.integer({ min: 1, max: 4095 }))),
      20_000,
    );
    const [quotients, roots] = await evaluate('f32', pairs, (b, x, y) => [
      b.op('div', b.op('mul', x, y), y),
      b.op('sqrt', b.op('mul', x, x)),
    ]);
    expect(pairs.filter(([x], k) => quotients![k] !== x || roots![k] !== x)).toEqual([]);
  });

  it('keeps the rounding errors that a compensated sum recovers', async () => {
    const pairs: Pair[] = [[2 ** 24, 1], [1, 2 ** -30], [3, 0.75]]; // prettier-ignore
    const [lost, rounded] = await evaluate('f32', pairs, (b, x, y) => [
      b.op('sub', y, b.op('sub', b.op('add', x, y), x)),
      b.op('sub', b.op('add', y, 12_582_912), 12_582_912),
    ]);
    expect([lost, rounded]).toEqual([[1, 2 ** -30, 0], [1, 0, 1]]); // prettier-ignore
  });
});
