import { expect, test } from 'vitest';
import { runProgram } from './support.js';

const PREAMBLE = `
  import { arrayView, parallelForEach, parallelForEachAsync } from 'tessamp';
  import { wasmAccelerator } from '@tessamp/backend-wasm';
  const workers = [];
  process.on('worker', (worker) => workers.push(worker));
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const accelerator = wasmAccelerator({ threads: 2 });
  const on = accelerator.defaultView;
  const v = arrayView(new Int32Array(100_000));
  const count = (steps) => () => [[v, steps], (i) => {
    let sum = v.get(i);
    for (let k = 0; k < steps; k++) sum = (sum + 1) | 0;
    v.set(i, sum);
  }];
  const endless = () => [[v], (i) => { while (v.get(i) >= 0) v.set(i, v.get(i) & 0xff); }];
  const print = (result) => console.log(JSON.stringify(result));`;

test('workers start only when they pay, survive a minifier, idle without CPU and let the process end', async () => {
  const program = `${PREAMBLE}
    const few = v.section([0], [500]);
    for (let k = 0; k < 20; k++) parallelForEach(on, few.extent, () => [[few], (i) => few.set(i, 0)]);
    await pause(0);
    const early = workers.length;
    parallelForEach(on, v.extent, count(20_000));
    await pause(0);
    const later = workers.length;
    await parallelForEachAsync(on, v.extent, count(5000));
    await pause(300);
    const idle = workers.map((worker) => worker.threadId > 0);
    const before = process.cpuUsage();
    await pause(400);
    const { user, system } = process.cpuUsage(before);
    print({ early, later, idle, asleep: user + system < 100_000, values: [...new Set(v.toArray())] });
    parallelForEachAsync(on, v.extent, count(1000));`;
  // A worker that inherited this flag would fail on it.
  const flags = ['--import', 'data:text/javascript,import{isMainThread as m}from"worker_threads";if(!m)throw 1'];
  expect(await runProgram(program, { flags })).toEqual({
    early: 0,
    later: 1,
    idle: [true, true],
    asleep: true,
    values: [25_000],
  });
});

test('a blocked caller finds out that a worker has died', async () => {
  const program = `${PREAMBLE}
    const launch = parallelForEachAsync(on, v.extent, endless);
    while (workers.length < 2 || workers.some((worker) => worker.performance.eventLoopUtilization().active < 300)) await pause(50);
    workers[1].terminate();
    try { launch.get(); } catch (error) { print(error.code); }`;
  expect(await runProgram(program)).toBe('backend-failure');
});

test('without shared memory it uses one thread, says so, and runs background launches in slices', async () => {
  const program = `${PREAMBLE}
    let ticks = 0;
    const timer = setInterval(() => ticks++, 1);
    await parallelForEachAsync(on, v.extent, count(20_000));
    clearInterval(timer);
    const large = arrayView(new Int32Array(3_000_000));
    parallelForEach(on, large.extent, () => [[large, v], ([i]) => large.set(i, v.get(i % 100_000) + 1)]);
    print({ description: accelerator.description, free: ticks > 1, workers: workers.length, last: large.get(2_999_999) });`;
  expect(await runProgram(program, { prelude: 'process.getBuiltinModule = undefined;' })).toEqual({
    description: 'WebAssembly SIMD on one thread (more need a cross-origin isolated page)',
    free: true,
    workers: 0,
    last: 20_001,
  });
});

test('a large kernel compiles in a small heap', async () => {
  // V8 lets a heap grow to four times what is live, so this is what keeps the largest kernels under a gigabyte.
  const program = `${PREAMBLE}
    const [statements, n] = [3000, 100];
    const at = Int32Array.from({ length: statements }, (_, k) => k * 7);
    const [src, out] = [Float32Array.from({ length: n }, (_, k) => k), arrayView(new Float32Array(2))];
    const lines = Array.from(at, (_, k) => 's += src.get((at.get(' + k + ') + i) % n);').join('');
    const text = 'return () => [[src, at, out, n], ([i]) => { let s = 0;' + lines + 'out.set(i, s); }]';
    parallelForEach(on, out.extent, new Function('src', 'at', 'out', 'n', text)(arrayView(src), arrayView(at), out, n));
    print([[...out.toArray()], [0, 1].map((i) => at.reduce((sum, first) => sum + src[(first + i) % n], 0))]);`;
  const [result, expected] = await runProgram(program, { flags: ['--max-old-space-size=96'] });
  expect(result).toEqual(expected);
});
