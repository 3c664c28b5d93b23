// Totals of `'i64'` and `'u64'` elements. Between launches they are held in the elements' own type.
import { kernelFunction } from '@tessamp/lang';
import { staged } from '@tessamp/lang/internal';
import type { Analysis } from './combination.js';
import type { Combine, Reader } from './functions.js';
import type { Job } from './job.js';
import type { Operand } from './operands.js';
import { joinColumns, temporaryColumns } from './totals.js';
import { reduceInto } from './tree.js';
import { tryOperation } from './trial.js';

type Halves = readonly [low: bigint, high: bigint];

const ensureFits = /*#__PURE__*/ staged<(fits: boolean) => void>('a total fits', (stage, [fits]) => {
  stage.ensure(fits!, "A total does not fit the elements' 64 bits. Use `sum`, or wrap it with `BigInt.asIntN`.");
  return undefined;
});

/** Kernels take the same steps for a bigint as for a number, so it passes for one. The trial sees real numbers. */
export function combineBigints(
  job: Job,
  operand: Operand,
  elements: Reader,
  op: Combine,
  initial: unknown,
): Analysis<number> {
  const types = [operand.dataType];
  const analysis = {
    op,
    example: 0,
    types,
    resultTypes: [],
    commutes: false,
    isBuiltIn: false,
    selects: false,
    wrapsProducts: false,
  };
  const onNumbers = (a: number, b: number): number => {
    const result = Number((op as unknown as Combine<bigint>)(BigInt(a), BigInt(b)));
    return Number.isSafeInteger(result) ? result : NaN;
  };
  tryOperation(job, {
    analysis: { ...analysis, op: onNumbers },
    operand,
    elements,
    initial: initial === undefined ? undefined : Number(initial),
  });
  return analysis;
}

/** The host takes the last step, so `initial` may be any bigint. */
export function reduceBigints(job: Job, operand: Operand, given: Combine<bigint>, initial: bigint): () => bigint {
  const elements = job.input(operand);
  const combination = combineBigints(job, operand, elements, given as unknown as Combine, initial);
  const wrap =
    operand.dataType === 'u64'
      ? (x: bigint): bigint => BigInt.asUintN(64, x)
      : (x: bigint): bigint => BigInt.asIntN(64, x);
  const op = kernelFunction(() => [
    [given, wrap, ensureFits],
    (a: bigint, b: bigint): bigint => {
      const total = given(a, b);
      ensureFits(wrap(total) === total);
      return wrap(total);
    },
  ]) as unknown as Combine;
  const result = job.temporary(1, operand.dataType);
  reduceInto(job, elements, operand.length, { ...combination, op }, result);
  const fetched = job.fetch(result);
  return () => given(initial, BigInt(fetched()[0]!));
}

/** Neither half's sum can pass 64 bits, so the total is exact at any size. */
export function sumBigints(job: Job, operand: Operand): () => bigint {
  const elements = job.input(operand) as Reader<unknown> as Reader<bigint>;
  const halves = {
    get: kernelFunction(() => [
      [elements],
      (i: number): Halves => [elements.get(i) & 0xffffffffn, elements.get(i) >> 32n],
    ]),
  };
  const op = (a: Halves, b: Halves): Halves => [BigInt.asIntN(64, a[0] + b[0]), BigInt.asIntN(64, a[1] + b[1])];
  const types = ['i64', 'i64'] as const;
  // Only the pattern of an example counts.
  const example = [0, 0] as unknown as Halves;
  const columns = temporaryColumns(job, 1, types);
  reduceInto(job, halves, operand.length, { op, example, types, commutes: true }, joinColumns(columns, example));
  const [low, high] = columns.map((column) => job.fetch(column));
  return () => BigInt(low!()[0]!) + (BigInt(high!()[0]!) << 32n);
}
