// The ways to run a program. Each is compared with the reference accelerator.
import { gpujsAccelerator, type GpujsMode } from '@tessamp/backend-gpujs';
import { referenceAccelerator } from '@tessamp/backend-reference';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { webgpuAccelerator } from '@tessamp/backend-webgpu';
import { validateKernel } from '@tessamp/compiler';
import { rewrite } from '@tessamp/compiler/internal';
import { backendOf } from '@tessamp/runtime/internal';
import { transform } from 'esbuild';
import { minify } from 'terser';
import { Accelerator, parallelForEach, parallelForEachAsync } from 'tessamp';
import { execute, executeAsJavaScript, type Outcome } from './execute.js';
import type { Program } from './generate/program.js';
import type { Profile } from './generate/scope.js';

export interface Target {
  readonly name: string;
  /** The profiles whose results it promises. */
  readonly profiles: readonly Profile[];
  /** A zero in dyadic data may have either sign, and rounded results have an error bound. */
  readonly isApproximate: boolean;
  /** Gives nothing for a program that it has no say on. */
  run(program: Program): Promise<Outcome> | undefined;
  close(): void;
}

const EVERY_PROFILE: readonly Profile[] = ['exact', 'loose', 'single', 'gpu'];

function on(name: string, accelerator: Accelerator, inBackground: boolean = false): Target {
  const launch = inBackground ? parallelForEachAsync : parallelForEach;
  return {
    name,
    profiles: EVERY_PROFILE,
    isApproximate: false,
    run: (program) =>
      execute(program, ({ domain, kernel }) => launch(accelerator.defaultView, domain as never, kernel as never)),
    close: () => accelerator.dispose(),
  };
}

/** It also validates the IR. Wrapping and division by zero are under test here, so it lets them pass. */
export function referenceTarget(): Target {
  const backend = backendOf(referenceAccelerator({ seed: 1 }));
  const compile = backend.compile.bind(backend);
  backend.compile = (kernel) => {
    validateKernel(kernel);
    return compile({
      ...kernel,
      body: rewrite(kernel.body, (line) => (line.kind === 'op' ? { ...line, audit: undefined } : line)),
    });
  };
  return on('reference', new Accelerator(backend));
}

/** Minifies a whole program, so that constants and helpers move into the kernel as they do in a user's build. */
function minified(name: string, shorten: (code: string) => Promise<{ code?: string }>): Target {
  const reference = referenceTarget();
  const run = async (program: Program): Promise<Outcome> => {
    const { code } = await shorten(`program = ${program.source}`);
    return reference.run({ ...program, source: code!.replace('program=', '') })!;
  };
  return { ...reference, name, run };
}

function gpujs(mode: GpujsMode): Target {
  return { ...on(`gpujs:${mode}`, gpujsAccelerator({ mode })), profiles: ['single'] };
}

export const TARGETS: Readonly<Record<string, () => Target | Promise<Target>>> = {
  javascript: () => ({
    name: 'javascript',
    profiles: EVERY_PROFILE,
    isApproximate: false,
    run: (program) => (program.isJavaScript ? executeAsJavaScript(program) : undefined),
    close() {},
  }),
  esbuild: () => minified('esbuild', (code) => transform(code, { minify: true })),
  terser: () => minified('terser', (code) => minify(code, { ecma: 2020, module: true, compress: { passes: 2 } })),
  'wasm:1': () => on('wasm:1', wasmAccelerator({ threads: 1 })),
  // A launch in the background goes to the workers at once, unless it is sure to be brief.
  'wasm:3': () => on('wasm:3', wasmAccelerator({ threads: 3 }), true),
  'gpujs:cpu': () => gpujs('cpu'),
  'gpujs:webasm': () => gpujs('webasm'),
  webgpu: async () => ({ ...on('webgpu', await webgpuAccelerator()), profiles: ['gpu'], isApproximate: true }),
};
