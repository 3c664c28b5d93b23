// Tells a fold, such as `(sum, x) => sum + x * x`, from an associative operation, by trying it on the host with some of
// the data. A tree would give a fold's wrong answer in silence.
import { AmpError, kernelFunction } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import type { Analysis, Combination } from './combination.js';
import { mapped, type Reader } from './functions.js';
import type { Job } from './job.js';
import { generate } from './map.js';
import type { Operand } from './operands.js';
import { fromLeaves, joinColumns, leavesOf, temporaryColumns } from './totals.js';
import { reduceInto } from './tree.js';

export interface Trial<V> {
  readonly analysis: Analysis<V>;
  readonly operand: Operand;
  /** The operand on the accelerator. */
  readonly elements: Reader;
  /** Gives what the operation combines, if that is not the elements. */
  readonly transform?: ((value: number, position: number) => V) | undefined;
  readonly initial?: V | undefined;
}

type Leaves = readonly number[];

const SAMPLES = 5;
/** Up to this length, the host finds the least and the greatest element sooner than a launch would. */
const HOST_SEARCH = 2 ** 14;
/** Results that are not whole must differ by this share, whatever else allows for rounding. */
const PLAIN_DIFFERENCE = 1e-3;

/** The greatest is NaN if any element is. */
const EXTREMES: Combination<readonly [number, number]> = {
  op: (a, b) => [b[0] < a[0] ? b[0] : a[0], Math.max(a[1], b[1])],
  example: [0, 0],
  types: [],
  commutes: true,
};

/** Throws, or has the job throw, if the operation is plainly not associative. */
export function tryOperation<V>(job: Job, trial: Trial<V>): void {
  const { analysis, operand, elements, transform } = trial;
  if (analysis.isBuiltIn) return;
  const { length, type } = operand;
  const count = Math.min(length, SAMPLES);
  const step = Math.floor((length - 1) / Math.max(count - 1, 1));
  const positions = Array.from({ length: count }, (_, k) => k * step);
  const onHost = operand.shape || operand.holds !== 'numbers' ? undefined : (operand.data as ArrayLike<number>);
  // A fold may differ from a reduction only for rare elements, such as the few negative ones in a sum of magnitudes.
  const wantsExtremes = !transform && operand.holds === 'numbers' && !analysis.selects && length > count;
  const searchesHere = wantsExtremes && onHost && length <= HOST_SEARCH;
  let samples = (): number[] => positions.map((position) => onHost![position]!);
  if (onHost) {
    const known = [...samples(), ...(searchesHere ? extremesOf(onHost) : [])];
    judge(trial, known, positions);
    if (!wantsExtremes || searchesHere) return;
    samples = () => known;
  } else {
    const gathered = job.temporary(count, operand.holds === 'numbers' ? type : operand.dataType);
    generate(job, gathered, { get: kernelFunction(() => [[elements, step], (k: number) => elements.get(k * step)]) });
    const fetched = job.fetch(gathered);
    samples = () => [...fetched()];
  }
  const types = wantsExtremes ? [type, type] : [];
  const columns = temporaryColumns(job, 1, types);
  const pairs = mapped(elements, (x) => [x, x] as const);
  if (wantsExtremes) reduceInto(job, pairs, length, { ...EXTREMES, types }, joinColumns(columns, EXTREMES.example));
  const extremes = columns.map((column) => job.fetchOne(column));
  job.check(() => judge(trial, [...samples(), ...extremes.map((fetched) => fetched())], positions));
}

function extremesOf(data: ArrayLike<number>): number[] {
  let [least, greatest, hasNaN] = [Infinity, -Infinity, false];
  for (let i = 0; i < data.length; i++) {
    if (data[i]! < least) least = data[i]!;
    if (data[i]! > greatest) greatest = data[i]!;
    hasNaN ||= Number.isNaN(data[i]);
  }
  return [least, greatest].filter(Number.isFinite).concat(hasNaN ? [NaN] : []);
}

/** A fault says nothing of the operation, since the real run may never bring these values together. */
function attempt<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch {
    return undefined;
  }
}

