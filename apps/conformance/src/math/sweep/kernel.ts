// The kernel of a sweep. It makes each input, evaluates the function and judges the result by its run's model, so the
// host sees only totals and the few results that a model leaves open.
import {
  type AcceleratorView,
  type DeviceArray,
  array,
  arrayView,
  extent,
  f32,
  f32FromBits,
  f32ToBits,
  f64,
  f64FromBits,
  f64HighBits,
  index,
  kernelFunction,
  parallelForEach,
} from 'tessamp';
import type { Reference } from './references.js';
import { anglesFor, binadeOf, BLOCK_SIZE, COEFFICIENTS, MODEL, runsOf, TURN_RUN } from './runs.js';

export const BLOCKS_PER_LAUNCH = 128;
/** Work-items in a block. Neighbours take neighbouring inputs, so that the lanes of a vector branch alike. */
const LANES = 16;

/** One output of one function. */
export interface Task {
  readonly reference: Reference;
  /** Whether the result is an integer, and so either right or wrong. */
  readonly isDiscrete: boolean;
  /** Inputs outside are skipped. NaN is swept only if both ends are infinite. */
  readonly low: number;
  readonly high: number;
}

/** The result for `x`, which is input number `slot` of its launch. It runs in the kernel. */
export type Evaluate = (x: number, slot: number) => number;

/** An input and its result. */
export type Call = readonly [x: number, result: number];

/** What one launch found. The figures leave out the deferred results. */
export interface Findings {
  readonly count: number;
  readonly misrounded: number;
  readonly totalUlp: number;
  readonly worst: Call | undefined;
  /** Lists of the results that were left open or have a special value wrong, each after its input. */
  readonly deferred: readonly Float64Array[];
}

/** What a task keeps on the accelerator between launches. */
export interface Workspace {
  /** A list for each work-item, with room for all its results. An atomic counter would stop the kernel from being vectorised. */
  readonly lists: DeviceArray<'f64', 2>;
  /** A row for each of `binades`. */
  readonly angles: DeviceArray<'f64', 2>;
  readonly binades: readonly number[];
}

export function workspaceFor(on: AcceleratorView, { reference }: Task, blocks: readonly number[]): Workspace {
  const tables = anglesFor(reference, blocks);
  const angles = new Float64Array(Math.max(tables.size, 1) * 2 * TURN_RUN);
  for (const [row, table] of [...tables.values()].entries()) angles.set(table, row * table.length);
  return {
    lists: array(extent(Math.min(blocks.length, BLOCKS_PER_LAUNCH) * LANES, (2 * BLOCK_SIZE) / LANES), 'f64', on),
    angles: array(extent(angles.length / (2 * TURN_RUN), 2 * TURN_RUN), angles, on),
    binades: [...tables.keys()],
  };
}

/** The columns of a block's row, of a run's row, and of one work-item's totals. */
const BLOCK = { bits: 0, firstRun: 1, angles: 2, end: 3 };
const RUN = { length: 0, model: 1, error: 2, coefficients: 3, end: 3 + COEFFICIENTS };
const TOTAL = { skipped: 0, misrounded: 1, deferred: 2, ulps: 3, largest: 4, worstInput: 5, worstResult: 6, end: 7 };

/** The distance from `result` to `value`, in binary32 ULP of `value`. */
export const ulpsFrom: (result: number, value: number) => number = kernelFunction(() => [
  [f32, f64, f64FromBits, f64HighBits],
  (result: number, value: number) => {
    const exponent = Math.max(((f64HighBits(value) >> 20) & 0x7ff) - 1023, -126);
    return Math.abs(f32((value - f64(result)) * f64FromBits((1023 + 23 - exponent) << 20, 0)));
  },
]);

function plan(task: Task, { binades }: Workspace, batch: readonly number[]): [blocks: Int32Array, runs: Float64Array] {
  const blocks = new Int32Array(batch.length * BLOCK.end);
  const runs: number[] = [];
  for (const [row, block] of batch.entries()) {
    blocks.set([block << 16, runs.length / RUN.end, binades.indexOf(binadeOf(block))], row * BLOCK.end);
    for (const { length, model, error, coefficients } of runsOf(task.reference, block)) {
      runs.push(length, model, error);
      for (let k = 0; k < COEFFICIENTS; k++) runs.push(coefficients[k] ?? 0);
    }
  }
  return [blocks, Float64Array.from(runs)];
}

