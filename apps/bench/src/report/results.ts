// Results as JSON lines, and arranged for comparison.
import { BASELINE, type Result } from '../suite.js';
import { geometricMean } from '../timing.js';

export function formatResult({ workload, contender, ms, checksum }: Result): string {
  return JSON.stringify({ workload, contender, ms: Number(ms.toPrecision(4)), checksum });
}

/** Skips whatever is no JSON object, such as npm's banner. `origin` names the text in errors. */
export function parseResults(text: string, origin: string): Result[] {
  return text.split('\n').flatMap((untrimmed, k) => {
    const line = untrimmed.trim();
    if (!line.startsWith('{')) return [];
    try {
      const { workload, contender, ms, checksum } = JSON.parse(line) as Partial<Result>;
      if (typeof workload !== 'string' || typeof contender !== 'string' || typeof ms !== 'number' || ms <= 0) {
        throw new Error('expected a workload, a contender and a positive ms');
      }
      return [{ workload, contender, ms, checksum: checksum ?? NaN }];
    } catch (cause) {
      throw new Error(`Line ${k + 1} of ${origin} is no result: ${(cause as Error).message}.`, { cause });
    }
  });
}

/** gpu.js's CPU modes stand in comparisons as one contender, the best of them on each workload. */
const GPUJS_CPU = /^gpujs-(cpu|webasm|webasm-threads)$/;
export const GPUJS_BEST = 'gpujs-best';

export class Comparison {
  readonly workloads: readonly string[];
  readonly contenders: readonly string[];
  private readonly times = new Map<string, number>();

  constructor(results: readonly Result[]) {
    const merged = results.map((result) => ({ ...result, contender: result.contender.replace(GPUJS_CPU, GPUJS_BEST) }));
    this.workloads = [...new Set(merged.map((result) => result.workload))];
    const names = [...new Set(merged.map((result) => result.contender))];
    this.contenders = [
      ...names.filter((name) => name === BASELINE),
      ...names.filter(isOurs).sort(),
      ...names.filter((name) => name !== BASELINE && !isOurs(name)),
    ];
    for (const { workload, contender, ms } of merged) {
      this.times.set(`${workload}\n${contender}`, Math.min(ms, this.time(workload, contender) ?? Infinity));
    }
  }

  time(workload: string, contender: string): number | undefined {
    return this.times.get(`${workload}\n${contender}`);
  }

  /** How many times faster than `other` the contender is. */
  speedUp(workload: string, contender: string, other: string = BASELINE): number | undefined {
    const [own, theirs] = [this.time(workload, contender), this.time(workload, other)];
    return own && theirs ? theirs / own : undefined;
  }

  /** Over the workloads that both ran. */
  summary(contender: string, other: string = BASELINE): Summary | undefined {
    const ratios = this.workloads.flatMap((workload) => {
      const ratio = this.speedUp(workload, contender, other);
      return ratio === undefined ? [] : [{ workload, ratio }];
    });
    if (ratios.length === 0) return undefined;
    const least = ratios.reduce((a, b) => (b.ratio < a.ratio ? b : a));
    return { mean: geometricMean(ratios.map(({ ratio }) => ratio)), count: ratios.length, least };
  }
}

export interface Summary {
  readonly mean: number;
  readonly count: number;
  readonly least: { readonly workload: string; readonly ratio: number };
}

export function isOurs(contender: string): boolean {
  return contender.startsWith('tessamp');
}
