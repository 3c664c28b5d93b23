import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { beforeAll, expect, test, vi } from 'vitest';
import { filesIn, freshFolders, newFolder, spyCompiler } from './sandbox.js';

const library = join(newFolder(), 'library.mjs');
const modules = join(createRequire(import.meta.url).resolve('koffi'), '../..');

beforeAll(() =>
  build({
    stdin: {
      contents: `export { arrayView } from '@tessamp/array';
        export { parallelForEach, parallelForEachAsync } from '@tessamp/runtime';
        export { nativeAccelerator } from '@tessamp/backend-native';`,
      resolveDir: import.meta.dirname,
    },
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    conditions: ['@tessamp/source'],
    outfile: library,
  }),
);

const PREAMBLE = `
  import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
  import { arrayView, nativeAccelerator, parallelForEach, parallelForEachAsync } from ${JSON.stringify(library)};
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const on = nativeAccelerator({ threads: 2 }).defaultView;
  const ones = () => arrayView(new Int32Array(1_000_000).fill(1));
  /** Counts to the limit, or for ever if it is negative. */
  const count = (v, limit) => [on, v.extent, () => [[v, limit], (i) => {
    while (v.get(i) !== limit) v.set(i, (v.get(i) + 1) & 0xffff);
  }]];
  const values = (v) => [...new Set(v.toArray())];
  const print = (result) => console.log(JSON.stringify(result));`;

/** Runs a program in a process of its own, which must end well, and gives what it prints. */
async function run(source, flags = []) {
  const file = join(newFolder(), 'program.mjs');
  writeFileSync(file, PREAMBLE + source);
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, file], {
    timeout: 50_000,
    env: { ...process.env, NODE_PATH: modules },
  });
  return JSON.parse(stdout);
}

test('processes may race on an empty cache, and the next one runs no compiler', async () => {
  const { cache, temporary } = freshFolders();
  const compiler = spyCompiler();
  vi.stubEnv('CC', compiler.path);
  const program = 'const v = ones(); parallelForEach(...count(v, 5)); print(values(v));';
  expect(await Promise.all([run(program), run(program), run(program)])).toEqual([[5], [5], [5]]);
  const runs = compiler.all().length;
  expect(await run(program)).toEqual([5]);
  // The compiler's macros, the thread pool and the kernel.
  expect([compiler.all().length, filesIn(cache).length, readdirSync(temporary)]).toEqual([runs, 3, []]);
});

test('a launch keeps the process running, and idle threads use no CPU and let it end', async () => {
  const program = `
    const v = ones();
    await parallelForEachAsync(...count(v, 50));
    await pause(100);
    const before = process.cpuUsage();
    await pause(300);
    const { user, system } = process.cpuUsage(before);
    parallelForEachAsync(...count(v, 90)).then(() => print({ asleep: user + system < 100_000, values: values(v) }));`;
  expect(await run(program)).toEqual({ asleep: true, values: [90] });
});

test('the process can exit during an endless launch, and during a build', async () => {
  const { temporary } = freshFolders();
  const exit = (milliseconds) => `
    parallelForEachAsync(...count(ones(), -1));
    await pause(${milliseconds});
    print('bye');
    process.exit();`;
  expect([await run(exit(0)), await run(exit(700))]).toEqual(['bye', 'bye']);
  expect(readdirSync(temporary)).toEqual([]);
});

test('data that is collected during an async launch does no harm', async () => {
  const program = `
    const [kept, launches] = [ones(), []];
    for (let k = 0; k < 4; k++) launches.push(parallelForEachAsync(...count(k < 3 ? ones() : kept, 200)));
    const timer = setInterval(gc, 1);
    await Promise.all(launches);
    clearInterval(timer);
    print(values(kept));`;
  expect(await run(program, ['--expose-gc'])).toEqual([200]);
});

test('worker threads launch, and can be terminated in the middle of an endless launch', async () => {
  const program = `
    if (isMainThread) {
      const results = [];
      for (const mode of ['ends', 'async', 'timeout']) {
        const worker = new Worker(new URL(import.meta.url), { workerData: mode });
        const exited = new Promise((resolve) => worker.on('exit', resolve));
        results.push(await new Promise((resolve) => worker.on('message', resolve)));
        if (mode !== 'ends') await pause(50).then(() => worker.terminate());
        await exited;
      }
      const before = process.cpuUsage();
      await pause(300);
      const { user, system } = process.cpuUsage(before);
      print({ results, asleep: user + system < 100_000 });
    } else {
      const v = ones();
      await parallelForEachAsync(...count(v, 9));
      const endless = count(ones(), -1);
      try { parallelForEach(...count(ones(), -1), { timeout: 200 }); } catch {}
      parentPort.postMessage(values(v));
      if (workerData === 'async') await parallelForEachAsync(...endless);
      if (workerData === 'timeout') parallelForEach(...endless, { timeout: 200 });
    }`;
  expect(await run(program)).toEqual({ results: [[9], [9], [9]], asleep: true });
});
