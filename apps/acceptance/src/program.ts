// The program that every toolchain builds. It disposes of nothing, as most scripts do not.
import { type AcceleratorName, arrayView, openAccelerator, parallelForEachAsync, u32 } from 'tessamp';
import { casts, escapeTimes, type Example, fast, imports, precise, privateFields, statements } from './kernels.js';
import { mathInKernels } from './libraries.js';
import { vendorCast } from './vendor/hash.js';

export interface Job {
  readonly accelerators: readonly AcceleratorName[];
  readonly everyMathFunction: boolean;
}

async function runExamples(name: AcceleratorName): Promise<Record<string, number[]>> {
  const { defaultView } = await openAccelerator(name);
  const examples: Record<string, Example> = { imports, escapeTimes, statements, casts, privateFields, fast, precise };
  const results: Record<string, number[]> = {};
  for (const [title, example] of Object.entries(examples)) results[title] = [...(await example(defaultView))];
  return results;
}

/** A background launch of this length is left wholly to the workers. */
async function sumInBackground(): Promise<number> {
  const { defaultView } = await openAccelerator('wasm', { threads: 2 });
  const sums = arrayView(new Int32Array(50_000));
  await parallelForEachAsync(defaultView, sums.extent, () => [
    [sums],
    ([k]) => {
      let sum = 0;
      for (let term = 1; term <= k % 1000; term++) sum += term;
      sums.set(k, sum);
    },
  ]);
  return (await sums.toArrayAsync()).reduce((total, sum) => total + sum, 0);
}

export async function run({ accelerators, everyMathFunction }: Job): Promise<Record<string, unknown>> {
  const results: Record<string, unknown> = { hasTwoCopies: vendorCast !== u32, background: await sumInBackground() };
  for (const name of accelerators) results[name] = await runExamples(name);
  if (everyMathFunction) results['math'] = mathInKernels((await openAccelerator('reference')).defaultView);
  return results;
}
