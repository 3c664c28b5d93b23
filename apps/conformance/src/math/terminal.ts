// What the math command prints: progress, a row for each result, and the summary.
import { indented, showProgress } from '../cli/io.js';
import type { Subject } from './libraries.js';
import { cells, findings, type MathReport, type Result } from './results.js';

/** A bar on a terminal, and a line for each tenth in a log. */
export function sweepProgress({ source, name }: Subject): (fraction: number) => void {
  const start = performance.now();
  let tenths = 0;
  return (fraction) => {
    const seconds = Math.ceil(((performance.now() - start) / 1000) * (1 / fraction - 1));
    const label = `${source} ${name}: ${Math.floor(fraction * 100)}%, about ${seconds} s left`;
    showProgress(fraction < 1 ? fraction : undefined, label);
    if (!process.stderr.isTTY && Math.floor(fraction * 10) > tenths) console.error(indented(label, 0));
    tenths = Math.floor(fraction * 10);
  };
}

export function printRow(texts: readonly string[]): void {
  const widths = [-10, -6, 13, 8, 6, 8, 9, -11, 0];
  const padded = texts.map((text, k) => (widths[k]! < 0 ? text.padEnd(-widths[k]!) : text.padStart(widths[k]!)));
  console.log(indented(padded.join('  '), 0));
}

export function printResult(result: Result): void {
  printRow(cells(result));
  const lines = findings(result);
  // A failure gets every example. A function with no limit gets its first.
  const shown = result.status === 'fail' ? lines : result.status === 'measured' ? lines.slice(0, 1) : [];
  for (const line of shown) console.log(indented(line, 4));
}

export function summarise({ results, vectors, seed }: MathReport): string {
  const count = (status: Result['status']): number => results.filter((result) => result.status === status).length;
  const devices = [...new Set(results.map(({ device }) => device))].join(' and ');
  const { method } = results[0]!;
  const asked = results.reduce((sum, { oracleCalls = 0 }) => sum + oracleCalls, 0).toLocaleString('en');
  const how = vectors
    ? `The oracle differs from ${vectors.rows.toLocaleString('en')} rows of vectors on ${vectors.disagreements.length}.`
    : method === 'sampled'
      ? `Sampled with --seed ${seed}.`
      : `The sweep (${method}) asked the oracle about ${asked} inputs.`;
  const tally = `${count('pass')} passed, ${count('fail')} failed, ${count('measured')} measured with no limit`;
  return `${tally}, ${count('unsupported')} unsupported, on ${devices}. ${how}`;
}
