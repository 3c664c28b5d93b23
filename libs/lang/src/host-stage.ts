// Runs staged functions on the host.
import { f32FromBits, f32ToBits } from './bits.js';
import { describeValue } from './describe.js';
import { AmpError, KernelError } from './errors.js';
import { formatMessage } from './format.js';
import { type AnyFunction, brand, PROTOCOL_VERSION } from './protocol.js';
import { describeVector, type Stage, type Staged, type StagedOp, VECTOR, type VectorKind } from './stage.js';

/** Makes a function that the host and kernels can both call. Call it with a pure annotation. */
export function staged<F>(id: string, body: Staged): F {
  const { [id]: host } = {
    [id](this: unknown, ...args: unknown[]): unknown {
      return body(HOST_STAGE, args, this);
    },
  };
  return brand(host!, { protocol: PROTOCOL_VERSION, kind: 'staged', id, body }) as F;
}

/** Marks a function that makes host objects, so that a kernel which calls it gets a clear error. */
export function hostOnly<F extends AnyFunction>(name: string, host: F): F {
  const body: Staged = (stage) =>
    stage.fail(`A kernel cannot call \`${name}\`.`, 'Call it on the host, and capture the result.');
  return brand(host, { protocol: PROTOCOL_VERSION, kind: 'staged', id: name, body });
}

const OPERATIONS: Readonly<Record<StagedOp, (a: number, b: number) => number | boolean>> = {
  i32: (a) => a | 0,
  u32: (a) => a >>> 0,
  f32: (a) => Math.fround(a),
  f64: (a) => +a,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  neg: (a) => -a,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  abs: (a) => Math.abs(a),
  sqrt: (a) => Math.sqrt(a),
  floor: (a) => Math.floor(a),
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  eq: (a, b) => a === b,
  and: (a, b) => a && b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '~': (a) => ~a,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  '>>>': (a, b) => a >>> b,
  imul: (a, b) => Math.imul(a, b),
  f32ToBits: (a) => f32ToBits(a),
  f32FromBits: (a) => f32FromBits(a),
};

type Members = Record<PropertyKey, unknown>;

export const HOST_STAGE: Stage<unknown> = {
  apply: (op, first, second) => OPERATIONS[op](first as number, second as number),
  choose: (test, then, otherwise) => (test ? then() : otherwise()),
  ensure(test, format, ...args) {
    if (!test) throw new KernelError(formatMessage(format, args as number[]), 'out-of-range');
  },
  index(value, of) {
    if (Number.isInteger(value)) return value;
    throw new AmpError(`Expected an integer as an index of ${of}, got ${describeValue(value)}.`);
  },
  known: (value) => value as number,
  isNumber: (value) => typeof value === 'number' || typeof value === 'boolean',
  textOf: (value) => (typeof value === 'string' ? value : undefined),
  vectorKindOf: (value) => (value as Members | null | undefined)?.[VECTOR] as VectorKind | undefined,
  itemsOf(value) {
    if (typeof value !== 'object') return undefined;
    // A tiled index stands for its `global`.
    const items = Array.isArray(value) ? value : (value as Members | null)?.['global'];
    return Array.isArray(items) ? items : undefined;
  },
  member: (object, key) => (typeof object === 'object' ? (object as Members | null)?.[key] : undefined),
  keysOf: (object) =>
    typeof object === 'object' && object && !Array.isArray(object) ? Object.keys(object) : undefined,
  callMethod: (object, key, args) => (object as Record<string, (...args: unknown[]) => unknown>)[key]!(...args),
  derive: (object, _key, compute) => compute(object as never),
  vector: (kind, components) => kind.create(components as number[]),
  bigint: (type, low, high) =>
    (BigInt(type === 'i64' ? (high as number) | 0 : (high as number)) << 32n) | BigInt(low as number),
  wordsOf: (value) =>
    typeof value === 'bigint'
      ? [Number(BigInt.asUintN(32, value)), Number(BigInt.asUintN(32, value >> 32n))]
      : undefined,
  object: (entries) => Object.fromEntries(entries),
  describe(value) {
    const kind = HOST_STAGE.vectorKindOf(value);
    return kind ? describeVector(kind) : describeValue(value);
  },
  fail(problem, remedy) {
    throw new AmpError(`${problem} ${remedy}`);
  },
};
