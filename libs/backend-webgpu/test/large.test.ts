// Kernels that are too large for a driver's compiler, or for WGSL's limits, against the same text run as JavaScript.
import { arrayView, extent, parallelForEachAsync } from 'tessamp';
import { beforeAll, expect, it } from 'vitest';
import { webgpuAccelerator } from '../src/index.js';
import { describeOnDevice, editingDevice, numbers } from './support.js';

const repeat = (count: number, line: (k: number) => string) =>
  Array.from({ length: count }, (_, k) => line(k)).join('\n');
const DATA = Int32Array.from(numbers(97, (k) => (k * 31) % 97));

describeOnDevice('large kernels', () => {
  let accelerator: Awaited<ReturnType<typeof webgpuAccelerator>>;
  let shader = '';
  beforeAll(async () => {
    accelerator = await webgpuAccelerator({ device: await editingDevice((code) => (shader = code)) });
  });

  function kernelOf(parameter: string, text: string, out: unknown, factors: number[] = []) {
    const source = `return () => [[data, out, factors], (${parameter}) => { ${text} }]`;
    return new Function('data', 'out', 'factors', source)(arrayView(DATA), out, factors);
  }

  async function check(text: string, factors?: number[]) {
    const [out, expected] = [arrayView(new Float64Array(8)), arrayView(new Float64Array(8))];
    await parallelForEachAsync(accelerator.defaultView, out.extent, kernelOf('[i]', text, out, factors));
    for (let i = 0; i < 8; i++) kernelOf('[i]', text, expected, factors)()[1]([i]);
    expect(await out.toArrayAsync()).toEqual(expected.toArray());
  }

  it('gives the driver a shader whose length does not grow with the kernel', async () => {
    const step = (k: number) =>
      `for (let j = 0; j < 2; j++) s = (s * 3 + data.get((data.get(j) + s + ${k}) % 97)) % 1009;`;
    const lengths: number[] = [];
    for (const count of [150, 450]) {
      await check(`let s = i; ${repeat(count, step)} out.set(i, s / 7);`);
      lengths.push(shader.length);
    }
    expect(lengths[1]).toBeLessThan(1.05 * lengths[0]!);
  });

  it('runs branches that nest deeper than WGSL allows', () =>
    check(
      `out.set(i, -1); ${repeat(70, (k) => `for (let j = 0; j < data.get(i); j += 99) { out.set(i, ${k});`)} ${'}'.repeat(70)}`,
    ));

  it('takes more captured numbers than a WGSL structure has members', async () => {
    await check(
      `let s = i; ${repeat(1024, (k) => `s ^= factors[${k}];`)} out.set(i, s);`,
      numbers(1024, (k) => k * k),
    );
    expect(/struct Launch \{(.*)\}/.exec(shader)![1]!.split(':').length).toBeLessThan(1024);
  });

  it('keeps barriers, and reports a failure that one work-item meets between them', async () => {
    const turn = (k: number) =>
      `cells.set(l, s); t.barrier.wait(); s = (cells.get((l + 1) & 7) + ${k}) & 1023; t.barrier.wait();`;
    const launch = async (bad: number) => {
      const out = arrayView(extent(16), 'i32');
      const text = `const [l] = t.local, cells = t.tileStatic('i32', 8); let s = data.get(l === 3 ? factors[0] : l);
        ${repeat(400, turn)} out.set(t.global, t.reduce(s, (a, b) => a + b));`;
      await parallelForEachAsync(accelerator.defaultView, out.extent.tile(8), kernelOf('t', text, out, [bad]));
      return [...(await out.toArrayAsync())];
    };
    const total = numbers(8, (l) => (DATA[l]! + (399 * 400) / 2) & 1023).reduce((a, b) => a + b);
    expect(await launch(3)).toEqual(numbers(16, () => total));
    expect(shader.split('workgroupBarrier').length).toBeLessThan(9);
    await expect(launch(97)).rejects.toThrow('Index (97)');
  });
});
