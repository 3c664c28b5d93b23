// The algorithms that give one value.
import type { Readable } from '@tessamp/array';
import { type ElementType, kernelFunction } from '@tessamp/lang';
import { reduceBigints, sumBigints } from './bigints.js';
import type { Call } from './call.js';
import {
  type AccumulationOptions,
  type Analysis,
  analyse,
  castOf,
  closed,
  type Combination,
  converted,
} from './combination.js';
import { tilesOf } from './extents.js';
import {
  add,
  type Combine,
  type ElementFunction,
  elementFunctionOf,
  mapped,
  type Operation,
  operationOf,
  type Reader,
  type Writer,
} from './functions.js';
import { HOST_LENGTH, sumOnHost } from './host-sum.js';
import type { Job } from './job.js';
import { checkSameSize, type ElementOf, numbers, type Operand, ordered, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkOptions, NO_OPTIONS } from './options.js';
import { checkElement, checkTotal, fromLeaves, joinColumns, startingFrom, temporaryColumns } from './totals.js';
import { blocksOn, chainedTotal, LONE_BLOCK, reduceInto, stridedTotal } from './tree.js';
import { tryOperation } from './trial.js';

/** Queues a reduction, after showing `inspect` what the operation is. */
function queueReduction<V>(
  job: Job,
  values: Reader<V>,
  length: number,
  op: Combine<V>,
  initial: V,
  inspect?: (analysis: Analysis<V>) => void,
): () => V {
  const finish = startingFrom(initial, op);
  const analysis = analyse({ values, length, op, example: initial, finish, reals: job.reals });
  inspect?.(analysis);
  const columns = temporaryColumns(job, 1, analysis.resultTypes);
  const result = joinColumns(columns, initial);
  const set = kernelFunction(() => [[result, finish], (i: number, total: V) => result.set(i, finish(total))]);
  reduceInto(job, values, length, analysis, { set });
  const fetched = columns.map((column) => job.fetchOne(column));
  return () =>
    fromLeaves(
      fetched.map((leaf) => leaf()),
      initial,
    );
}

export function reduce<S extends Source>(
  src: S,
  op: Operation<ElementOf<S>>,
  initial: ElementOf<S>,
  options: AccumulationOptions = NO_OPTIONS,
): Call<ElementOf<S>> {
  return reduceElements(src, op as Operation<unknown> as Operation, initial as number, options) as Call<ElementOf<S>>;
}

/** Vectors and structs take the same steps as numbers, but for the option `type`. */
function reduceElements(src: Source, op: Operation, initial: number, options: AccumulationOptions): Call<number> {
  const operand = source('src', src);
  const operation = operationOf(op);
  checkOptions(options, 'type');
  checkElement('initial', initial, operand);
  const cast = castOf(options.type);
  if (cast) numbers(operand);
  if (operand.length === 0) return { result: initial };
  if (operand.holds === 'bigints') {
    const queue = (job: Job): (() => unknown) =>
      reduceBigints(job, operand, operation as unknown as Combine<bigint>, BigInt(initial));
    return { operands: [operand], options, queue } as Call<number>;
  }
  // An integer type would make 0 of the `Infinity` that starts a minimum, so then the host takes the last step.
  const start = cast?.(initial) ?? initial;
  const fits = !options.type?.endsWith('32') || options.type === 'f32' || start === initial;
  return {
    operands: [operand],
    options,
    queue(job) {
      const elements = job.input(operand);
      const [values, combine] = [converted(elements, cast), closed(operation, cast)];
      const inspect = (analysis: Analysis<number>): void =>
        tryOperation(job, { analysis, operand, elements, initial: fits ? start : undefined });
      if (fits) return queueReduction(job, values, operand.length, combine, start, inspect);
      const analysis = analyse({ values, length: operand.length, op: combine, example: 0, reals: job.reals });
      inspect(analysis);
      const total = queueTotal(job, values, operand.length, analysis);
      return () => operation(initial, total());
    },
  };
}

function queueTotal<V>(job: Job, values: Reader<V>, length: number, combination: Combination<V>): () => V {
  const { types, example } = combination;
  if (typeof example === 'number') {
    const total = job.temporary(1, types[0]!);
    reduceInto(job, values, length, combination, total as Writer<unknown> as Writer<V>);
    return job.fetchOne(total) as () => V;
  }
  const columns = temporaryColumns(job, 1, types);
  reduceInto(job, values, length, combination, joinColumns(columns, example));
  const fetched = columns.map((column) => job.fetchOne(column));
  return () =>
    fromLeaves(
      fetched.map((leaf) => leaf()),
      example,
    );
}

export function transformReduce<V, S extends Source = Source>(
  src: S,
  f: ElementFunction<V, ElementOf<S>>,
  op: Operation<V>,
  initial: V,
  options: AlgorithmOptions = NO_OPTIONS,
): Call<V> {
  const operand = source('src', src);
  const [transform, operation] = [elementFunctionOf('f', f as ElementFunction<V>, '(x) => x * x'), operationOf(op)];
  checkTotal('initial', initial);
  checkOptions(options);
  if (operand.length === 0) return { result: initial };
  const queue = (job: Job): (() => V) => {
    const elements = job.input(operand);
    return queueReduction(job, mapped(elements, transform), operand.length, operation, initial, (analysis) =>
      tryOperation(job, { analysis, operand, elements, transform, initial }),
    );
  };
  return { operands: [operand], options, queue };
}

