// What an operation makes of some values: the types that hold its totals between launches, and whether the order
// matters. The compiler's number rules decide. It is given the whole job as one collective, which is never run.
import {
  type Collective,
  contains,
  type Instruction,
  isFloat,
  isInteger,
  type Kernel,
  type ScalarType,
} from '@tessamp/ir';
import { operatorsOf } from '@tessamp/ir/internal';
import {
  AmpError,
  type DataType,
  direct3dPrintf,
  type ElementType,
  f32,
  f64,
  i32,
  kernelFunction,
  u32,
} from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import { resolveKernel } from '@tessamp/runtime/internal';
import type { TiledIndex } from '@tessamp/tiling';
import { type Combine, mapped, type Reader, type Writer } from './functions.js';
import type { AlgorithmOptions } from './options.js';
import { joinColumns, leavesOf } from './totals.js';

/** The options of the algorithms that accumulate. */
export interface AccumulationOptions extends AlgorithmOptions {
  /**
   * Converts the elements, and the total after every step, to this type, so `'i32'` and `'u32'` wrap. By default,
   * whole numbers are exact and fractions have the data's width.
   */
  readonly type?: 'i32' | 'u32' | 'f32' | 'f64' | undefined;
}

export interface Combination<V> {
  readonly op: Combine<V>;
  /** A value that is built as the totals are. */
  readonly example: V;
  /** For each leaf, a type that holds all of a total that the result depends on. */
  readonly types: readonly DataType[];
  /** Whether the values may be taken in any order. */
  readonly commutes: boolean;
  /** Whether it is known never to round, so that any grouping gives the same bits. */
  readonly isExact?: boolean;
}

export interface Analysis<V> extends Combination<V> {
  /** For each leaf, a type that holds what `finish` gives. */
  readonly resultTypes: readonly ElementType[];
  /** Whether it is a built-in operator on each leaf, which is known to be associative. */
  readonly isBuiltIn: boolean;
  /** Whether it only compares its operands and gives parts of them. */
  readonly selects: boolean;
  /** Whether it takes the low bits of a product, which kernels keep past 2^53 and the host does not. */
  readonly wrapsProducts: boolean;
}

export interface Question<V> {
  readonly values: Reader<V>;
  readonly length: number;
  readonly op: Combine<V>;
  readonly example: V;
  /** What becomes of a total. */
  readonly finish?: ((total: V) => V) | undefined;
  /** Only the low 32 bits of what `finish` gives are kept. */
  readonly wraps?: boolean;
  readonly reals: AlgorithmOptions['reals'];
}

type Findings = Omit<Analysis<never>, 'op' | 'example'>;

/** That of counts and positions. */
export const COUNTING: Combination<number> = { op: addCounts, example: 0, types: ['i32'], commutes: true };

const CASTS = { i32, u32, f32, f64 };
/** Longer data may need wider totals. Few classes of length keep the kernels few. */
const LENGTH_CLASSES = [2 ** 15, 2 ** 23, 2 ** 31];
const MARK = 'the type of %g';
/** The compiler prints a number in the narrowest type that holds it. */
const SHOWN: Writer = {
  set: /*#__PURE__*/ kernelFunction(() => [
    [direct3dPrintf, MARK],
    (_i: number, leaf: number) => direct3dPrintf(MARK, leaf),
  ]),
};
const findings = /*#__PURE__*/ new WeakMap<Kernel, Findings>();

function addCounts(left: number, right: number): number {
  return (left + right) | 0;
}

export function unchanged<V>(value: V): V {
  return value;
}

export function castOf(type: unknown): ((value: number) => number) | undefined {
  if (type === undefined || Object.hasOwn(CASTS, type as string)) return CASTS[type as keyof typeof CASTS];
  throw new AmpError(`Expected 'i32', 'u32', 'f32' or 'f64' as \`type\`, got ${describeValue(type)}.`);
}

