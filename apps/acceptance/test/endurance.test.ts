import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasDevice } from '../../../libs/backend-webgpu/test/support.js';
import { execute } from '../../../tools/execute.js';

const script = join(import.meta.dirname, '../src/endurance.ts');
const ROUNDS = 10_000;
/** A leak of 200 bytes a round would pass this. */
const NOISE_BYTES = 1.5 * 2 ** 20;

test.for(['wasm', 'reference', 'gpujs', 'webgpu'])(
  'on %s, memory and compiled kernels level off, and a script that disposes of nothing ends',
  async (name, { skip }) => {
    skip(name === 'webgpu' && !hasDevice, 'There is no WebGPU adapter.');
    const printed = await execute(import.meta.dirname, process.execPath, '--expose-gc', '--import=tsx', script, name);
    const { launches, rounds, ...results } = JSON.parse(printed);

    const reaching = (k) => Array.from({ length: ROUNDS }, (_, round) => round % 97).filter((last) => last >= k).length;
    const counts = Array.from({ length: 97 }, (_, k) => reaching(k));
    expect(results).toEqual({ counts, total: (ROUNDS * (ROUNDS - 1)) / 2, last: 199_999 });
    for (const { bytes, ...held } of [launches, rounds]) {
      expect(held).toEqual({ programs: 0, residentBytes: 0 });
      expect(bytes).toBeLessThan(NOISE_BYTES);
    }
  },
);
