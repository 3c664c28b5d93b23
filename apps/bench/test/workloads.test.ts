import { openAccelerator } from 'tessamp';
import { expect, test } from 'vitest';
import { runWithCopies } from '../src/contenders.js';
import { withJob } from '../src/kernel-suite.js';
import { agrees, checksum } from '../src/workload.js';
import { STANDARD_WORKLOADS, VARIED_WORKLOADS } from '../src/workloads/index.js';

/** What the same workloads give in C. */
const NATIVE_CHECKSUMS: Record<string, number> = {
  saxpy: 29364626,
  matmul: 134267934,
  matmul_tiled: 134267934,
  blur: 8392582,
  mandelbrot: 199401326,
  nbody: 83709483,
  blackscholes: 12766997,
  reduce: 8388156,
  histogram: 16674716,
  histogram_tiled: 16674716,
};

test.each([...STANDARD_WORKLOADS, ...VARIED_WORKLOADS])('$name gives plain JavaScript’s values', async (workload) => {
  const on = (await openAccelerator('wasm')).defaultView;
  await withJob(workload, async (job) => {
    job.javascript();
    const expected = job.output.data().slice();
    const sum = checksum(expected);
    if (STANDARD_WORKLOADS.includes(workload)) expect(sum / NATIVE_CHECKSUMS[workload.name]!).toBeCloseTo(1, 4);

    job.output.data().fill(99);
    await runWithCopies(job, on);
    const actual = job.output.data();
    let difference = 0;
    for (let k = 0; k < actual.length; k++) difference += Math.abs(actual[k]! - expected[k]!);
    expect(sum).toBeGreaterThan(0);
    expect(agrees(workload, checksum(actual), sum)).toBe(true);
    // Near the set's edge, binary32 and binary64 orbits part, and escape many steps apart.
    const tolerance = workload.name === 'mandelbrot' ? 2e-4 : 1e-4;
    expect(difference).toBeLessThanOrEqual(workload.exact ? 0 : tolerance * sum);
  });
});