/** The values as the option `type` asks for them. */
export function converted(values: Reader, cast: ((value: number) => number) | undefined): Reader {
  return cast
    ? mapped(
        values,
        kernelFunction(() => [[cast], (value: number) => cast(value)]),
      )
    : values;
}

/** The operation as the option `type` asks for it. */
export function closed(op: Combine, cast: ((value: number) => number) | undefined): Combine {
  return cast ? kernelFunction(() => [[op, cast], (left: number, right: number) => cast(op(left, right))]) : op;
}

export function analyse<V>({
  values,
  length,
  op,
  example,
  finish = unchanged,
  wraps,
  reals,
}: Question<V>): Analysis<V> {
  const count = leavesOf(example, example).length;
  const shown = joinColumns(Array<Writer>(count).fill(SHOWN), example);
  // A second collective shows what the result alone needs of a total. Under a bit operator, that is its low bits.
  const showResult = typeof example !== 'number' ? ignore : wraps ? lowBitsOf : wholeOf;
  const lengths = [LENGTH_CLASSES.find((most) => length <= most)!];
  const { kernel } = resolveKernel(
    () => [
      [values, op, finish, shown, showResult, SHOWN],
      (t: TiledIndex<1>) => {
        const value = values.get(t.global[0]);
        shown.set(0, value);
        const total = t.reduce(value, op, 'tried');
        shown.set(0, total);
        shown.set(0, finish(total));
        showResult(SHOWN, () => finish(t.reduce(value, op, 'tried')) as number);
      },
    ],
    { lengths, tile: lengths },
    { domain: lengths, reals },
  );
  if (!findings.has(kernel)) findings.set(kernel, read(kernel, count));
  return { ...findings.get(kernel)!, op, example };
}

function lowBitsOf(shown: Writer, result: () => number): void {
  shown.set(0, result() | 0);
}

function wholeOf(shown: Writer, result: () => number): void {
  shown.set(0, result());
}

function ignore(_shown: Writer, _result: () => number): void {}

function read({ body }: Kernel, count: number): Findings {
  const shown = body.flatMap((line) => (line.kind === 'report' && line.format === MARK ? [line.args[0]!.type] : []));
  const [elements, totals, results] = [0, 1, 2].map((k) => shown.slice(k * count, (k + 1) * count)) as ScalarType[][];
  const [exact, wrapped] = body.filter((line) => line.kind === 'collective') as [Collective, Collective?];
  // A whole number that binary32 holds would come back from memory as a fraction.
  const holding = (type: ScalarType, before: ScalarType): ElementType =>
    type === 'bool' ? 'i32' : type === 'f32' && before !== 'f32' ? 'f64' : type;
  const natural = totals!.map((type, k) => holding(type, elements![k]!));
  const needsLowBits = natural[0] === 'f64' && wrapped?.args.length === 1 && isInteger(wrapped.args[0]!.type);
  const used = needsLowBits ? wrapped : exact;
  const isBuiltIn = operatorsOf(used).every((operator) => operator !== undefined);
  return {
    types: needsLowBits ? ['i32'] : natural,
    resultTypes: results!.map((type, k) => holding(type, natural[k] as ScalarType)),
    commutes: isBuiltIn,
    isBuiltIn,
    isExact: !contains(used.combine, rounds),
    selects: !contains(used.combine, computes),
    wrapsProducts: contains(
      used.combine,
      (line) => line.kind === 'op' && line.op === 'mul' && isInteger(line.result.type),
    ),
  };
}

function rounds(line: Instruction): boolean {
  if (line.kind !== 'op') return line.kind === 'call';
  return isFloat(line.result.type) && !['min', 'max', 'select', 'abs', 'neg'].includes(line.op);
}

function computes(line: Instruction): boolean {
  if (line.kind !== 'op') return line.kind === 'call';
  return (
    line.op !== 'convert' &&
    line.op !== 'select' &&
    (line.result.type !== 'bool' || line.args.some(({ kind }) => kind === 'constant'))
  );
}
