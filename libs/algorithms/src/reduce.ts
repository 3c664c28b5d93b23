// The algorithms that give one value.
import { type ElementType, kernelFunction } from '@tessamp/lang';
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
import {
  add,
  type Combine,
  type ElementFunction,
  elementFunctionOf,
  mapped,
  type Operation,
  operationOf,
  type Reader,
} from './functions.js';
import type { Job } from './job.js';
import { checkSameSize, numbers, type Source, source } from './operands.js';
import { type AlgorithmOptions, checkNumber, checkOptions } from './options.js';
import { checkTotal, fromLeaves, joinColumns, leavesOf, temporaryColumns } from './totals.js';
import { reduceInto } from './tree.js';
import { tryOperation } from './trial.js';

/** Gives `op(initial, total)`. The operation gets a copy of `initial`, which it may change. */
export function startingFrom<V>(initial: V, op: Combine<V>): (total: V) => V {
  const leaves = leavesOf(initial, initial).map((leaf) => ({
    get: kernelFunction(() => [[leaf], (_i: number) => leaf]),
  }));
  const start = joinColumns(leaves, initial);
  return kernelFunction(() => [[op, start], (total: V) => op(start.get(0), total)]);
}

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
  const fetched = columns.map((column) => job.fetch(column));
  return () =>
    fromLeaves(
      fetched.map((leaf) => leaf()[0]!),
      initial,
    );
}

export function reduce(src: Source, op: Operation, initial: number, options: AccumulationOptions = {}): Call<number> {
  const operand = source('src', src);
  const operation = operationOf(op);
  checkNumber('initial', initial);
  checkOptions(options, 'type');
  const cast = castOf(options.type);
  if (operand.length === 0) return { result: initial };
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
  const columns = temporaryColumns(job, 1, types);
  reduceInto(job, values, length, combination, joinColumns(columns, example));
  const fetched = columns.map((column) => job.fetch(column));
  return () =>
    fromLeaves(
      fetched.map((leaf) => leaf()[0]!),
      example,
    );
}

export function transformReduce<V>(
  src: Source,
  f: ElementFunction<V>,
  op: Operation<V>,
  initial: V,
  options: AlgorithmOptions = {},
): Call<V> {
  const operand = source('src', src);
  const [transform, operation] = [elementFunctionOf('f', f, '(x) => x * x'), operationOf(op)];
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

/** Sums need no analysis, which would be much of a short call's time. Binary64 holds any exact whole total. */
function queueSum(job: Job, terms: Reader, length: number, types: readonly ElementType[]): () => number {
  const isSingle = types.includes('f32') && !types.includes('f64') && job.reals !== 'f64';
  const total = queueTotal(job, terms, length, {
    op: add,
    example: 0,
    types: [isSingle ? 'f32' : 'f64'],
    commutes: true,
  });
  return () => 0 + total();
}

export function sum(src: Source, options: AlgorithmOptions = {}): Call<number> {
  const from = numbers(source('src', src));
  checkOptions(options);
  if (from.length === 0) return { result: 0 };
  return { operands: [from], options, queue: (job) => queueSum(job, job.input(from), from.length, [from.type]) };
}

export function dot(a: Source, b: Source, options: AlgorithmOptions = {}): Call<number> {
  const [left, right] = [numbers(source('a', a)), numbers(source('b', b))];
  checkSameSize(left, right);
  checkOptions(options);
  if (left.length === 0) return { result: 0 };
  return {
    operands: [left, right],
    options,
    queue(job) {
      const terms = { first: job.input(left), second: job.input(right), get: productAt };
      return queueSum(job, terms, left.length, [left.type, right.type]);
    },
  };
}

function productAt(this: { first: Reader; second: Reader }, i: number): number {
  return this.first.get(i) * this.second.get(i);
}

type Candidate = readonly [value: number, position: number];

/** NaN beats every number, and of two equals the earlier wins, so the order of the steps does not matter. */
function winner(beats: (a: number, b: number) => boolean): Combine<Candidate> {
  return kernelFunction(() => [
    [beats],
    ([a, i]: Candidate, [b, j]: Candidate): Candidate => {
      const takesSecond = a !== a ? b !== b && j < i : b !== b || beats(b, a) || (b === a && j < i);
      return takesSecond ? [b, j] : [a, i];
    },
  ]);
}

function positionOfBest(
  src: Source,
  options: AlgorithmOptions,
  beats: (a: number, b: number) => boolean,
): Call<number> {
  const from = numbers(source('src', src));
  checkOptions(options);
  if (from.length === 0) return { result: -1 };
  return {
    operands: [from],
    options,
    queue(job) {
      const candidates = mapped(job.input(from), (value, i): Candidate => [value, i]);
      const best = queueTotal<Candidate>(job, candidates, from.length, {
        op: winner(beats),
        example: [0, 0],
        types: [from.type, 'i32'],
        commutes: true,
      });
      return () => best()[1];
    },
  };
}

export function argMin(src: Source, options: AlgorithmOptions = {}): Call<number> {
  return positionOfBest(src, options, (a, b) => a < b);
}

export function argMax(src: Source, options: AlgorithmOptions = {}): Call<number> {
  return positionOfBest(src, options, (a, b) => a > b);
}
