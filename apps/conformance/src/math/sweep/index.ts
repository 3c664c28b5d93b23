// Sweeps every input of a one-argument binary32 function, or one shard of them. The kernel judges nearly every result,
// the reference on the host nearly all the rest, and the oracle what is left.
import type { Oracle, OracleName, Sample } from '@tessamp/ulp';
import { type Accelerator, AmpError, arrayView, kernelFunction } from 'tessamp';
import type { Subject } from '../libraries.js';
import { callOnHost, compare } from '../measure.js';
import { outputsOf } from '../on-device.js';
import { type Measured, toResult } from '../results.js';
import {
  BLOCKS_PER_LAUNCH,
  type Call,
  type Findings,
  judgeBlocks,
  type Task,
  ulpsFrom,
  workspaceFor,
} from './kernel.js';
import { errorOf, isOutOfRange, type Reference, REFERENCES } from './references.js';
import { BLOCK_SIZE, inputOf } from './runs.js';

export const BLOCK_COUNT = 65536;
const KEPT = 5;

/** Part `index` of `count`, from 1. It takes every `count`th block, so all shards cost about the same. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export interface SweepOptions {
  readonly accelerator: Accelerator;
  readonly shard: Shard;
  /** Whether the function runs as JavaScript. Its results are judged on the accelerator either way. */
  readonly onHost: boolean;
  readonly onProgress: (fraction: number) => void;
}

interface Tally {
  count: number;
  misrounded: number;
  wrongSpecialCount: number;
  totalUlp: number;
  oracleCalls: number;
  /** The worst result and one wrong special value of each launch, for the report and the plot. */
  readonly samples: Sample[];
}

