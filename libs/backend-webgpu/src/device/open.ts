// Finds WebGPU, in a browser or in Node, and opens a device with the adapter's full compute limits.
import { AmpError } from '@tessamp/lang';

const WANTED_LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupSizeY',
  'maxComputeWorkgroupSizeZ',
  'maxComputeWorkgroupStorageSize',
  'maxComputeWorkgroupsPerDimension',
] as const;

/** With this extension SwiftShader takes seconds to compile a kernel with much tile memory. Dawn then clears it itself. */
const DAWN_OPTIONS = ['disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension'];

/** Held for the life of the process, which crashes if Dawn's instance is collected before its devices. */
let dawn: GPU | undefined;

function unavailable(message: string, cause?: unknown): AmpError {
  return new AmpError(message, 'accelerator-unavailable', { cause });
}

async function findGpu(): Promise<GPU> {
  const builtIn = globalThis.navigator?.gpu as GPU | undefined;
  if (builtIn) return builtIn;
  if (!globalThis.process?.versions?.node) {
    throw unavailable('This browser has no WebGPU here. It needs a recent browser, and a page on HTTPS or localhost.');
  }
  // A name in a variable keeps bundlers from following it to a native module.
  const name = 'webgpu';
  try {
    const { create } = (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)) as typeof import('webgpu');
    return (dawn ??= create(DAWN_OPTIONS));
  } catch (error) {
    const reason = (error as Error).message;
    throw unavailable(`WebGPU in Node needs Dawn, which did not load: ${reason}\nRun: npm install webgpu@0.6`, error);
  }
}

export async function openDevice(): Promise<GPUDevice> {
  const adapter = await (await findGpu()).requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    throw unavailable(
      'WebGPU found no adapter. Install a GPU driver, or on Linux set VK_ICD_FILENAMES to a software one such as ' +
        'SwiftShader. The `wasm` accelerator needs neither.',
    );
  }
  const requiredLimits = Object.fromEntries(WANTED_LIMITS.map((limit) => [limit, adapter.limits[limit]]));
  const requiredFeatures: GPUFeatureName[] = adapter.features.has('subgroups') ? ['subgroups'] : [];
  return adapter.requestDevice({ label: 'tessamp', requiredLimits, requiredFeatures }).catch((error: Error) => {
    throw unavailable(`The WebGPU adapter gave no device: ${error.message}`, error);
  });
}

export function describeDevice({ adapterInfo: info }: GPUDevice): { description: string; isEmulated: boolean } {
  const name = [info.vendor, info.architecture, info.device, info.description].filter(Boolean).join(', ');
  // Only SwiftShader is sure to call itself a fallback.
  const isEmulated = info.isFallbackAdapter || /swiftshader|llvmpipe|lavapipe|software|\bwarp\b/i.test(name);
  return { description: `WebGPU on ${isEmulated ? 'a software driver' : 'a GPU'}: ${name || 'unnamed'}`, isEmulated };
}
