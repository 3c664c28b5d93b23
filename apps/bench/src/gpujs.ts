// tessamp's gpu.js back end beside kernels written by hand for gpu.js, mode by mode.
import { openAccelerator } from 'tessamp';
import { tessampContenders } from './contenders.js';
import { measure } from './kernel-suite.js';
import { gpujsContender } from './peers/gpujs.js';
import type { Suite } from './suite.js';
import { agrees } from './workload.js';
import { STANDARD_WORKLOADS } from './workloads/index.js';

const BY_HAND = 'gpujs-by-hand';

const CASES = (['webasm', 'cpu'] as const).flatMap((mode) =>
  STANDARD_WORKLOADS.filter(({ name }) => ['saxpy', 'matmul', 'blur', 'mandelbrot'].includes(name)).map((workload) => ({
    name: `${workload.name}_${mode}`,
    mode,
    workload,
  })),
);

export const gpujsSuite: Suite = {
  name: 'gpujs',
  title: 'Through gpu.js, against hand-written gpu.js',
  workloads: CASES.map(({ name }) => name),
  async run(names, session) {
    for (const { name, mode, workload } of CASES.filter(({ name }) => names.includes(name))) {
      const accelerator = await openAccelerator('gpujs', { mode });
      const contenders = [
        { ...gpujsContender(mode), name: BY_HAND },
        ...tessampContenders('gpujs', accelerator.defaultView),
      ];
      let expected: number | undefined;
      try {
        for (const contender of contenders.filter((one) => session.wants(one.name))) {
          const result = (await measure(workload, contender, session.budget))!;
          session.report({ ...result, workload: name });
          if (agrees(workload, result.checksum, (expected ??= result.checksum))) continue;
          session.fail(`${name} on ${contender.name}: expected the checksum ${expected}, got ${result.checksum}.`);
        }
      } finally {
        accelerator.dispose();
      }
    }
  },
};