function judge<V>({ analysis, transform, initial }: Trial<V>, elements: number[], positions: number[]): void {
  const { op, example, wrapsProducts } = analysis;
  // An overflow says as little of the operation as a fault does.
  const finite = (compute: () => unknown): Leaves | undefined => {
    const leaves = attempt(() => leavesOf(compute(), example));
    return leaves?.every(Number.isFinite) ? leaves : undefined;
  };
  // The operation gets copies, since it may change its arguments.
  const join = (a: Leaves | undefined, b: Leaves | undefined): Leaves | undefined =>
    a && b && finite(() => op(fromLeaves(a, example), fromLeaves(b, example)));
  const values = (transform ? elements : [...new Set(elements)]).flatMap((element, k) => {
    const leaves = finite(() => (transform ? transform(element, positions[k]!) : element));
    return leaves ? [leaves] : [];
  });
  if (!transform && !analysis.selects && elements.some(Number.isNaN))
    judgeNaN(op as unknown as (a: number, b: number) => number, elements.filter(Number.isFinite));
  const pairs = values.map((b) => values.map((c) => join(b, c)));
  // The initial value is only ever a left operand.
  for (const a of initial === undefined ? values : [leavesOf(initial, example), ...values]) {
    values.forEach((b, j) => {
      const ab = join(a, b);
      values.forEach((c, k) => {
        const bc = pairs[j]![k];
        const [left, right] = [join(ab, c), join(a, bc)];
        if (!left || !right || left.every((leaf, n) => leaf === right[n])) return;
        const all = [a, b, c, ab!, bc!, left, right].flat();
        if (wrapsProducts && all.some((leaf) => Math.abs(leaf) >= 2 ** 26)) return;
        const noise = roundingOf(all, [...ab!, ...bc!, ...left, ...right]);
        const allowed = [spread(ab!, noise, (x) => join(x, c)), spread(bc!, noise, (x) => join(a, x))];
        const share = all.every(Number.isInteger) ? noise : PLAIN_DIFFERENCE;
        const differs = (leaf: number, n: number): boolean =>
          Math.abs(leaf - right[n]!) >
          allowed[0]![n]! + allowed[1]![n]! + share * Math.max(Math.abs(leaf), Math.abs(right[n]!));
        if (left.some(differs))
          throw notAssociative(
            [a, b, c, left, right].map((one) => fromLeaves(one, example)),
            !!transform,
          );
      });
    });
  }
}

/** A fold that skips NaN does so on the right only, and a tree also puts elements on the left. */
function judgeNaN(op: (a: number, b: number) => number, finite: readonly number[]): void {
  // The sample may hold nothing but NaN and zeros, which would hide a lost term.
  const values = [...finite, 1];
  for (const a of values) {
    for (const c of values) {
      const results = attempt(() => [op(op(a, NaN), c), op(a, op(NaN, c))] as const);
      if (!results) continue;
      const [left, right] = results;
      const isApart = Math.abs(left - right) > PLAIN_DIFFERENCE * Math.max(Math.abs(left), Math.abs(right));
      if (isApart || Number.isNaN(left) !== Number.isNaN(right)) throw notAssociative([a, NaN, c, left, right], false);
    }
  }
}

/** A bound on the relative error of one step, with room for an operation of several. */
function roundingOf(all: Leaves, computed: Leaves): number {
  if (!all.every(Number.isInteger)) return 2 ** -18;
  if (all.every((leaf) => Math.abs(leaf) < 2 ** 24)) return 0;
  return computed.every((leaf) => Math.fround(leaf) === leaf) ? 2 ** -20 : 2 ** -48;
}

/** How far each leaf of a result can move when its operand is rounded, or underflows. */
function spread(operand: Leaves, noise: number, resultFor: (operand: Leaves) => Leaves | undefined): number[] {
  const exact = resultFor(operand)!;
  const moves = operand.flatMap((leaf, k) =>
    [-1, 1].map((sign) => resultFor(operand.with(k, leaf + sign * (noise && Math.abs(leaf) * noise + 2 ** -126)))),
  );
  return exact.map((leaf, n) => moves.reduce((all, moved) => all + (moved ? Math.abs(moved[n]! - leaf) : Infinity), 0));
}

function notAssociative(values: readonly unknown[], isTransformed: boolean): AmpError {
  const [a, b, c, left, right] = values.map((value) =>
    typeof value === 'object' ? JSON.stringify(value) : describeValue(value),
  );
  return new AmpError(
    `\`op\` is not associative: op(op(${a}, ${b}), ${c}) is ${left}, and op(${a}, op(${b}, ${c})) is ${right}. ` +
      'Elements are combined as a tree, so either argument may be the total of many. ' +
      (isTransformed
        ? "Move what is done to each element into `transformReduce`'s `f`."
        : 'Do the work on each element first, as `transformReduce(src, (x) => x * x, (a, b) => a + b, 0)` does for a sum of squares.'),
  );
}