export function canSweep({ format, oracle }: Subject): boolean {
  return format === 'f32' && Object.hasOwn(REFERENCES, oracle.name);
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

/** One output of a function, as a function of its own. */
function narrowed(subject: Subject, position: number): Subject {
  const [whole, f, pairOf] = [subject.oracle, subject.f as (x: number) => never, outputsOf(subject, [1])];
  const oracle: Oracle = {
    ...whole,
    outputs: [whole.outputs[position]!],
    expected: (args, format) => [whole.expected(args, format)[position]],
  };
  const first = kernelFunction(() => [[f, pairOf], (x: number) => pairOf(f(x))[0]]);
  const second = kernelFunction(() => [[f, pairOf], (x: number) => pairOf(f(x))[1]]);
  return { ...subject, oracle, f: position === 0 ? first : second };
}

/** The function's results on the host, for every input of these blocks that is in range. */
function resultsOnHost(subject: Subject, { low, high }: Task, blocks: readonly number[]): Float64Array {
  const data = new Float64Array(blocks.length * BLOCK_SIZE);
  const isLimited = low > -Infinity || high < Infinity;
  for (let slot = 0; slot < data.length; slot++) {
    const x = inputOf(blocks[slot >> 16]!, slot & 0xffff);
    if (!isLimited || (x >= low && x <= high)) data[slot] = callOnHost(subject, [x]) as number;
  }
  return data;
}

/** Whether the reference is within its bound at `x`, by the oracle. */
export function isTrueAt(reference: Reference, oracle: Oracle, position: number, x: number): boolean {
  const [value, truth] = [reference.at(x), oracle.expected([x], 'f64')[position]?.value ?? NaN];
  if (isOutOfRange(truth)) return isOutOfRange(value) && Object.is(Math.fround(value), Math.fround(truth));
  return Math.abs(value - truth) <= errorOf(reference, value, x);
}

type Verdict = 'right' | 'misrounded' | 'wrong special';

/** The verdict on a result, unless the numbers within `error` of the true `value` round in two ways. */
function verdictOn(result: number, value: number, error: number): Verdict | undefined {
  const rounded = Math.fround(value - error);
  if (error > 0 && !Object.is(rounded, Math.fround(value + error))) return undefined;
  if (Object.is(result, rounded)) return 'right';
  const isNumeric = Number.isFinite(result) && Number.isFinite(rounded) && value !== 0 && result !== rounded;
  return isNumeric ? 'misrounded' : 'wrong special';
}

/** Adds one launch to the tally, and settles what it deferred. */
function record(tally: Tally, subject: Subject, { reference, isDiscrete }: Task, found: Findings): void {
  const ask = ([x, result]: Call): Sample => {
    tally.oracleCalls++;
    return compare(subject, [[x]], [result]).samples[0]!;
  };
  const examples: { worst?: Call; special?: Call } = {};
  let { misrounded, totalUlp } = found;
  let largest = -1;
  for (const list of found.deferred) {
    tally.count += list.length / 2;
    for (let at = 0; at < list.length; at += 2) {
      const x = list[at]!;
      const result = list[at + 1]!;
      const value = reference.at(x);
      let verdict = isDiscrete ? 'wrong special' : verdictOn(result, value, errorOf(reference, value, x));
      let ulps = Number.isFinite(result) ? ulpsFrom(result, value) : 0;
      if (verdict === undefined) {
        const sample = ask([x, result]);
        ulps = sample.error;
        verdict = ulps === Infinity ? 'wrong special' : isMisrounded(sample) ? 'misrounded' : 'right';
      }
      if (verdict !== 'right') misrounded++;
      if (verdict === 'wrong special') {
        tally.wrongSpecialCount++;
        examples.special ??= [x, result];
        continue;
      }
      totalUlp += ulps;
      // Both sides of a tie are 0.5 away, and the misrounded one is the worse.
      if (ulps > largest || (ulps === largest && verdict === 'misrounded')) {
        largest = ulps;
        examples.worst = [x, result];
      }
    }
  }
  tally.count += found.count;
  tally.misrounded += misrounded;
  tally.totalUlp += totalUlp;
  const { worst, specials } = ranked([found.worst, examples.worst, examples.special].filter((call) => !!call).map(ask));
  tally.samples.push(...worst.slice(0, 1), ...specials.slice(0, 1));
}

async function sweepOutput(
  tally: Tally,
  subject: Subject,
  reference: Reference,
  { accelerator, shard, onHost, onProgress }: SweepOptions,
): Promise<void> {
  const [low, high] = subject.range ?? [-Infinity, Infinity];
  const task: Task = { reference, isDiscrete: subject.oracle.outputs[0]!.discrete ?? false, low, high };
  const [on, blocks] = [accelerator.defaultView, blocksOf(shard, low, high)];
  const workspace = workspaceFor(on, task, blocks);
  const judge = (batch: readonly number[]): Promise<Findings> => {
    const f = subject.f as (x: number) => number;
    if (!onHost) return judgeBlocks(on, task, workspace, batch, f);
    const results = arrayView(resultsOnHost(subject, task, batch));
    const lookUp = kernelFunction(() => [[results], (_: number, slot: number) => results.get(slot)]);
    return judgeBlocks(on, task, workspace, batch, lookUp).finally(() => results.dispose());
  };
  try {
    for (let start = 0; start < blocks.length; start += BLOCKS_PER_LAUNCH) {
      const batch = blocks.slice(start, start + BLOCKS_PER_LAUNCH);
      const hash = Math.imul(batch[0]! + 1, 0x9e3779b9);
      const audited = inputOf(batch[(hash >>> 24) % batch.length]!, (hash >> 8) & 0xffff);
      tally.oracleCalls++;
      if (!isTrueAt(reference, subject.oracle, 0, audited)) {
        throw new AmpError(
          `The sweep cannot trust this engine's Math: it makes ${subject.name}(${audited}) ${reference.at(audited)}, ` +
            'which the oracle refutes. Sample instead, or use another version of Node.',
        );
      }
      record(tally, subject, task, await judge(batch));
      onProgress((start + batch.length) / blocks.length);
    }
  } finally {
    workspace.lists.dispose();
    workspace.angles.dispose();
  }
}

export async function sweep(subject: Subject, options: SweepOptions): Promise<Measured> {
  const { accelerator, shard, onHost } = options;
  const trial = callOnHost(subject, [1]);
  // This refuses a function that throws or gives no number, before any work is spent on it.
  compare(subject, [[1]], [trial]);
  // A bare number stands for the first output.
  const references = REFERENCES[subject.oracle.name as OracleName]!.slice(0, typeof trial === 'object' ? 2 : 1);
  const tally: Tally = { count: 0, misrounded: 0, wrongSpecialCount: 0, totalUlp: 0, oracleCalls: 0, samples: [] };
  for (const [position, reference] of references.entries()) {
    const onProgress = (fraction: number): void => options.onProgress((position + fraction) / references.length);
    await sweepOutput(tally, narrowed(subject, position), reference, { ...options, onProgress });
  }

  const { count, misrounded, wrongSpecialCount, totalUlp, oracleCalls, samples } = tally;
  if (count === 0) {
    const [low, high] = subject.range ?? [-Infinity, Infinity];
    throw new AmpError(`Shard ${shard.index}/${shard.count} has no input from ${low} to ${high}.`);
  }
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
