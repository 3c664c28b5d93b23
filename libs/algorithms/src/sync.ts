// The algorithms in their blocking form, for accelerators that can block.
import * as work from './algorithms.js';
import { blocking, type BlockingForm } from './call.js';
import type { ElementOf, Source } from './operands.js';

export * from './common.js';

/** Sets each element of `dest` to `f` of that of `src`. The two may be the same. */
export const map: <S extends Source>(...args: Parameters<typeof work.map<S>>) => void = /*#__PURE__*/ blocking(
  work.map,
) as never;

/** Sets every element of `dest` to `value`. */
export const fill: BlockingForm<typeof work.fill> = /*#__PURE__*/ blocking(work.fill);

/** Combines `initial` and the elements of `src`, in that order, as a tree. `op` must be associative. */
export const reduce: <S extends Source>(...args: Parameters<typeof work.reduce<S>>) => ElementOf<S> =
  /*#__PURE__*/ blocking(work.reduce) as never;

/** Combines `initial` and `f` of each element. The values may be numbers, vectors, tuples or objects. */
export const transformReduce: <V, S extends Source = Source>(
  ...args: Parameters<typeof work.transformReduce<V, S>>
) => V = /*#__PURE__*/ blocking(work.transformReduce) as never;

/** Adds the elements. Whole numbers are exact. */
export const sum: <S extends Source>(...args: Parameters<typeof work.sum<S>>) => ElementOf<S> = /*#__PURE__*/ blocking(
  work.sum,
) as never;

/** Adds the products of the elements of `a` and `b`. Whole numbers are exact. */
export const dot: BlockingForm<typeof work.dot> = /*#__PURE__*/ blocking(work.dot);

/** Gives the first position of the least element, or of the first NaN, or -1 if there is no element. */
export const argMin: BlockingForm<typeof work.argMin> = /*#__PURE__*/ blocking(work.argMin);

/** Gives the first position of the greatest element, or of the first NaN, or -1 if there is no element. */
export const argMax: BlockingForm<typeof work.argMax> = /*#__PURE__*/ blocking(work.argMax);

/** Sets each element of `dest` to the combination of those of `src` up to and including it. */
export const inclusiveScan: <S extends Source>(...args: Parameters<typeof work.inclusiveScan<S>>) => void =
  /*#__PURE__*/ blocking(work.inclusiveScan) as never;

/** Sets each element of `dest` to the combination of `initial` and those of `src` before it. */
export const exclusiveScan: <S extends Source>(...args: Parameters<typeof work.exclusiveScan<S>>) => void =
  /*#__PURE__*/ blocking(work.exclusiveScan) as never;

/** Copies the elements that `keep` accepts to the start of `dest`, in order, and gives their count. */
export const compact: <S extends Source>(...args: Parameters<typeof work.compact<S>>) => number =
  /*#__PURE__*/ blocking(work.compact) as never;

/** Copies the first of each run of equal neighbours to the start of `dest`, and gives their count. */
export const unique: BlockingForm<typeof work.unique> = /*#__PURE__*/ blocking(work.unique);

/** Combines the values of each run of equal keys, and gives the number of runs. */
export const reduceByKey: BlockingForm<typeof work.reduceByKey> = /*#__PURE__*/ blocking(work.reduceByKey);

/** Sets `bins[k]` to the number, or the weight, of the elements whose `binOf` or value rounds down to `k`. */
export const histogram: BlockingForm<typeof work.histogram> = /*#__PURE__*/ blocking(work.histogram);

/** Sorts in place, as a typed array's `sort` does: ascending, -0 before 0, and NaN last. */
export const sort: BlockingForm<typeof work.sort> = /*#__PURE__*/ blocking(work.sort);

/** Sorts `keys` in place as `sort` does, and moves each value with its key. Equal keys keep their order. */
export const sortByKey: BlockingForm<typeof work.sortByKey> = /*#__PURE__*/ blocking(work.sortByKey);

/** Sets `dest` to the positions of the elements of `src` in ascending order. Equal ones keep their order. */
export const argSort: BlockingForm<typeof work.argSort> = /*#__PURE__*/ blocking(work.argSort);

/** Gives the `k` largest elements, largest first, and their positions. Of equal ones, the earlier comes first. */
export const topK: BlockingForm<typeof work.topK> = /*#__PURE__*/ blocking(work.topK);

/** Sets `dest[j][i]` to `src[i][j]`. The two may be the same memory. */
export const transpose: BlockingForm<typeof work.transpose> = /*#__PURE__*/ blocking(work.transpose);

/** Sets `c` to the product of `a` and `b`, which may be matrices, batches of them, or vectors. */
export const matmul: BlockingForm<typeof work.matmul> = /*#__PURE__*/ blocking(work.matmul);

/** Transforms interleaved complex numbers in place, along the last dimension, at any length. */
export const fft: BlockingForm<typeof work.fft> = /*#__PURE__*/ blocking(work.fft);