export async function judgeBlocks(
  on: AcceleratorView,
  task: Task,
  workspace: Workspace,
  batch: readonly number[],
  evaluate: Evaluate,
): Promise<Findings> {
  const { reference, isDiscrete, low, high } = task;
  const { lists, angles } = workspace;
  const formula = reference.isFormula ? reference.at : undefined;
  const isInRange: (x: number) => boolean =
    low > -Infinity || high < Infinity
      ? kernelFunction(() => [[low, high], (x: number) => x >= low && x <= high])
      : () => true;
  const [blockRows, runRows] = plan(task, workspace, batch);
  const blocks = arrayView(extent(batch.length, BLOCK.end), blockRows);
  const runs = arrayView(extent(runRows.length / RUN.end, RUN.end), runRows);
  const totals = arrayView(extent(batch.length, LANES, TOTAL.end), 'f32');

  // prettier-ignore
  parallelForEach(on, extent(batch.length, LANES), () => [
    [evaluate, formula, isDiscrete, isInRange, blocks, runs, angles, totals, lists, f32, f32FromBits, f32ToBits, f64, ulpsFrom,
      BLOCK, BLOCK_SIZE, LANES, MODEL, RUN, TOTAL, TURN_RUN],
    ([row, lane]) => {
      const sums = { skipped: 0, misrounded: 0, deferred: 0, ulps: f32(0), largest: f32(-1), x: f32(0), y: f32(0) };
      const table = blocks.get(row, BLOCK.angles);
      for (let run = blocks.get(row, BLOCK.firstRun), start = 0; start < BLOCK_SIZE; run = (run + 1) | 0) {
        const firstBits = blocks.get(row, BLOCK.bits) | start;
        const length = runs.get(run, RUN.length) | 0;
        const model = runs.get(run, RUN.model) | 0;
        const bound = runs.get(run, RUN.error);
        const c = [0, 1, 2, 3, 4, 5].map((k) => runs.get(run, RUN.coefficients + k));
        const constant = f32(c[0]!);

        const estimate = (x: number, k: number): { value: number; error: number } => {
          if (formula) return { value: formula(x), error: bound };
          if (model === MODEL.polynomial) {
            const t = f64(k);
            const square = t * t;
            return { value: c[0]! + (t * c[1]! + square * (c[2]! + t * c[3]! + square * (c[4]! + t * c[5]!))), error: bound };
          }
          const cosine = angles.get(table, k);
          const sine = angles.get(table, (k + TURN_RUN) | 0);
          const value = c[0]! * cosine + c[1]! * sine;
          if (model === MODEL.sinusoid) return { value, error: bound };
          const inverse = 1 / (c[2]! * cosine + c[3]! * sine);
          return { value: value * inverse, error: 2 * bound * (1 + Math.abs(value * inverse)) * Math.abs(inverse) };
        };

        // This has no branch that differs between lanes. Zeros, infinities and NaN are left to the host.
        const settlesByEstimate = (x: number, k: number, y: number): boolean => {
          const { value, error } = estimate(x, k);
          const rounded = f32(value - error);
          const ulps = ulpsFrom(y, value);
          const isSettled = rounded === f32(value + error) && rounded !== 0 && Math.abs(rounded) + ulps < Infinity;
          const isWorst = isSettled && ulps > sums.largest;
          sums.misrounded = (sums.misrounded + (isSettled && y !== rounded ? 1 : 0)) | 0;
          sums.ulps += isSettled ? ulps : 0;
          sums.largest = isWorst ? ulps : sums.largest;
          sums.x = isWorst ? x : sums.x;
          sums.y = isWorst ? y : sums.y;
          return isSettled;
        };

        const settles = (x: number, k: number, result: number): boolean => {
          if (formula && isDiscrete) {
            const truth = formula(x);
            sums.skipped = (sums.skipped + (Number.isNaN(truth) ? 1 : 0)) | 0;
            return Number.isNaN(truth) || truth === result;
          }
          const y = f32(result);
          if (model > MODEL.none) return settlesByEstimate(x, k, y);
          if (model === MODEL.identity) return f32ToBits(y) === f32ToBits(x);
          if (Number.isNaN(constant)) return Number.isNaN(y);
          return model === MODEL.constant && f32ToBits(y) === f32ToBits(constant);
        };

        for (let step = 0; step < length; step = (step + LANES) | 0) {
          const k = (step + lane) | 0;
          const x = f32FromBits(firstBits | k);
          if (isInRange(x)) {
            const result = evaluate(x, (row << 16) | start | k);
            if (!settles(x, k, result)) {
              lists.set(row * LANES + lane, sums.deferred, f64(x));
              lists.set(row * LANES + lane, (sums.deferred + 1) | 0, isDiscrete ? f64(result) : f64(f32(result)));
              sums.deferred = (sums.deferred + 2) | 0;
            }
          } else sums.skipped = (sums.skipped + 1) | 0;
        }
        start = (start + length) | 0;
      }
      totals.set(row, lane, TOTAL.skipped, sums.skipped);
      totals.set(row, lane, TOTAL.misrounded, sums.misrounded);
      totals.set(row, lane, TOTAL.deferred, sums.deferred);
      totals.set(row, lane, TOTAL.ulps, sums.ulps);
      totals.set(row, lane, TOTAL.largest, sums.largest);
      totals.set(row, lane, TOTAL.worstInput, sums.x);
      totals.set(row, lane, TOTAL.worstResult, sums.y);
    },
  ]);

  const all = await totals.toArrayAsync();
  for (const view of [blocks, runs, totals]) view.dispose();
  let [count, misrounded, totalUlp, worst] = [batch.length * BLOCK_SIZE, 0, 0, 0];
  const deferred: Float64Array[] = [];
  for (let at = 0; at < all.length; at += TOTAL.end) {
    const listed = all[at + TOTAL.deferred]!;
    count -= all[at + TOTAL.skipped]! + listed / 2;
    misrounded += all[at + TOTAL.misrounded]!;
    totalUlp += all[at + TOTAL.ulps]!;
    if (all[at + TOTAL.largest]! > all[worst + TOTAL.largest]!) worst = at;
    if (listed > 0) deferred.push(await lists.section(index(at / TOTAL.end, 0), extent(1, listed)).toArrayAsync());
  }
  const worstCall: Call = [all[worst + TOTAL.worstInput]!, all[worst + TOTAL.worstResult]!];
  return { count, misrounded, totalUlp, worst: all[worst + TOTAL.largest]! >= 0 ? worstCall : undefined, deferred };
}
