import { referenceAccelerator } from '@tessamp/backend-reference';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { rewrite } from '@tessamp/ir';
import { backendOf } from '@tessamp/runtime/internal';
import fc from 'fast-check';
import { Accelerator, explain } from 'tessamp';
import { expect, inject, test } from 'vitest';
import { describeOnDevice } from '../../../libs/backend-webgpu/test/support.js';
import { ArbitraryKernels } from '../src/arbitrary.js';
import { Bigints } from '../src/bigints/campaign.js';
import { Campaign } from '../src/campaign.js';
import { compareBits } from '../src/compare.js';
import { execute } from '../src/execute.js';
import { programs } from '../src/generate/program.js';
import { on, TARGETS } from '../src/targets.js';
import { VectorsAndStructs } from '../src/values/campaign.js';

const first = 1000 * fc.readConfigureGlobal().seed;
const open = (...names) => Promise.all(names.map((name) => TARGETS[name]()));

async function countsOf(suite, seeds) {
  const counts = {};
  const tally = (event, times = 1) => (counts[event] = (counts[event] ?? 0) + times);
  try {
    for (let seed = first; seed < first + seeds; seed++) {
      expect(await suite.run(seed, tally, 200)).toBeUndefined();
    }
  } finally {
    suite.close();
  }
  return counts;
}

async function expectAgreement(seeds, ...names) {
  const counts = await countsOf(new Campaign(await open(...names)), seeds);
  for (const name of names) expect(counts[name]).toBeGreaterThan(seeds / 2);
}

test('kernels give the same bits as JavaScript, on wasm, and minified', () =>
  expectAgreement(70, 'javascript', 'wasm:1', 'wasm:3', 'wasm:forced', 'esbuild', 'terser'));

test.skipIf(inject('skipsNative'))("kernels give wasm's bits on native", () =>
  expectAgreement(4, 'native', 'native:forced'),
);

test("the comparison with wasm's bits allows no rounding and no other zero", () => {
  const outcome = (value) => [{ values: Float32Array.of(NaN, value), isRounded: true }];
  expect(compareBits(outcome(1), outcome(1), 'on wasm')).toBeUndefined();
  expect(compareBits(outcome(1), outcome(1 + 2 ** -23), 'on wasm')).toContain('Element 1');
  expect(compareBits(outcome(0), outcome(-0), 'on wasm')).toContain('is -0');
});

test('kernels give the same bits through gpu.js', () => expectAgreement(12, 'gpujs:cpu', 'gpujs:webasm'));

describeOnDevice('on WebGPU', () => test('kernels give the same results', () => expectAgreement(6, 'webgpu')));

test('vectors and structs give what their model gives, on the host, in kernels and minified', async () => {
  const targets = ['javascript', 'reference', 'wasm:1', 'esbuild'];
  const counts = await countsOf(new VectorsAndStructs(await open(...targets)), 12);
  expect(counts).toEqual(Object.fromEntries(targets.map((name) => [name, 12])));
});

test("a kernel from JavaScript's grammar is refused, or means what JavaScript means", async () => {
  const counts = await countsOf(new ArbitraryKernels('scripts', await open('javascript')), 400);
  expect(counts.javascript).toBeGreaterThan(200);
  expect(counts.CompileError).toBeGreaterThan(40);
});

test("bigints have JavaScript's value, or fail only where they may", async () => {
  const counts = await countsOf(new Bigints(await open('reference', 'wasm:1')), 20);
  expect(counts['work-items on wasm:1']).toBeGreaterThan(150);
  expect(counts.KernelError).toBeGreaterThan(10);
});

test('a mutated kernel is refused, or runs alike on reference and wasm', async () => {
  const counts = await countsOf(new ArbitraryKernels('mutants', await open('wasm:1')), 100);
  expect(counts['wasm:1']).toBeGreaterThan(15);
  expect(counts.CompileError).toBeGreaterThan(15);
});

test('a planted fault is found, and shrinks to a small kernel that its seed gives again', async () => {
  const backend = backendOf(referenceAccelerator());
  const compile = backend.compile.bind(backend);
  const plant = (line) => ({ ...line, audit: undefined, ...(line.op === 'xor' && { op: 'or' }) });
  backend.compile = (kernel) => compile({ ...kernel, body: rewrite(kernel.body, plant) });
  const campaign = new Campaign([on('faulty', new Accelerator(backend))]);
  const attempt = (seed, shrinks) => campaign.run(seed, () => {}, shrinks);
  let seed = 0;
  while (seed < 50 && !(await attempt(seed, 0))) seed++;
  const [whole, shrunk] = [await attempt(seed, 0), await attempt(seed, 1000)];
  expect(shrunk).toContain(`Seed ${seed} fails on faulty. Element`);
  expect(shrunk.length).toBeLessThan(Math.min(whole.length / 2, 800));
  expect(await attempt(seed, 0)).toBe(whole);
  campaign.close();
});

test("the kernels reach wasm's vectors, borders, tiles and threads unforced", async () => {
  const { defaultView } = wasmAccelerator({ threads: 3 });
  const remarks = [];
  for (const program of fc.sample(programs('single'), { seed: 1, numRuns: 60 })) {
    await execute(program, ({ domain, kernel }) => void remarks.push(...explain(defaultView, domain, kernel).remarks));
  }
  for (const path of [
    /^Vectorised/,
    /^Not vectorised/,
    /the interior/,
    /runs each tile/,
    /threads claim/,
    /under masks/,
  ])
    expect(remarks.filter((remark) => path.test(remark)).length, String(path)).toBeGreaterThan(2);
});
