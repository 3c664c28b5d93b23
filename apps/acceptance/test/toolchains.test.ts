import { expect, test } from 'vitest';
import { hasDevice } from '../../../libs/backend-webgpu/test/support.js';
import { requireChromium, withPage } from '../../conformance/test/chromium.js';
import { mathOnHost } from '../src/libraries.js';
import { Project } from './project.js';
import { buildForBrowser, BUNDLERS, COVERAGE, TRANSPILERS } from './toolchains.js';

// Worked out by hand, or from the literature.
const RESULTS = {
  imports: [46, 9.5, 17, 7, 5, 9],
  escapeTimes: [100, 3, 1, 5],
  statements: [0.25, 9, 0, 1],
  casts: [16777216, 1431655765, 6, 1364076727, 523],
  privateFields: [11 * (16 + 64) + 400, 11 * (9 + 49) + 400, 11 * (4 + 36) + 400, 11 * (1 + 25) + 400],
  fast: [302, 871],
  precise: [10 / 3, 10, Math.LN10],
};
const ACCELERATORS = ['wasm', 'reference', 'gpujs', 'webgpu'].filter((name) => hasDevice || name !== 'webgpu');

function expected({ accelerators, everyMathFunction }) {
  return {
    hasTwoCopies: true,
    // Fifty times the sum of the first 999 triangular numbers.
    background: (50 * 999 * 1000 * 1001) / 6,
    ...Object.fromEntries(accelerators.map((name) => [name, RESULTS])),
    ...(everyMathFunction && { math: mathOnHost() }),
  };
}

async function expectResults(toolchain, everyMathFunction) {
  const [project, job] = [new Project(), { accelerators: ACCELERATORS, everyMathFunction }];
  project.write('job.json', JSON.stringify(job));
  await project.node(...(await toolchain(project)));
  expect(JSON.parse(project.read('results.json'))).toEqual({ ...expected(job), hasWorkerAnswered: true });
  return project;
}

test.for(Object.keys(TRANSPILERS))('%s', (name) => expectResults(TRANSPILERS[name], false));

test.for(Object.keys(BUNDLERS))('%s', (name) => expectResults(BUNDLERS[name], true));

test.for(Object.keys(COVERAGE))('%s', async (name) => {
  const project = await expectResults(COVERAGE[name], false);
  const summary = JSON.parse(project.read('coverage/coverage-summary.json'));
  expect(summary[project.path('src/kernels.ts')].statements.covered).toBeGreaterThan(0);
});

test('Vite, for production in a browser', async (context) => {
  requireChromium(context);
  const [project, job] = [new Project(), { accelerators: ['wasm', 'gpujs'], everyMathFunction: false }];
  await buildForBrowser(project);
  await withPage({ isolated: true }, async (page) => {
    await page.route('**/assets/*', (route) =>
      route.fulfill({ path: project.path(`dist${new URL(route.request().url()).pathname}`) }),
    );
    const results = await page.evaluate(`import('/assets/page.js').then(() => run(${JSON.stringify(job)}))`);
    expect(results).toEqual(expected(job));
    expect(page.workers().length).toBeGreaterThan(0);
  });
});
