import { gpujsAccelerator } from '@tessamp/backend-gpujs';
import { expect, test, vi } from 'vitest';

vi.mock('gpu.js', () => ({ default: undefined }));

test('a page without gpu.js is told to load it, though WebGPU has a global of the same name', () => {
  vi.stubGlobal('GPU', class {});
  expect(() => gpujsAccelerator()).toThrow(/^gpu\.js is not loaded\. Add a script element[^\n]*$/);
});