/**
 * Adds the elements of one operand, or the products of two. Sums need no analysis, which would be much of a short call's
 * time: binary64 holds any exact whole total.
 */
function addUp(left: Operand, right: Operand | undefined, options: AlgorithmOptions): Call<number> {
  checkOptions(options);
  const { length, type } = left;
  if (length === 0) return { result: 0 };
  const has = (wanted: ElementType): boolean => type === wanted || right?.type === wanted;
  const isSingle = has('f32') && !has('f64') && options.reals !== 'f64';
  const queue = (job: Job): (() => number) => {
    const isShort = length <= HOST_LENGTH && job.runsTilesSerially && (right?.type ?? type) === type;
    const a = isShort ? job.onHost(left, 0) : undefined;
    const b = a && right && (right.data === left.data ? a : job.onHost(right, 1));
    if (a && (b || !right)) {
      const total = sumOnHost(a, b, isSingle);
      return () => 0 + total;
    }
    const combination = isSingle ? SINGLE_SUM : DOUBLE_SUM;
    const terms = !right ? 'elements' : right.data === left.data ? 'squares' : 'products';
    const first = job.input(left);
    const second = terms === 'products' ? job.input(right!) : first;
    const values = right ? { first, second, get: productAt } : first;
    const total =
      length <= LONE_BLOCK && length >= blocksOn(job).width()
        ? sumInOneTile(job, first, second, terms, combination)
        : queueTotal(job, values, length, combination);
    return () => 0 + total();
  };
  return { operands: right ? [left, right] : [left], options, queue };
}

/**
 * A sum by a kernel that captures only what it must. A launch reads every capture, and with `reduceInto` that would be
 * a third of a short call.
 */
function sumInOneTile(
  job: Job,
  a: Readable<ElementType, 1>,
  b: Readable<ElementType, 1>,
  terms: 'elements' | 'squares' | 'products',
  { types }: Combination<number>,
): () => number {
  const total = job.temporary(1, types[0]!);
  const ownTotal = types[0] === 'f32' ? stridedTotal : chainedTotal;
  job.launch(tilesOf(1, blocksOn(job).width()), () => [
    [terms, a, b, total, ownTotal],
    (t) => {
      const [item] = t.local;
      const other = terms === 'products' ? b : a;
      const term = (k: number): number =>
        terms === 'elements' ? a.get(item + k) : a.get(item + k) * other.get(item + k);
      const plus = (x: number, y: number): number => x + y;
      const sum = t.reduce(ownTotal(term, item, a.extent[0], t.tileExtent[0], plus), plus);
      if (item === 0) total.set(0, sum);
    },
  ]);
  return job.fetchOne(total);
}

const SINGLE_SUM: Combination<number> = { op: add, example: 0, types: ['f32'], commutes: true };
const DOUBLE_SUM: Combination<number> = { op: add, example: 0, types: ['f64'], commutes: true };

export function sum<S extends Source>(src: S, options: AlgorithmOptions = NO_OPTIONS): Call<ElementOf<S>> {
  const from = ordered(source('src', src));
  if (from.holds === 'numbers') return addUp(from, undefined, options) as Call<ElementOf<S>>;
  checkOptions(options);
  const call: Call<bigint> =
    from.length === 0 ? { result: 0n } : { operands: [from], options, queue: (job) => sumBigints(job, from) };
  return call as Call<ElementOf<S>>;
}

export function dot(a: Source, b: Source, options: AlgorithmOptions = NO_OPTIONS): Call<number> {
  const [left, right] = [numbers(source('a', a)), numbers(source('b', b))];
  checkSameSize(left, right);
  return addUp(left, right, options);
}

function productAt(this: { first: Reader; second: Reader }, i: number): number {
  return this.first.get(i) * this.second.get(i);
}

/** Finds the extreme, which is NaN if any element is, and then its first position. Both passes run on vectors. */
function positionOf(src: Source, options: AlgorithmOptions, ofNumbers: Combine, ofBigints: Combine): Call<number> {
  const from = ordered(source('src', src));
  checkOptions(options);
  const { length } = from;
  if (length === 0) return { result: -1 };
  return {
    operands: [from],
    options,
    queue(job) {
      const [elements, type] = [job.input(from), from.holds === 'numbers' ? from.type : from.dataType];
      const extreme = job.temporary(1, type);
      const op = from.holds === 'numbers' ? ofNumbers : ofBigints;
      reduceInto(job, elements, length, { op, example: 0, types: [type], commutes: true }, extreme);
      const positionIfExtreme = kernelFunction(() => [
        [extreme, length],
        (value: number, i: number) => {
          const wanted = extreme.get(0);
          return value === wanted || value !== value ? i : length;
        },
      ]);
      const first: Combination<number> = { op: Math.min, example: 0, types: ['i32'], commutes: true };
      return queueTotal(job, mapped(elements, positionIfExtreme), length, first);
    },
  };
}

export function argMin(src: Source, options: AlgorithmOptions = NO_OPTIONS): Call<number> {
  return positionOf(src, options, Math.min, (a, b) => (b < a ? b : a));
}

export function argMax(src: Source, options: AlgorithmOptions = NO_OPTIONS): Call<number> {
  return positionOf(src, options, Math.max, (a, b) => (b > a ? b : a));
}
