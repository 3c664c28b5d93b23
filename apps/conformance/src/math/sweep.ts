// Sweeps every input of a one-argument binary32 function, or one shard of them.
import { type Sample, ulp } from '@tessamp/ulp';
import { type Accelerator, AmpError, arrayView, kernelFunction, preciseMath } from 'tessamp';
import type { Subject } from './libraries.js';
import { callOnHost, compare } from './measure.js';
import { type Measured, toResult } from './results.js';
import {
  BLOCKS_PER_LAUNCH,
  type Call,
  closeCallLists,
  type Filter,
  filterBlocks,
  type Findings,
  MARGIN,
} from './sweep-filter.js';
import { BLOCK_SIZE, fitBlock, inputOf } from './sweep-fit.js';

export const BLOCK_COUNT = 65536;
const KEPT = 5;
/** One input in this many blocks checks the filter's binary64 function against the oracle. */
const BLOCKS_PER_AUDIT = 8;

/** Part `index` of `count`, from 1. It takes every `count`th block, so all shards cost about the same. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export interface SweepOptions {
  readonly accelerator: Accelerator;
  readonly shard: Shard;
  /** Whether the function runs as JavaScript. The filter runs on the accelerator either way. */
  readonly onHost: boolean;
  readonly onProgress: (fraction: number) => void;
}

export function canSweep({ format, oracle: { parameters, outputs } }: Subject): boolean {
  const isOneReal = parameters.length === 1 && !parameters[0]!.integer;
  const reals = outputs.filter(({ discrete }) => !discrete);
  return format === 'f32' && isOneReal && reals.length === 1 && reals[0]!.name === 'value';
}

function blocksOf({ index, count }: Shard, low: number, high: number): number[] {
  const all = Array.from({ length: BLOCK_COUNT }, (_, block) => block).filter((block) => block % count === index - 1);
  if (low === -Infinity && high === Infinity) return all;
  return all.filter((block) => {
    // The block that starts at an infinity ends in NaN.
    const ends = [inputOf(block, 0), inputOf(block, BLOCK_SIZE - 1)].filter((x) => !Number.isNaN(x));
    return ends.some((x) => x >= low) && ends.some((x) => x <= high);
  });
}

/** The function as a kernel can call it for one real: `lgamma` also gives a sign, which is not swept. */
function valueOf(f: Subject['f']): (x: number) => number {
  const [plain, signed] = [f as (x: number) => number, f as (x: number) => { value: number }];
  return typeof plain(1) === 'object' ? kernelFunction(() => [[signed], (x: number) => signed(x).value]) : plain;
}

/** The function's results on the host, for every input of these blocks that is in range. */
function resultsOnHost(subject: Subject, blocks: readonly number[]): Float32Array {
  const data = new Float32Array(blocks.length * BLOCK_SIZE);
  const [low, high] = subject.range ?? [-Infinity, Infinity];
  const isLimited = low > -Infinity || high < Infinity;
  for (let slot = 0; slot < data.length; slot++) {
    const x = inputOf(blocks[slot >> 16]!, slot & 0xffff);
    if (!isLimited || (x >= low && x <= high)) data[slot] = callOnHost(subject, [x]) as number;
  }
  return data;
}

function audit({ oracle }: Subject, reference: Filter['reference'], x: number): void {
  const [actual, expected] = [reference(x), oracle.expected([x], 'f64')[0]!.value];
  if (Object.is(actual, expected) || Math.abs(actual - expected) < (ulp(expected, 'f32') * MARGIN) / 64) return;
  throw new AmpError(`The sweep cannot trust its filter: ${oracle.name}(${x}) gave ${actual}, expected ${expected}.`);
}

