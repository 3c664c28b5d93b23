// The one timing method of every suite.

const WARM_UPS = 2;
const LEAST_RUNS = 3;

/** The fastest run in milliseconds, after two warm-ups, of at least three runs that last `budget` milliseconds in all. */
export async function fastest(run: () => unknown, budget: number): Promise<number> {
  for (let k = 0; k < WARM_UPS; k++) await run();
  let best = Infinity;
  for (let runs = 0, spent = 0; runs < LEAST_RUNS || spent < budget; runs++) {
    const elapsed = await timeOnce(run);
    best = Math.min(best, elapsed);
    spent += elapsed;
  }
  return best;
}

export async function timeOnce(run: () => unknown): Promise<number> {
  const start = performance.now();
  await run();
  return performance.now() - start;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}
