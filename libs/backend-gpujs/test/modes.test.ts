import fc from 'fast-check';
import { afterAll, describe, test } from 'vitest';
import { gpujsAccelerator } from '../src/index.js';
import { SCENARIOS, SHARED_ROUTINE_SCENARIOS } from './scenarios.js';

describe.each(['cpu', 'webasm'])('in %s mode', (mode) => {
  const accelerator = gpujsAccelerator({ mode });
  afterAll(() => accelerator.dispose());
  for (const [name, scenario] of Object.entries({ ...SCENARIOS, ...SHARED_ROUTINE_SCENARIOS })) {
    test(name, () => scenario(accelerator.defaultView, fc.readConfigureGlobal().seed));
  }
});
