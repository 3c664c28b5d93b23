// Whole programs, bundled as a user's build would and run in a process of their own.
import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';

/** Bundles a program where the `external` packages are absent, runs it, and gives the JSON that it prints. */
async function run(
  contents,
  external = ['@tessamp/backend-gpujs', '@tessamp/backend-native', '@tessamp/backend-webgpu'],
) {
  const folder = await mkdtemp(join(tmpdir(), 'tessamp-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const outfile = join(folder, 'program.mjs');
  await build({
    stdin: { contents, resolveDir: fileURLToPath(new URL('.', import.meta.url)) },
    conditions: ['@tessamp/source'],
    external,
    bundle: true,
    format: 'esm',
    target: 'es2022',
    outfile,
  });
  return JSON.parse((await promisify(execFile)(process.execPath, ['--expose-gc', outfile])).stdout);
}

it('leaves the native back end out of a bundle for browsers', async () => {
  const program = `
    import { openAccelerator } from 'tessamp';
    const open = (name) => openAccelerator(name).then((one) => one.devicePath, (error) => error.message);
    console.log(JSON.stringify([await open('native'), await open('best')]));`;
  const opened = await run(program, ['@tessamp/backend-gpujs', '@tessamp/backend-webgpu']);
  expect(opened).toEqual([expect.stringContaining('needs Node'), 'wasm']);
});

it('gives the install command for a back end that is absent', async () => {
  const [gpujs, native, webgpu, best] = await run(`
    import { openAccelerator } from 'tessamp';
    const open = (name) => openAccelerator(name).then((one) => one.devicePath, (error) => error.message);
    console.log(JSON.stringify(await Promise.all(['gpujs', 'native', 'webgpu', 'best'].map(open))));`);
  expect(gpujs).toContain('npm install @tessamp/backend-gpujs');
  expect(native).toContain('npm install @tessamp/backend-native');
  expect(webgpu).toContain('npm install @tessamp/backend-webgpu');
  expect(best).toBe('wasm');
});

it('has every math function where the bundle holds a back end that loads on demand', async () => {
  const program = `
    import { direct3d, fastMath, openAccelerator, preciseMath } from 'tessamp';
    const missing = [direct3d, fastMath, preciseMath].flatMap(Object.entries).filter(([, value]) => !value);
    console.log(JSON.stringify([typeof openAccelerator, missing, preciseMath.pow(2, 10)]));`;
  expect(await run(program, ['@tessamp/backend-gpujs'])).toEqual(['function', [], 1024]);
});

it('keeps memory flat over a million launches', async () => {
  const [count, growth] = await run(`
    import { arrayView, parallelForEach } from 'tessamp';
    const view = arrayView(new Int32Array(1));
    const heapAfter = (launches) => {
      for (let k = 0; k < launches; k++) parallelForEach(view.extent, () => [[view], (i) => view.set(i, view.get(i) + 1)]);
      gc();
      return process.memoryUsage().heapUsed;
    };
    const [early, late] = [heapAfter(50_000), heapAfter(950_000)];
    console.log(JSON.stringify([view.get(0), late - early]));`);
  expect(count).toBe(1_000_000);
  expect(growth).toBeLessThan(2 ** 20);
});

it('stays under 1.5 GiB in a loop that makes 12 GiB of views and disposes none', async () => {
  const [first, kilobytes] = await run(`
    import { arrayView, parallelForEach } from 'tessamp';
    let first;
    for (let round = 1; round <= 192; round++) {
      const view = arrayView(new Float32Array(2 ** 24));
      parallelForEach(view.extent, () => [[view, round], (i) => view.set(i, round)]);
      first ??= view;
    }
    console.log(JSON.stringify([first.get(2 ** 24 - 1), process.resourceUsage().maxRSS]));`);
  expect(first).toBe(1);
  expect(kilobytes).toBeLessThan(1.5 * 2 ** 20);
});

it('frees an array that was dropped without being disposed', async () => {
  const resident = await run(`
    import { Accelerator, array, extent } from 'tessamp';
    const wasm = new Accelerator();
    (() => array(extent(100), new Int32Array(100), wasm.defaultView).section([1]))();
    const before = wasm.statistics.residentBytes;
    for (let k = 0; k < 100 && wasm.statistics.residentBytes > 0; k++) await new Promise((next) => setTimeout(next, 1, gc()));
    console.log(JSON.stringify([before, wasm.statistics.residentBytes]));`);
  expect(resident).toEqual([400, 0]);
});

it('runs on in loops that await and drop 16 MiB arrays, or lend and dispose of them', async () => {
  const lasts = await run(`
    import { Accelerator, array, extent, parallelForEach } from 'tessamp';
    const { defaultView } = new Accelerator();
    const lasts = [];
    for (let round = 0; round < 300; round++) {
      const owned = array(extent(2 ** 22), 'i32', defaultView);
      const end = owned.section([2 ** 22 - 1]);
      parallelForEach(end.extent, () => [[end, round], (i) => end.set(i, end.get(i) + round)]);
      lasts[0] = (await end.toArrayAsync())[0];
    }
    lasts[1] = new Accelerator().statistics.evictions;
    for (let round = 0; round < 40; round++) {
      const owned = array(extent(2 ** 22), 'i32', defaultView);
      owned.withData((elements) => (elements[5] += round));
      lasts[2] = owned.section([5], [1]).get(0);
      owned.dispose();
    }
    console.log(JSON.stringify(lasts));`);
  expect(lasts).toEqual([299, 0, 39]);
});

it('gives one notice at exit if large results were never fetched, and one if checks are slow', async () => {
  const noticesOf = (code) =>
    run(`
      import { arrayView, extent, parallelForEach, setDebugSink } from 'tessamp';
      const [notices, large, small] = [[], arrayView(new Int32Array(2 ** 22)), arrayView(new Int32Array(1))];
      const increment = (view) => parallelForEach(view.extent, () => [[view], (i) => view.set(i, view.get(i) + 1)]);
      const peek = () => parallelForEach(extent(1), () => [[large, small], (i) => small.set(i, large.get(i))]);
      setDebugSink((text) => notices.push(text));
      ${code}
      process.on('exit', () => console.log(JSON.stringify(notices)));`);
  expect(await noticesOf('increment(large); increment(large);')).toEqual([expect.stringContaining('synchronize')]);
  expect(await noticesOf('increment(large); large.get(0); increment(large);')).toEqual([]);
  expect(await noticesOf('increment(large); peek(); small.get(0);')).toEqual([]);
  expect(await noticesOf('for (let k = 0; k < 300; k++) peek(), small.get(0);')).toEqual([
    expect.stringContaining('`array`'),
  ]);
});
