// The shapes that most kernel cases share: apply a function on the accelerator, and compare with JavaScript.
import { arrayView, CompileError, type ElementType, extent, parallelForEach, type TypedArray } from 'tessamp';
import { CaseFailure, check, fails, illTyped, show, source } from '../suite/expect.js';
import type { Case, Check, Context } from '../suite/requirement.js';
import { contains, ints, type Operands, typed } from './data.js';

export type Formula = (a: number, b: number) => number;
/** Gives several results from one kernel, which spares slow drivers a compilation for each. */
export type Formulas = (a: number, b: number, put: (row: number, value: number) => void) => void;

export interface Expectation<F> {
  /** The right answer, where the number rules make it differ from the function run as JavaScript. */
  readonly means?: F;
  /** The relative error allowed on every accelerator. */
  readonly error?: number;
  /** The relative error allowed where floats are not promised bit for bit. */
  readonly gpuError?: number;
  /** There, errors in results smaller than this count relative to this. */
  readonly gpuFloor?: number;
}

const SMALLEST_NORMAL = 2 ** -126;

function acceptable(got: number, wanted: number, exact: boolean, allowed: Expectation<unknown>): boolean {
  if (Object.is(got, wanted)) return true;
  const { error = 0, gpuError = error, gpuFloor = 0 } = allowed;
  const distance = Math.abs(got - wanted);
  if (!Number.isFinite(distance)) return false;
  if (exact) return distance > 0 && distance <= error * Math.abs(wanted);
  return distance <= gpuError * Math.max(Math.abs(wanted), gpuFloor) + SMALLEST_NORMAL;
}

function compare(
  { exactFloats }: Context,
  [a, b]: readonly [TypedArray, TypedArray],
  [got, wanted]: readonly [ArrayLike<number>, TypedArray],
  formula: Formulas | Formula,
  allowed: Expectation<unknown>,
): void {
  const exact = exactFloats || !(wanted instanceof Float32Array);
  const wrong = [...wanted.keys()].filter((k) => !acceptable(got[k]!, wanted[k]!, exact, allowed));
  if (wrong.length === 0) return;
  const examples = wrong.slice(0, 4).map((k) => {
    const item = k % a.length;
    const row = wanted.length > a.length ? `row ${Math.floor(k / a.length)}, ` : '';
    return `${row}work-item ${item}, operands ${show([a[item], b[item]])}: expected ${show(wanted[k])}, got ${show(got[k])}`;
  });
  throw new CaseFailure(
    [`${wrong.length} of ${wanted.length} results of ${source(formula)} are wrong.`, ...examples].join('\n'),
  );
}

/** Stores `formula(a, b)` at each work-item's own index, in a view of type `to`. */
export function maps(
  operands: Operands,
  to: ElementType,
  formula: Formula,
  expectation: Expectation<Formula> = {},
): Check {
  return async (context) => {
    const data = operands(context);
    const [a, b, out] = [arrayView(data[0]), arrayView(data[1]), arrayView(typed(to, data[0].length))];
    parallelForEach(context.on, out.extent, () => [
      [a, b, out, formula],
      (i) => out.set(i, formula(a.get(i), b.get(i))),
    ]);
    const { means = formula } = expectation;
    const wanted = typed(
      to,
      [...data[0]].map((x, k) => means(x, data[1][k]!)),
    );
    compare(context, data, [await out.toArrayAsync(), wanted], formula, expectation);
  };
}

/** As `maps`, with one row of results for each `put`. */
export function tabulates(
  operands: Operands,
  to: ElementType,
  formulas: Formulas,
  expectation: Expectation<Formulas> = {},
): Check {
  return async (context) => {
    const data = operands(context);
    const { length } = data[0];
    const { means = formulas } = expectation;
    const results: number[] = [];
    data[0].forEach((x, k) => means(x, data[1][k]!, (row, value) => (results[row * length + k] = value)));
    const [a, b] = [arrayView(data[0]), arrayView(data[1])];
    const out = arrayView(extent(results.length / length, length), typed(to, results.length));
    parallelForEach(context.on, a.extent, () => [
      [a, b, out, formulas],
      ([k]) => formulas(a.get(k), b.get(k), (row, value) => out.set(row, k, value)),
    ]);
    compare(context, data, [await out.toArrayAsync(), typed(to, results)], formulas, expectation);
  };
}

/** Stores `formula(k, ...captures)` at each of a few indices `k`, as `i32`. */
export function computes<Captures extends unknown[]>(
  captures: [...Captures],
  formula: (k: number, ...captures: Captures) => number,
): Check {
  return async ({ on }) => {
    const out = ints(4);
    parallelForEach(on, out.extent, () => [[out, formula, captures], ([k]) => out.set(k, formula(k, ...captures))]);
    await contains(
      out,
      Int32Array.from({ length: 4 }, (_, k) => formula(k, ...captures)),
    );
  };
}

export function withDoubles(run: Check): Case {
  return { needs: { doubles: true }, run };
}

export function blocking(run: Check): Case {
  return { needs: { blocking: true }, run };
}

/**
 * Evaluates the suite's own source text. It is for code that this package's build would tidy, such as a minifier's
 * output, for kernels whose names a message must show, and for those that TypeScript would not let through.
 */
export function verbatim(text: string, scope: Readonly<Record<string, unknown>> = {}): never {
  return illTyped(new Function(...Object.keys(scope), `'use strict'; return ${text};`)(...Object.values(scope)));
}

/** As `maps`, for a formula in source text. */
export function mapsVerbatim(operands: Operands, to: ElementType, text: string): Check {
  return (context) => maps(operands, to, verbatim(text))(context);
}

/** A kernel from source text, which captures everything in `scope`. */
export function kernelOf(text: string, scope: Readonly<Record<string, unknown>>): never {
  return verbatim(`() => [[${Object.keys(scope).join(', ')}], ${text}]`, scope);
}

/** Each kernel, launched over eight work-items in tiles of `tile`, is a `CompileError` that leaves `out` alone. */
export function refuses(
  kernels: readonly string[],
  scope: Readonly<Record<string, unknown>> = {},
  tile?: number,
): Check {
  return async ({ on }) => {
    const out = ints(8);
    for (const text of kernels) {
      const domain = illTyped(tile ? out.extent.tile(tile) : out.extent);
      const launch = (): void => parallelForEach(on, domain, kernelOf(text, { out, ...scope }));
      const error = await fails(launch, CompileError).catch((failure: Error) => {
        throw new CaseFailure(`${text}\n${failure.message}`);
      });
      check((error as CompileError).location !== undefined, `the error for \`${text}\` has a position`);
    }
    await contains(out, new Int32Array(8), 'The view after refused launches');
  };
}
