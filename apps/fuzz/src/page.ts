// What runs inside the browser, where gpu.js has WebGL.
import { gpujsAccelerator, type GpujsMode } from '@tessamp/backend-gpujs';
import { type Accelerator, KernelError, type KernelErrorCode, parallelForEach } from 'tessamp';
import { type Contents, execute } from './execute.js';
import type { Program } from './generate/program.js';

/** An error loses its class on the way out of a page. */
export type PageOutcome = readonly Contents[] | { readonly code: KernelErrorCode | undefined; readonly text: string };

let accelerator: Accelerator | undefined;

export async function run(mode: GpujsMode, program: Program): Promise<PageOutcome> {
  const { defaultView } = (accelerator ??= gpujsAccelerator({ mode }));
  const outcome = await execute(program, ({ domain, kernel }) =>
    parallelForEach(defaultView, domain as never, kernel as never),
  );
  return outcome instanceof Error
    ? { code: outcome instanceof KernelError ? (outcome.code as KernelErrorCode) : undefined, text: String(outcome) }
    : outcome;
}
