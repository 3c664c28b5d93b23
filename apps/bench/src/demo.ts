// The command behind `npm start`: two real jobs on the default accelerator, each checked against plain JavaScript.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'fast-png';
import { Accelerator, arrayView, extent } from 'tessamp';
import { runWithCopies } from './contenders.js';
import { blurLoop, gaussianWeights, type Image, launchBlur, launchJulia } from './demo/picture.js';
import { Inputs } from './inputs.js';
import { figure, times } from './report/table.js';
import { fastest } from './timing.js';
import type { Job } from './workload.js';
import { matmulTiled } from './workloads/matrices.js';

const FOLDER = 'out';
const BUDGET = 200;

const on = new Accelerator().defaultView;

/** Leaves the kernel's result in the job's output. Its time includes sending the inputs and fetching that result. */
async function compare(title: string, job: Job, tolerance: number): Promise<void> {
  console.log(`\n${title}`);
  const plain = await fastest(job.javascript, BUDGET);
  console.log(`  plain JavaScript ${figure(plain).padStart(6)} ms`);
  const expected = Float64Array.from(job.output.data());
  job.output.data().fill(0);
  const ours = await fastest(() => runWithCopies(job, on), BUDGET);
  const ratio = plain >= ours ? `${times(plain / ours)} faster` : `${times(ours / plain)} slower`;
  console.log(`  tessamp          ${figure(ours).padStart(6)} ms, copies included: ${ratio}`);

  const actual = job.output.data();
  const error = expected.reduce((worst, value, k) => Math.max(worst, Math.abs(value - actual[k]!)), 0);
  const verdict = error <= tolerance ? 'match' : 'DO NOT MATCH';
  console.log(
    `  ${expected.length} values ${verdict}: they differ by at most ${+error.toPrecision(2)} (${tolerance} is allowed)`,
  );
  if (verdict !== 'match') process.exitCode = 1;
}

function writePng(name: string, image: Image): void {
  const [channels, height, width] = image.extent;
  const planes = image.data();
  const data = planes.map((_, k) => planes[(k % channels) * height * width + Math.floor(k / channels)]!);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, name), encode({ width, height, channels, data }));
  console.log(`  wrote ${join(FOLDER, name)}`);
}

console.log(`Running on ${on.accelerator.devicePath}: ${on.accelerator.description}`);

// Each cell is near 128, and the kernel rounds each of its 512 steps to float32.
await compare('A 512 × 512 matrix product in 16 × 16 tiles', matmulTiled.prepare(new Inputs()), 0.001);

const [height, width, radius] = [640, 1024, 4];
const shape = extent(3, height, width);
const sharp = arrayView(shape, new Uint8ClampedArray(shape.size));
const blurred = arrayView(shape, new Uint8ClampedArray(shape.size));
const weights = arrayView(extent(2 * radius + 1, 2 * radius + 1), gaussianWeights(radius));
launchJulia(on, sharp);
const blur: Job = {
  inputs: [sharp, weights],
  output: blurred,
  launch: () => launchBlur(on, blurred, sharp, weights),
  javascript: () => blurLoop(blurred.data(), sharp.data(), width, weights.data()),
};
// A sum that falls near a half may round to either level.
await compare(`A Gaussian blur of a ${width} × ${height} colour picture`, blur, 1);
writePng('sharp.png', sharp);
writePng('blurred.png', blurred);
