// Opens accelerators by name. The native and GPU back ends are optional packages, loaded when they are asked for.
import { referenceAccelerator } from '@tessamp/backend-reference';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { AmpError } from '@tessamp/lang';
import { describeValue, environmentVariable } from '@tessamp/lang/internal';
import { Accelerator } from './stock.js';

/** The options of each accelerator: those of its package's factory. */
export interface AcceleratorOptions {
  /** SIMD and threads on the CPU. */
  wasm: NonNullable<Parameters<typeof wasmAccelerator>[0]>;
  /** Machine code on typed arrays in place, from `@tessamp/backend-native`. */
  native: AcceleratorOptions['wasm'];
  /** The checker, which finds races and bad reads. */
  reference: NonNullable<Parameters<typeof referenceAccelerator>[0]>;
  /** gpu.js, from `@tessamp/backend-gpujs`. */
  gpujs: object;
  /** WebGPU, from `@tessamp/backend-webgpu`. */
  webgpu: object;
  /** A hardware GPU if there is one, and otherwise `native` or `wasm`, whose options these are. */
  best: AcceleratorOptions['wasm'];
}

/** What `openAccelerator` can open. */
export type AcceleratorName = keyof AcceleratorOptions;

type Factory = (options?: never) => Accelerator | Promise<Accelerator>;
type NativeFactory = (options?: object) => Accelerator;

function missing(name: string, packages: string, cause: unknown): AmpError {
  // The back end is there, and has itself named what it lacks.
  if (cause instanceof AmpError) return cause;
  return new AmpError(
    `The "${name}" accelerator is in a package of its own, which did not load. Run \`npm install ${packages}\`.\n` +
      `The cause: ${cause instanceof Error ? cause.message : String(cause)}`,
    'accelerator-unavailable',
    { cause },
  );
}

// Bundlers pass over an import that is absent only if it is written out, directly inside a `try`.
async function loadGpujs(): Promise<Factory> {
  try {
    return (await import('@tessamp/backend-gpujs')).gpujsAccelerator;
  } catch (cause) {
    throw missing('gpujs', '@tessamp/backend-gpujs', cause);
  }
}

async function loadWebgpu(): Promise<Factory> {
  try {
    return (await import('@tessamp/backend-webgpu')).webgpuAccelerator;
  } catch (cause) {
    throw missing('webgpu', '@tessamp/backend-webgpu webgpu@0.6', cause);
  }
}

async function loadNative(): Promise<NativeFactory> {
  try {
    // In a bundle for browsers the package is empty, by the `browser` field of this one's manifest.
    const loaded: { nativeAccelerator?: NativeFactory } = await import('@tessamp/backend-native');
    if (loaded.nativeAccelerator) return loaded.nativeAccelerator;
    throw new AmpError(
      'The "native" accelerator needs Node, and a bundle for browsers leaves it out. Use "wasm".',
      'accelerator-unavailable',
    );
  } catch (cause) {
    throw missing('native', '@tessamp/backend-native', cause);
  }
}

let sharedNative: Accelerator | undefined;

async function openNative(options: object | undefined): Promise<Accelerator> {
  const factory = await loadNative();
  if (options) return Accelerator.register(factory(options));
  // Disposal takes an accelerator off the list.
  if (!sharedNative || !Accelerator.getAll().includes(sharedNative)) sharedNative = Accelerator.register(factory());
  return sharedNative;
}

async function hardwareGpu(): Promise<Accelerator | undefined> {
  const accelerator = await (await loadWebgpu())();
  if (!accelerator.isEmulated) return Accelerator.register(accelerator);
  return void accelerator.dispose();
}

function passOver(error: unknown): undefined {
  if (!(error instanceof AmpError)) throw error;
}

/**
 * Opens an accelerator and registers it. It does not change the default: launch on its `defaultView`, or pass it to
 * `Accelerator.setDefault`. Without options, `wasm`, `native` and `reference` are the ones that the whole program
 * shares. It rejects if the accelerator is unavailable, and never gives another in its place.
 */
export async function openAccelerator<Name extends AcceleratorName>(
  name: Name,
  options?: AcceleratorOptions[Name],
): Promise<Accelerator> {
  const open = async (factory: Factory): Promise<Accelerator> => Accelerator.register(await factory(options as never));
  switch (name) {
    case 'wasm':
    case 'reference':
      return options ? open(name === 'wasm' ? wasmAccelerator : referenceAccelerator) : new Accelerator(name);
    case 'native':
      return openNative(options);
    case 'gpujs':
      return open(await loadGpujs());
    case 'webgpu':
      return open(await loadWebgpu());
    case 'best': {
      // The variable puts a whole program under the checker, so it settles what is best.
      if (environmentVariable('TESSAMP_ACCELERATOR') === 'reference') return new Accelerator('reference');
      const faster = (await hardwareGpu().catch(passOver)) ?? (await openNative(options).catch(passOver));
      return faster ?? openAccelerator('wasm', options as AcceleratorOptions['wasm']);
    }
    default:
      throw new AmpError(
        `Expected 'wasm', 'native', 'reference', 'gpujs', 'webgpu' or 'best', got ${describeValue(name)}.`,
      );
  }
}
