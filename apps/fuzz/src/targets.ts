// The ways to run a program.
import { createContext, runInContext } from 'node:vm';
import { gpujsAccelerator, type GpujsMode } from '@tessamp/backend-gpujs';
import { forcedNativeAccelerator } from '@tessamp/backend-native/internal';
import { referenceAccelerator } from '@tessamp/backend-reference';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { forcedWasmAccelerator } from '@tessamp/backend-wasm/internal';
import { webgpuAccelerator } from '@tessamp/backend-webgpu';
import { parse, print, rewrite, validate } from '@tessamp/ir';
import { verifyEveryPass } from '@tessamp/ir/internal';
import { backendOf } from '@tessamp/runtime/internal';
import { Accelerator, type AcceleratorView, AmpError, parallelForEach, parallelForEachAsync } from 'tessamp';
import { inChromium } from './browser.js';
import { compareBits } from './compare.js';
import { execute, executeAsJavaScript } from './execute.js';
import type { Profile } from './generate/scope.js';
import { minified, type Minifier } from './minifiers.js';
import type { Target } from './target.js';

verifyEveryPass();

const CPU_PROFILES: readonly Profile[] = ['exact', 'loose', 'single', 'gpu'];

/** Far longer than any generated kernel takes to compile. */
const HANG_MS = 60_000;
const watched = createContext();

/** Only the engine can interrupt a compiler that is stuck in a loop. */
function unlessHung<T>(run: () => T): T {
  return runInContext('run()', Object.assign(watched, { run }), { timeout: HANG_MS, displayErrors: false }) as T;
}

type Launcher = (view: AcceleratorView, domain: never, kernel: never) => void | PromiseLike<void>;

export function on(name: string, accelerator: Accelerator, launch: Launcher = parallelForEach): Target {
  return {
    name,
    profiles: CPU_PROFILES,
    isApproximate: false,
    run: (program) =>
      execute(program, ({ domain, kernel }) => launch(accelerator.defaultView, domain as never, kernel as never)),
    close: () => accelerator.dispose(),
  };
}

function cancelledAfter(milliseconds: number): Launcher {
  return async (view, domain, kernel) => {
    const stop = new AbortController();
    const launched = unlessHung(() => parallelForEachAsync(view, domain, kernel, { signal: stop.signal }));
    const timer = setTimeout(() => stop.abort(new AmpError('The kernel did not end.', 'cancelled')), milliseconds);
    await Promise.resolve(launched).finally(() => clearTimeout(timer));
  };
}

/**
 * It also validates the IR and its text form. Leaving binary32's range is under test here, so it does not warn of that.
 * If it `emulates` binary64, it gets the code that the compiler makes for a GPU.
 */
export function referenceTarget(patience?: number, emulates: boolean = false): Target {
  const backend = backendOf(referenceAccelerator({ seed: 1 }));
  Object.assign(backend.capabilities, { emulatesDoublePrecision: emulates });
  const compile = backend.compile.bind(backend);
  backend.compile = (kernel) => {
    validate(kernel);
    const text = print(kernel);
    if (print(parse(text)) !== text) throw new TypeError(`This IR does not parse back:\n${text}`);
    return compile({
      ...kernel,
      body: rewrite(kernel.body, (line) => ('audit' in line ? { ...line, audit: undefined } : line)),
    });
  };
  const launch = patience ? cancelledAfter(patience) : parallelForEach;
  return on(emulates ? 'reference:gpu' : 'reference', new Accelerator(backend), launch);
}

function after(minifier: Minifier): Target {
  const reference = referenceTarget();
  return { ...reference, name: minifier, run: async (program) => reference.run(await minified(program, minifier))! };
}

/** A program also fails there unless `wasm` leaves the very same values. Its kernels stay out of the user's cache. */
function native(name: string, options: Parameters<typeof forcedNativeAccelerator>[0], launch?: Launcher): Target {
  const own = on(name, forcedNativeAccelerator({ ...options, cache: false }), launch);
  const wasm = on('wasm', wasmAccelerator({ threads: 1 }));
  return {
    ...own,
    async run(program) {
      const [actual, expected] = [await own.run(program)!, await wasm.run(program)!];
      const difference = compareBits(expected, actual, 'on wasm');
      return difference ? new Error(`The result is not wasm's. ${difference}`) : actual;
    },
    close: () => [own, wasm].forEach((target) => target.close()),
  };
}

function gpujs(mode: GpujsMode): Target {
  return { ...on(`gpujs:${mode}`, gpujsAccelerator({ mode })), profiles: ['single', 'gpu'] };
}

export const TARGETS: Readonly<Record<string, () => Target | Promise<Target>>> = {
  javascript: () => ({
    name: 'javascript',
    profiles: CPU_PROFILES,
    isApproximate: false,
    run: (program) => (program.isJavaScript ? executeAsJavaScript(program) : undefined),
    close() {},
  }),
  reference: () => referenceTarget(),
  'reference:gpu': () => ({ ...referenceTarget(undefined, true), profiles: ['single', 'gpu'] }),
  esbuild: () => after('esbuild'),
  terser: () => after('terser'),
  'wasm:1': () => on('wasm:1', wasmAccelerator({ threads: 1 })),
  // A launch in the background goes to the workers at once, unless it is sure to be brief.
  'wasm:3': () => on('wasm:3', wasmAccelerator({ threads: 3 }), parallelForEachAsync),
  'wasm:forced': () => on('wasm:forced', forcedWasmAccelerator(3, 2), parallelForEachAsync),
  native: () => native('native', {}),
  'native:3': () => native('native:3', { threads: 3 }, parallelForEachAsync),
  // Generated kernels are so short that they would mostly run as scalar code.
  'native:forced': () => native('native:forced', { threads: 3, vectors: 2 }),
  'native:portable': () => native('native:portable', { threads: 1, vectors: 1, set: 'portable', lanes: 16 }),
  'native:portable8': () => native('native:portable8', { threads: 1, vectors: 1, set: 'portable', lanes: 8 }),
  'gpujs:cpu': () => gpujs('cpu'),
  'gpujs:webasm': () => gpujs('webasm'),
  'gpujs:webgl2': () => inChromium('webgl2'),
  'gpujs:webgl': () => inChromium('webgl'),
  webgpu: async () => ({ ...on('webgpu', await webgpuAccelerator()), profiles: ['gpu'], isApproximate: true }),
};
