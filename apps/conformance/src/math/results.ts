// What a measurement comes to: its verdict, its text for the terminal, and the stored report.
import type { Format, Measurement, Range, Sample } from '@tessamp/ulp';
import type { Status } from '../report/report.js';
import { show } from '../suite/expect.js';
import type { Subject } from './libraries.js';

export type Figures = Omit<Measurement, 'name' | 'format' | 'seed'>;

export interface Result {
  readonly source: string;
  readonly name: string;
  readonly format: Format;
  /** `host`, or the accelerator's own description. */
  readonly device: string;
  readonly method: 'sampled' | 'vectors' | 'exhaustive' | `shard ${number}/${number}`;
  readonly range?: Range | undefined;
  /** The largest error that passes. */
  readonly limit?: number | undefined;
  /** `measured` means that there was no limit to pass or fail. */
  readonly status: Status | 'measured';
  /** Absent when the accelerator refused the function. */
  readonly figures?: Figures;
  /** In a sweep, how many inputs went to the oracle. */
  readonly oracleCalls?: number;
  readonly message?: string;
}

export interface MathReport {
  readonly format: 'tessamp-math';
  readonly version: 1;
  readonly createdAt: string;
  readonly environment: string;
  readonly seed: number;
  readonly results: readonly Result[];
  /** With `--vectors`: how many rows the oracles were checked on, and where they differ. */
  readonly vectors?: { readonly rows: number; readonly disagreements: readonly string[] } | undefined;
}

/** A result, with the samples to plot. */
export interface Measured {
  readonly result: Result;
  readonly samples: readonly Sample[];
}

export function misrounded({ count, correctlyRounded }: Figures): number {
  return count - Math.round(correctlyRounded * count);
}

export function toResult(subject: Subject, device: string, method: Result['method'], figures?: Figures): Result {
  const { source, name, format, range, maxUlp: limit } = subject;
  const common = { source, name, format, device, method, range, limit };
  if (!figures) return { ...common, status: 'unsupported' };
  if (limit === undefined) return { ...common, status: 'measured', figures };
  // A misrounded tie is also 0.5 away.
  const isOver = figures.maxUlp > limit || (limit <= 0.5 && misrounded(figures) > 0);
  return { ...common, status: isOver || figures.wrongSpecialCount > 0 ? 'fail' : 'pass', figures };
}

export function ulpText(error: number): string {
  return error < 1000 ? error.toFixed(3) : error < 1e6 ? error.toFixed(0) : error.toExponential(1);
}

/** Rounded down, so that only a perfect score reads 100%. */
export function shareText(figures: Figures): string {
  return misrounded(figures) === 0 ? '100%' : `${(Math.floor(figures.correctlyRounded * 1e4) / 100).toFixed(2)}%`;
}

export function sampleText(name: string, { args, output, actual, expected, error }: Sample): string {
  const call = `${name}(${args.map(show).join(', ')})${output === 'value' ? '' : `.${output}`}`;
  return `${call} gave ${show(actual)}, expected ${show(expected)}${error < Infinity ? ` (${ulpText(error)} ULP)` : ''}`;
}

/** The inputs worth a look: the wrong special values, then the misrounded among the worst. */
export function findings({ name, figures, message }: Result): string[] {
  if (!figures) return [message ?? ''];
  const worst = figures.worst.filter(({ actual, expected }) => actual !== expected && !Number.isNaN(actual));
  return [...figures.wrongSpecials, ...worst].map((sample) => sampleText(name, sample));
}

export const COLUMNS: readonly string[] = [
  'Function',
  'Format',
  'Results',
  'Max ULP',
  'Limit',
  'Rounded',
  'Specials',
  'Status',
  'Source',
];

/** One text for each of `COLUMNS`. */
export function cells({ name, format, limit, status, source, figures }: Result): string[] {
  const [count = '-', error = '-', share = '-', specials = '-'] = figures
    ? [
        figures.count.toLocaleString('en'),
        ulpText(figures.maxUlp),
        shareText(figures),
        `${figures.wrongSpecialCount} wrong`,
      ]
    : [];
  return [name, format, count, error, String(limit ?? '-'), share, specials, status, source];
}

/** JSON has no NaN, infinity or -0, so those are written as strings. */
export function reportJson(report: MathReport): string {
  const keep = (_: string, value: unknown): unknown =>
    typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0)) ? show(value) : value;
  return `${JSON.stringify(report, keep, 2)}\n`;
}
