// The algorithms that shorten data. Each scans a count of what it keeps, which gives every result its place.
import { AmpError, kernelFunction } from '@tessamp/lang';
import type { Call } from './call.js';
import { analyse, type Combination, COUNTING } from './combination.js';
import {
  type ElementFunction,
  elementFunctionOf,
  mapped,
  type Operation,
  operationOf,
  type Reader,
} from './functions.js';
import type { Job, Vector } from './job.js';
import {
  checkSameSize,
  type Destination,
  destination,
  type ElementOf,
  numbers,
  type Operand,
  ordered,
  type Source,
  source,
} from './operands.js';
import { type AlgorithmOptions, checkOptions } from './options.js';
import { scan, storing } from './scan.js';
import { tryOperation } from './trial.js';

/** How many runs start among some neighbours, and the total of those since the last start. */
type Segment = readonly [starts: number, total: number];

export function compact<S extends Source>(
  src: S,
  dest: Destination,
  keep: ElementFunction<boolean | number, ElementOf<S>>,
  options: AlgorithmOptions = {},
): Call<number> {
  const accepts = elementFunctionOf('keep', keep as ElementFunction<unknown>, '(x) => x > 0');
  return select(source('src', src), destination('dest', dest), options, '`keep` accepted', (values) =>
    mapped(
      values,
      kernelFunction(() => [[accepts], (value: number, i: number) => (accepts(value, i) ? 1 : 0)]),
    ),
  );
}

export function unique(src: Source, dest: Destination, options: AlgorithmOptions = {}): Call<number> {
  return select(
    ordered(source('src', src)),
    destination('dest', dest),
    options,
    'Without its repeats, `src` has',
    startsOf,
  );
}

/** 1 where a run of equal neighbours starts, and 0 elsewhere. As in a `Set`, NaN equals NaN. */
function startsOf(values: Reader): Reader {
  const get = kernelFunction(() => [
    [values],
    (i: number) => {
      const [before, own] = [values.get(Math.max(i - 1, 0)), values.get(i)];
      return i === 0 || (before !== own && (before === before || own === own)) ? 1 : 0;
    },
  ]);
  return { get };
}

function select(
  from: Operand,
  to: Operand,
  options: AlgorithmOptions,
  subject: string,
  flagsOf: (values: Reader) => Reader,
): Call<number> {
  checkOptions(options);
  if (from.length === 0) return { result: 0 };
  const [{ length }, room] = [from, to.length];
  return {
    operands: [from, to],
    options,
    queue(job) {
      const [values, kept, count] = [job.input(from), prefixOf(job, to), job.temporary(1, 'i32')];
      const place = kernelFunction(() => [
        [values, kept, count, length, room],
        (i: number, after: number, before: number) => {
          if (after > (i > 0 ? before : 0) && after <= room) kept.set(after - 1, values.get(i));
          if (i === length - 1) count.set(0, after);
        },
      ]);
      scan(job, flagsOf(values), length, COUNTING, place);
      return counted(job, count, [to], (total) => `${subject} ${total} elements`);
    },
  };
}

export function reduceByKey(
  keys: Source,
  values: Source,
  destKeys: Destination,
  destValues: Destination,
  op: Operation,
  options: AlgorithmOptions = {},
): Call<number> {
  const [fromKeys, from] = [ordered(source('keys', keys)), numbers(source('values', values))];
  const [toKeys, to] = [destination('destKeys', destKeys), numbers(destination('destValues', destValues))];
  checkSameSize(fromKeys, from);
  const operation = operationOf(op);
  checkOptions(options);
  if (from.length === 0) return { result: 0 };
  const [{ length }, room] = [from, Math.min(toKeys.length, to.length)];
  return {
    operands: [fromKeys, from, toKeys, to],
    options,
    queue(job) {
      job.checkApart(toKeys, to);
      const [labels, elements] = [job.input(fromKeys), job.input(from)];
      const analysis = analyse({
        values: elements,
        length,
        op: operation,
        example: 0,
        ...storing(to.dataType),
        reals: job.reals,
      });
      tryOperation(job, { analysis, operand: from, elements });
      const starts = startsOf(labels);
      const segments: Combination<Segment> = {
        op: kernelFunction(() => [
          [operation],
          (a: Segment, b: Segment): Segment => [(a[0] + b[0]) | 0, b[0] > 0 ? b[1] : operation(a[1], b[1])],
        ]),
        example: [0, 0],
        types: ['i32', ...analysis.types],
        commutes: false,
      };
      const [runKeys, totals, count] = [prefixOf(job, toKeys), prefixOf(job, to), job.temporary(1, 'i32')];
      const place = kernelFunction(() => [
        [labels, starts, runKeys, totals, count, length, room],
        (i: number, [runs, total]: Segment) => {
          if (i === length - 1) count.set(0, runs);
          if (runs > room) return;
          if (starts.get(i)) runKeys.set(runs - 1, labels.get(i));
          if (i === length - 1 || starts.get(i + 1)) totals.set(runs - 1, total);
        },
      ]);
      const segmentAt = kernelFunction(() => [[starts], (value: number, i: number): Segment => [starts.get(i), value]]);
      scan(job, mapped(elements, segmentAt), length, segments, place);
      return counted(job, count, [toKeys, to], (total) => `\`keys\` has ${total} runs`);
    },
  };
}

/** A destination of which only the start is written. */
function prefixOf(job: Job, to: Operand): Vector {
  return to.length > 0 ? job.update(to) : job.temporary(1, to.dataType);
}

function counted(
  job: Job,
  count: Vector,
  destinations: readonly Operand[],
  describe: (count: number) => string,
): () => number {
  const fetched = job.fetchOne(count);
  return () => {
    const total = fetched();
    const short = destinations.find(({ length }) => length < total);
    if (!short) return total;
    throw new AmpError(`${describe(total)}, and \`${short.name}\` has room for ${short.length}. Pass a longer one.`);
  };
}
