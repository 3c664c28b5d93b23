// The fixed costs of the wasm accelerator, and how it scales with threads and with data.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import {
  type AcceleratorView,
  ampUninitialize,
  arrayView,
  extent,
  openAccelerator,
  parallelForEach,
  setDebugSink,
} from 'tessamp';
import { withJob } from './kernel-suite.js';
import { figure, table } from './report/table.js';
import { fastest, timeOnce } from './timing.js';
import { launchSaxpy, nbody } from './workloads/maps.js';
import { launchTiledProduct } from './workloads/matrices.js';

export interface Cost {
  readonly cost: string;
  readonly value: number;
  readonly unit: string;
}

const MIB = 2 ** 20;

async function open(options?: { threads: number }): Promise<AcceleratorView> {
  return (await openAccelerator('wasm', options)).defaultView;
}

function check(holds: boolean, what: string): void {
  if (!holds) throw new Error(`${what} gave a wrong result.`);
}

/** In microseconds, with a fresh closure at each launch. */
async function tinyLaunch(budget: number): Promise<number> {
  const [on, launches] = [await open(), 1000];
  const counts = arrayView(new Int32Array(16));
  let total = 0;
  const ms = await fastest(() => {
    for (let k = 0; k < launches; k++) {
      parallelForEach(on, counts.extent, () => [[counts], (i) => counts.set(i, counts.get(i) + 1)]);
    }
    on.wait();
    total += launches;
  }, budget);
  check(counts.get(15) === total, 'The tiny kernel');
  return (ms / launches) * 1000;
}

const FIRST_RESULT = `
  import { arrayView, parallelForEach } from 'tessamp';
  const v = arrayView(new Float32Array(1000).fill(1));
  parallelForEach(v.extent, () => [[v], (i) => v.set(i, 2 * v.get(i) + 1)]);
  process.exitCode = v.get(999) === 3 ? 0 : 1;`;

/** The built packages, in a fresh process, less a process that does nothing. */
async function firstResult(budget: number): Promise<number> {
  const cwd = fileURLToPath(new URL('.', import.meta.url));
  const node = (code: string): Promise<number> =>
    fastest(() => execFileSync(process.execPath, ['--input-type=module', '--eval', code], { cwd }), 3 * budget);
  return (await node(FIRST_RESULT)) - (await node('void 0'));
}

/** The first launch over one tile, once the caches are emptied and another kernel has started the runtime again. */
async function compileTime(): Promise<number> {
  let best = Infinity;
  for (let round = 0; round < 12; round++) {
    ampUninitialize();
    const on = await open();
    const ones = arrayView(extent(16, 16), new Float32Array(256));
    const product = arrayView(extent(16, 16), new Float32Array(256));
    parallelForEach(on, ones.extent, () => [[ones], (i) => ones.set(i, 1)]);
    best = Math.min(best, await timeOnce(() => launchTiledProduct(on, product, ones, ones)));
    check(product.get(15, 15) === 16, 'The tiled product');
  }
  return best;
}

async function nbodyTime(threads: number, budget: number): Promise<number> {
  const on = await open({ threads });
  return withJob(nbody, (job) => fastest(() => (job.launch(on), on.wait()), budget));
}

async function saxpyTime(length: number, budget: number): Promise<number> {
  const on = await open();
  const x = arrayView(new Float32Array(length).fill(2));
  const y = arrayView(new Float32Array(length).fill(1));
  const out = arrayView(new Float32Array(length));
  const ms = await fastest(() => (launchSaxpy(on, out, 2.5, x, y), on.wait()), budget);
  out.synchronize();
  check(out.get(length - 1) === 6, 'saxpy');
  for (const view of [x, y, out]) view.dispose();
  return ms;
}

/** In GB/s: a launch that reads one element of a 64 MiB view, after a read that makes it check all of them. */
async function checkingRate(budget: number): Promise<number> {
  const on = await open();
  const [input, out] = [arrayView(new Float32Array(16 * MIB).fill(1)), arrayView(new Float32Array(1))];
  // This is the very loop that earns a notice.
  const sink = setDebugSink(() => {});
  const ms = await fastest(() => {
    parallelForEach(on, out.extent, () => [[input, out], (i) => out.set(i, input.get(i))]);
    check(out.get(0) === 1, 'The checked view');
  }, budget);
  setDebugSink(sink);
  input.dispose();
  return (64 * MIB) / ms / 1e6;
}

export async function measureCosts(budget: number): Promise<Cost[]> {
  // The peak is the whole process's, so the largest job comes first. The smaller one, at 96 MiB, is past the caches.
  const length = 2 ** 23;
  const before = process.memoryUsage.rss();
  const large = await saxpyTime(10 * length, budget);
  const excess = process.resourceUsage().maxRSS * 1024 - before - 2 * (3 * 4 * 10 * length);
  const small = await saxpyTime(length, budget);
  const threadGain = (await nbodyTime(1, budget)) / (await nbodyTime(2, budget));
  return [
    { cost: 'a cached launch of a tiny kernel', value: await tinyLaunch(budget), unit: 'µs' },
    { cost: 'checking a large view for edits', value: await checkingRate(budget), unit: 'GB/s' },
    { cost: 'import to a first result, over an empty process', value: await firstResult(budget), unit: 'ms' },
    { cost: 'compiling the tiled matrix product, warm', value: await compileTime(), unit: 'ms' },
    { cost: 'two threads against one, on nbody', value: threadGain, unit: 'times as fast' },
    { cost: 'saxpy over 960 MiB against 96 MiB', value: large / small, unit: 'times as long' },
    { cost: 'its peak memory beyond the data and one copy', value: excess / MIB, unit: 'MiB' },
  ];
}

export function formatCosts(costs: readonly Cost[]): string {
  return table([['Cost', 'Measured'], ...costs.map(({ cost, value, unit }) => [cost, `${figure(value)} ${unit}`])], 2);
}