export async function sweep(
  subject: Subject,
  { accelerator, shard, onHost, onProgress }: SweepOptions,
): Promise<Measured> {
  const [low, high] = subject.range ?? [-Infinity, Infinity];
  const reference = valueOf(preciseMath[subject.oracle.name as keyof typeof preciseMath]);
  // This refuses a function that throws or gives no number, before any work is spent on it.
  compare(subject, [[1]], [callOnHost(subject, [1])]);
  const f = valueOf(subject.f);
  const blocks = blocksOf(shard, low, high);
  // One subtraction of binary32 numbers may round to binary64 first, and millions of `frac`'s results are exact ties.
  const filter = { reference, roundsTwice: subject.oracle.name === 'frac', low, high };
  const lists = closeCallLists(accelerator.defaultView);
  const filterBatch = async (batch: readonly number[]): Promise<Findings> => {
    const fits = batch.map((block) => fitBlock(reference, block));
    if (!onHost)
      return filterBlocks(
        accelerator.defaultView,
        lists,
        { ...filter, evaluate: kernelFunction(() => [[f], (x: number) => f(x)]) },
        fits,
      );
    const results = arrayView(resultsOnHost({ ...subject, f }, batch));
    const evaluate = kernelFunction(() => [[results], (_: number, slot: number) => results.get(slot)]);
    return filterBlocks(accelerator.defaultView, lists, { ...filter, evaluate }, fits).finally(() => results.dispose());
  };

  const samples: Sample[] = [];
  let [count, misrounded, wrongSpecialCount, totalUlp, oracleCalls] = [0, 0, 0, 0, 0];
  const ask = (calls: readonly (Call | undefined)[]): Sample[] => {
    const asked = calls.filter((call) => call !== undefined);
    oracleCalls += asked.length;
    return asked.flatMap(([x, result]) => compare(subject, [[x]], [result]).samples);
  };

  for (let start = 0; start < blocks.length; start += BLOCKS_PER_LAUNCH) {
    const batch = blocks.slice(start, start + BLOCKS_PER_LAUNCH);
    const found = await filterBatch(batch);
    for (let k = 0; k < batch.length; k += BLOCKS_PER_AUDIT, oracleCalls++) {
      audit(subject, reference, inputOf(batch[k]!, Math.imul(batch[k]!, 0x9e3779b9) >>> 16));
    }

    const close = ask(found.closeCalls);
    const numeric = close.filter(({ error }) => error < Infinity);
    count += found.count + close.length;
    misrounded += found.misrounded + close.filter(isMisrounded).length;
    wrongSpecialCount += found.wrongSpecials + close.length - numeric.length;
    totalUlp += numeric.reduce((sum, { error }) => sum + error, found.totalUlp);
    // Each launch leaves its worst result and one wrong special value, for the report and the plot.
    const { worst, specials } = ranked([...close, ...ask([found.worst, found.wrongSpecial])]);
    samples.push(...worst.slice(0, 1), ...specials.slice(0, 1));
    onProgress((start + batch.length) / blocks.length);
  }
  lists.dispose();
  if (count === 0) throw new AmpError(`Shard ${shard.index}/${shard.count} has no input from ${low} to ${high}.`);

  const { worst, specials } = ranked(samples);
  const figures = {
    count,
    maxUlp: worst[0]?.error ?? 0,
    meanUlp: totalUlp / Math.max(count - wrongSpecialCount, 1),
    correctlyRounded: (count - misrounded) / count,
    worst: worst.slice(0, KEPT),
    wrongSpecialCount,
    wrongSpecials: specials.slice(0, KEPT),
  };
  const method = shard.count === 1 ? 'exhaustive' : (`shard ${shard.index}/${shard.count}` as const);
  const result = toResult(subject, onHost ? 'host' : accelerator.description, method, figures);
  return { result: { ...result, oracleCalls }, samples };
}

function isMisrounded({ actual, expected }: Sample): boolean {
  return !Object.is(actual, expected);
}

function ranked(samples: readonly Sample[]): { worst: Sample[]; specials: Sample[] } {
  const numeric = samples.filter(({ error }) => error < Infinity);
  return {
    worst: numeric.sort((a, b) => b.error - a.error || Number(isMisrounded(b)) - Number(isMisrounded(a))),
    specials: samples.filter(({ error }) => error === Infinity),
  };
}
