// The algorithms in their awaited form, which works on every accelerator.
import * as work from './algorithms.js';
import { awaited, type AwaitedForm } from './call.js';
import type { ElementOf, Source } from './operands.js';

export * from './common.js';

/** Sets each element of `dest` to `f` of that of `src`. The two may be the same. */
export const map: <S extends Source>(...args: Parameters<typeof work.map<S>>) => Promise<void> = /*#__PURE__*/ awaited(
  work.map,
) as never;

/** Sets every element of `dest` to `value`. */
export const fill: AwaitedForm<typeof work.fill> = /*#__PURE__*/ awaited(work.fill);

/** Combines `initial` and the elements of `src`, in that order, as a tree. `op` must be associative. */
export const reduce: <S extends Source>(...args: Parameters<typeof work.reduce<S>>) => Promise<ElementOf<S>> =
  /*#__PURE__*/ awaited(work.reduce) as never;

/** Combines `initial` and `f` of each element. The values may be numbers, vectors, tuples or objects. */
export const transformReduce: <V, S extends Source = Source>(
  ...args: Parameters<typeof work.transformReduce<V, S>>
) => Promise<V> = /*#__PURE__*/ awaited(work.transformReduce) as never;

/** Adds the elements. Whole numbers are exact. */
export const sum: <S extends Source>(...args: Parameters<typeof work.sum<S>>) => Promise<ElementOf<S>> =
  /*#__PURE__*/ awaited(work.sum) as never;

/** Adds the products of the elements of `a` and `b`. Whole numbers are exact. */
export const dot: AwaitedForm<typeof work.dot> = /*#__PURE__*/ awaited(work.dot);

/** Gives the first position of the least element, or of the first NaN, or -1 if there is no element. */
export const argMin: AwaitedForm<typeof work.argMin> = /*#__PURE__*/ awaited(work.argMin);

/** Gives the first position of the greatest element, or of the first NaN, or -1 if there is no element. */
export const argMax: AwaitedForm<typeof work.argMax> = /*#__PURE__*/ awaited(work.argMax);

/** Sets each element of `dest` to the combination of those of `src` up to and including it. */
export const inclusiveScan: <S extends Source>(...args: Parameters<typeof work.inclusiveScan<S>>) => Promise<void> =
  /*#__PURE__*/ awaited(work.inclusiveScan) as never;

/** Sets each element of `dest` to the combination of `initial` and those of `src` before it. */
export const exclusiveScan: <S extends Source>(...args: Parameters<typeof work.exclusiveScan<S>>) => Promise<void> =
  /*#__PURE__*/ awaited(work.exclusiveScan) as never;

/** Copies the elements that `keep` accepts to the start of `dest`, in order, and gives their count. */
export const compact: <S extends Source>(...args: Parameters<typeof work.compact<S>>) => Promise<number> =
  /*#__PURE__*/ awaited(work.compact) as never;

/** Copies the first of each run of equal neighbours to the start of `dest`, and gives their count. */
export const unique: AwaitedForm<typeof work.unique> = /*#__PURE__*/ awaited(work.unique);

/** Combines the values of each run of equal keys, and gives the number of runs. */
export const reduceByKey: AwaitedForm<typeof work.reduceByKey> = /*#__PURE__*/ awaited(work.reduceByKey);

/** Sets `bins[k]` to the number, or the weight, of the elements whose `binOf` or value rounds down to `k`. */
export const histogram: AwaitedForm<typeof work.histogram> = /*#__PURE__*/ awaited(work.histogram);

/** Sorts in place, as a typed array's `sort` does: ascending, -0 before 0, and NaN last. */
export const sort: AwaitedForm<typeof work.sort> = /*#__PURE__*/ awaited(work.sort);

/** Sorts `keys` in place as `sort` does, and moves each value with its key. Equal keys keep their order. */
export const sortByKey: AwaitedForm<typeof work.sortByKey> = /*#__PURE__*/ awaited(work.sortByKey);

/** Sets `dest` to the positions of the elements of `src` in ascending order. Equal ones keep their order. */
export const argSort: AwaitedForm<typeof work.argSort> = /*#__PURE__*/ awaited(work.argSort);

/** Gives the `k` largest elements, largest first, and their positions. Of equal ones, the earlier comes first. */
export const topK: AwaitedForm<typeof work.topK> = /*#__PURE__*/ awaited(work.topK);

/** Sets `dest[j][i]` to `src[i][j]`. The two may be the same memory. */
export const transpose: AwaitedForm<typeof work.transpose> = /*#__PURE__*/ awaited(work.transpose);

/** Sets `c` to the product of `a` and `b`, which may be matrices, batches of them, or vectors. */
export const matmul: AwaitedForm<typeof work.matmul> = /*#__PURE__*/ awaited(work.matmul);

/** Transforms interleaved complex numbers in place, along the last dimension, at any length. */
export const fft: AwaitedForm<typeof work.fft> = /*#__PURE__*/ awaited(work.fft);
