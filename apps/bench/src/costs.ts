// The fixed costs of the CPU accelerators, and how they scale with threads and with data.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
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

type Name = 'native' | 'wasm';

export interface Cost {
  readonly cost: string;
  readonly accelerator: Name;
  readonly value: number;
  readonly unit: string;
}

const MIB = 2 ** 20;

async function open(name: Name, options?: { threads: number }): Promise<AcceleratorView> {
  return (await openAccelerator(name, options)).defaultView;
}

function check(holds: boolean, what: string): void {
  if (!holds) throw new Error(`${what} gave a wrong result.`);
}

/** In microseconds, with a fresh closure at each launch. */
async function tinyLaunch(name: Name, budget: number): Promise<number> {
  const [on, launches] = [await open(name), 1000];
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

const FIRST_LAUNCH = `
  import { arrayView, openAccelerator, parallelForEach } from 'tessamp';
  const on = (await openAccelerator(process.argv[1])).defaultView;
  const v = arrayView(new Float32Array(1000).fill(1));
  const start = performance.now();
  parallelForEach(on, v.extent, () => [[v], (i) => v.set(i, 2 * v.get(i) + 1)]);
  process.stdout.write(String(performance.now() - start));
  process.exitCode = v.get(999) === 3 ? 0 : 1;`;

/** Runs a module on the built packages in a fresh process, whose user has `home`, and gives what it prints. */
function node(code: string, name: Name, home: string): string {
  const cwd = fileURLToPath(new URL('.', import.meta.url));
  const env = { ...process.env, HOME: home, TMPDIR: home, XDG_CACHE_HOME: join(home, 'cache') };
  return execFileSync(process.execPath, ['--input-type=module', '--eval', code, name], { cwd, env, encoding: 'utf8' });
}

/** A process's first launch with an empty and a filled cache folder, and the whole of it less an empty process. */
async function startUp(name: Name, budget: number): Promise<Record<'cold' | 'warm' | 'whole', number>> {
  const scratch = mkdtempSync(join(tmpdir(), 'tessamp-home-'));
  try {
    const homes = [0, 1, 2].map(() => mkdtempSync(join(scratch, 'user-')));
    const cold = Math.min(...homes.map((home) => Number(node(FIRST_LAUNCH, name, home))));
    let warm = Infinity;
    const again = (): number => (warm = Math.min(warm, Number(node(FIRST_LAUNCH, name, homes[0]!))));
    const whole = (await fastest(again, 3 * budget)) - (await fastest(() => node('void 0', name, scratch), budget));
    return { cold, warm, whole };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** The first launch over one tile, once the caches are emptied and another kernel has started the runtime again. */
async function compileTime(name: Name): Promise<number> {
  let best = Infinity;
  for (let round = 0; round < 12; round++) {
    ampUninitialize();
    const on = await open(name);
    const ones = arrayView(extent(16, 16), new Float32Array(256));
    const product = arrayView(extent(16, 16), new Float32Array(256));
    parallelForEach(on, ones.extent, () => [[ones], (i) => ones.set(i, 1)]);
    best = Math.min(best, await timeOnce(() => launchTiledProduct(on, product, ones, ones)));
    check(product.get(15, 15) === 16, 'The tiled product');
  }
  return best;
}

async function nbodyTime(name: Name, threads: number, budget: number): Promise<number> {
  const on = await open(name, { threads });
  return withJob(nbody, (job) => fastest(() => (job.launch(on), on.wait()), budget));
}

async function saxpyTime(length: number, budget: number): Promise<number> {
  const on = await open('wasm');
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
  const on = await open('wasm');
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

export async function measureCosts(accelerators: readonly string[], budget: number): Promise<Cost[]> {
  // The peak is the whole process's, so the largest job comes first. The smaller one, at 96 MiB, is past the caches.
  const length = 2 ** 23;
  const before = process.memoryUsage.rss();
  const large = await saxpyTime(10 * length, budget);
  const excess = process.resourceUsage().maxRSS * 1024 - before - 2 * (3 * 4 * 10 * length);
  const costs: Cost[] = [];
  const add = (accelerator: Name, cost: string, value: number, unit: string): void =>
    void costs.push({ cost, accelerator, value, unit });
  for (const name of accelerators.includes('native') ? (['native', 'wasm'] as const) : (['wasm'] as const)) {
    const { cold, warm, whole } = await startUp(name, budget);
    add(name, 'a cached launch of a tiny kernel', await tinyLaunch(name, budget), 'µs');
    add(name, "a process's first launch, cold", cold, 'ms');
    add(name, "a process's first launch, warm", warm, 'ms');
    add(name, 'import to a first result, warm, over an empty process', whole, 'ms');
    add(name, 'a later first launch, of the tiled product, warm', await compileTime(name), 'ms');
    const gain = (await nbodyTime(name, 1, budget)) / (await nbodyTime(name, 2, budget));
    add(name, 'two threads against one, on nbody', gain, 'times as fast');
  }
  add('wasm', 'checking a large view for edits', await checkingRate(budget), 'GB/s');
  add('wasm', 'saxpy over 960 MiB against 96 MiB', large / (await saxpyTime(length, budget)), 'times as long');
  add('wasm', 'its peak memory beyond the data and one copy', excess / MIB, 'MiB');
  return costs;
}

export function formatCosts(costs: readonly Cost[]): string {
  const names = [...new Set(costs.map(({ accelerator }) => accelerator))];
  const cell = (label: string, name: Name): string => {
    const found = costs.find(({ cost, accelerator }) => cost === label && accelerator === name);
    return found ? `${figure(found.value)} ${found.unit}` : '-';
  };
  const labels = [...new Set(costs.map(({ cost }) => cost))];
  return table([['Cost', ...names], ...labels.map((label) => [label, ...names.map((name) => cell(label, name))])]);
}
