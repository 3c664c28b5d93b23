import fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { requireChromium, withPage } from '../../../apps/conformance/test/harness.js';

const module = `export * from ${JSON.stringify(`${import.meta.dirname}/in-page.ts`)};`;
const inPage = (expression) => withPage({ module }, (page) => page.evaluate(expression));

beforeEach(requireChromium);

test.for(['webgl2', 'webgl'])('every scenario passes in %s mode, on its kernel class', async (mode) => {
  const call = `main.runScenarios('${mode}', ${fc.readConfigureGlobal().seed})`;
  expect(await inPage(call)).toEqual({ failures: [], ranItsClass: true });
});

test('webgl2 is the best mode, results stay in textures, and disposal frees them', async () => {
  const [description, pingPong] = await inPage('[main.bestMode(), main.pingPong()]');
  expect(description).toContain('in webgl2 mode');
  expect(pingPong).toEqual({
    transfers: 0,
    moreTextures: 0,
    values: [0, 44],
    texturesLeft: 0,
    kernelsLeft: 1,
    own: [0, 1, 2],
  });
});

test('a lost context is an error, and the next launch works', async () => {
  expect(await inPage('main.loseContext()')).toEqual({ error: 'AcceleratorViewRemovedError', later: 2 });
});
