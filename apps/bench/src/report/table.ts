// Tables in Markdown, padded so that they read as well in a terminal.
import { BASELINE } from '../suite.js';
import { type Comparison, isOurs } from './results.js';

const WASM = 'tessamp-wasm';

/** The first row is the heading. The first `labels` columns are aligned left, and the others right. */
export function table(rows: readonly (readonly string[])[], labels: number = 1): string {
  const widths = rows[0]!.map((_, column) => Math.max(3, ...rows.map((row) => row[column]!.length)));
  const rule = widths.map((width, column) => '-'.repeat(width - 1) + (column < labels ? '-' : ':'));
  const pad = (cell: string, column: number): string => cell[column < labels ? 'padEnd' : 'padStart'](widths[column]!);
  return [rows[0]!, rule, ...rows.slice(1)].map((row) => `| ${row.map(pad).join(' | ')} |`).join('\n');
}

/** Three significant digits, without an exponent. */
export function figure(value: number): string {
  return value >= 99.95 ? value.toFixed(0) : value.toPrecision(3);
}

export function times(ratio: number): string {
  return `${ratio.toFixed(ratio < 2 ? 2 : 1)}×`;
}

/** Milliseconds, with each contender's speed against plain JavaScript. */
export function timesTable(comparison: Comparison): string {
  const { workloads, contenders } = comparison;
  const cell = (workload: string, contender: string): string => {
    const [ms, ratio] = [comparison.time(workload, contender), comparison.speedUp(workload, contender)];
    if (ms === undefined) return '-';
    return ratio === undefined || contender === BASELINE ? figure(ms) : `${figure(ms)} (${times(ratio)})`;
  };
  const mean = (contender: string): string => {
    const summary = contender === BASELINE ? undefined : comparison.summary(contender);
    return summary ? `(${times(summary.mean)})` : '';
  };
  return table([
    [contenders.some(mean) ? 'ms (speed against js)' : 'ms', ...contenders],
    ...workloads.map((workload) => [workload, ...contenders.map((contender) => cell(workload, contender))]),
    ...(contenders.some(mean) ? [['geometric mean', ...contenders.map(mean)]] : []),
  ]);
}

/** Each of our contenders against each rival: the geometric mean, and the least. Empty where there is no such pair. */
export function ratiosTable(comparison: Comparison): string {
  const { contenders } = comparison;
  const cell = (ours: string, rival: string): string => {
    // Another accelerator is compared with the same form of call on `wasm`.
    const other = rival === WASM ? ours.replace(/^tessamp-\w+/, WASM) : rival;
    const summary = other === ours ? undefined : comparison.summary(ours, other);
    return summary ? `${times(summary.mean)} (${times(summary.least.ratio)} ${summary.least.workload})` : '-';
  };
  const ours = contenders.filter(isOurs);
  const rivals = [...contenders.filter((one) => !isOurs(one)), WASM].filter((rival) =>
    ours.some((one) => cell(one, rival) !== '-'),
  );
  const rows = ours.map((one) => [one, ...rivals.map((rival) => cell(one, rival))]);
  return rivals.length > 0 ? table([['mean speed (least) against', ...rivals], ...rows]) : '';
}

export function comparisonTables(comparison: Comparison): string {
  return `${timesTable(comparison)}\n\n${ratiosTable(comparison)}`.trim();
}
