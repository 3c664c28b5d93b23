// Engines that refuse memory, workers or WebAssembly. `npm run engines:check` has the real ones that Node cannot stand for.
import { expect, test } from 'vitest';
import { runProgram } from './support.js';

const GIB = 2 ** 30;
const PREAMBLE = `
  import { Accelerator, ampUninitialize, array, arrayView, atomicFetchAdd, extent, openAccelerator } from 'tessamp';
  import { parallelForEach, parallelForEachAsync } from 'tessamp';
  const print = (result) => console.log(JSON.stringify(result));
  function lastOf(length) {
    const v = arrayView(new Int32Array(length));
    parallelForEach(v.extent, () => [[v], ([i]) => v.set(i, v.get(i) + i)]);
    return v.get(length - 1);
  }
  function outcomeOf(run) {
    try { return run(); } catch (error) { return error.code + ': ' + error.message; }
  }`;

test('it takes less memory where 4 GiB cannot be reserved, and evicts to stay within that', async () => {
  const prelude = `WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [limits]) {
      if (limits.maximum > 1500) throw new RangeError('Out of memory');
      return new Memory(limits);
    },
  });`;
  const program = `${PREAMBLE} print([1, 2, 3].map(() => lastOf(7e6)).concat(outcomeOf(() => lastOf(2e7))));`;
  const refusal = expect.stringMatching(/^out-of-memory: .* the 64 MiB/);
  expect(await runProgram(program, { prelude })).toEqual([6_999_999, 6_999_999, 6_999_999, refusal]);
});

test.runIf(process.platform === 'linux')('it runs under a limit on address space, or says how to', async () => {
  const program = `${PREAMBLE} print(outcomeOf(() => lastOf(1e6)));`;
  const flags = ['--disable-wasm-trap-handler'];
  expect(await runProgram(program, { addressSpace: 16 * GIB })).toBe(999_999);
  expect(await runProgram(program, { addressSpace: 2 * GIB, flags })).toBe(999_999);
  expect(String(await runProgram(program, { addressSpace: 4 * GIB }))).toMatch(/^999999$|disable-wasm-trap-handler/);
});

test('without WebAssembly the error names a remedy that works', async () => {
  const program = `${PREAMBLE}
    const refusal = outcomeOf(() => lastOf(4));
    ampUninitialize();
    Accelerator.setDefault('reference');
    print([refusal, lastOf(20_000)]);`;
  const refusal = expect.stringMatching(/^accelerator-unavailable: .*--jitless.*setDefault\('reference'\)/);
  expect(await runProgram(program, { flags: ['--jitless'] })).toEqual([refusal, 19_999]);
});

test('a launch whose workers never start goes on in slices, where it can be awaited, waited for or cancelled', async () => {
  const prelude = `process.getBuiltinModule = undefined;
    globalThis.crossOriginIsolated = true;
    globalThis.Worker = class {
      constructor() { setTimeout(() => this.onerror(new Event('error'))); }
      postMessage() {}
      terminate() {}
    };`;
  const program = `${PREAMBLE}
    const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
    const results = [];
    for (const finish of [(future) => future, (future) => future.get(), (future, stop) => (stop.abort(), future)]) {
      const [{ defaultView }, stop] = [await openAccelerator('wasm', { threads: 2 }), new AbortController()];
      const [total, steps] = [arrayView(new Int32Array(1)), results.length < 2 ? 4000 : 1e6];
      const future = parallelForEachAsync(defaultView, extent(200_000), () => [[total, steps, atomicFetchAdd], ([i]) => {
        let odd = 0;
        for (let k = 0; k < steps; k++) odd += (i + k) & 1;
        atomicFetchAdd(total.ref(0), odd);
      }], { signal: stop.signal });
      await pause();
      try { await finish(future, stop); results.push(total.get(0)); } catch (error) { results.push(error.name); }
    }
    print(results);`;
  expect(await runProgram(program, { prelude })).toEqual([4e8, 4e8, 'AbortError']);
});

test('`withData` writes to the array where a clone of shared memory is a copy', async () => {
  const prelude = 'globalThis.structuredClone = (buffer) => new Uint8Array(buffer).slice().buffer;';
  const program = `${PREAMBLE}
    const a = array(extent(2), 'i32', new Accelerator('wasm').defaultView);
    a.withData((elements) => elements.set([1, 2]));
    parallelForEach(a.extent, () => [[a], (i) => a.set(i, a.get(i) + 10)]);
    print(a.withData((elements) => [...elements]));`;
  expect(await runProgram(program, { prelude })).toEqual([11, 12]);
});
