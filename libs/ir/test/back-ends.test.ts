// The same cases through each back end's own passes and code generator, against the reference accelerator.
import { gpujsAccelerator } from '@tessamp/backend-gpujs';
import { referenceAccelerator } from '@tessamp/backend-reference';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { webgpuAccelerator } from '@tessamp/backend-webgpu';
import { print } from '@tessamp/ir';
import { backendOf } from '@tessamp/runtime/internal';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { describeOnDevice } from '../../backend-webgpu/test/support.js';
import { CASES } from './support/cases.js';
import { run } from './support/run.js';

const reference = backendOf(referenceAccelerator({ seed: 1 }));

function agree(open, cases) {
  let backend;
  beforeAll(async () => void (backend = backendOf(await open())));
  afterAll(() => backend.dispose());
  test.for(cases)('$pass: $title', async ({ kernel, setups: [setup] }, { skip }) => {
    skip(!backend.capabilities.supportsDoublePrecision && print(kernel).includes('f64'), 'It has no binary64.');
    expect(await run(backend, kernel, setup)).toEqual(await run(reference, kernel, setup));
  });
}

// A GPU's floats are only close to the CPU's, and have tests of their own.
const onIntegers = CASES.filter(({ setups }) => setups[0]!.element === 'i32');

describe('wasm', () => agree(() => wasmAccelerator({ threads: 1 }), CASES));
describe('gpujs', () => agree(() => gpujsAccelerator({ mode: 'cpu' }), onIntegers));
describeOnDevice('webgpu', () => agree(webgpuAccelerator, onIntegers));
