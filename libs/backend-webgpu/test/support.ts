// Finds a Vulkan driver for Dawn. Without a choice in the environment, it takes the SwiftShader that Chromium ships.
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { describe } from 'vitest';
import { openDevice } from '../src/device/open.js';

const SWIFTSHADER = '/usr/lib/chromium/vk_swiftshader_icd.json';

if (!process.env['VK_DRIVER_FILES'] && existsSync(SWIFTSHADER)) process.env['VK_ICD_FILENAMES'] ??= SWIFTSHADER;
process.env['XDG_RUNTIME_DIR'] ??= tmpdir();

export const hasDevice = await openDevice().then(
  (device) => (device.destroy(), true),
  (error: Error) => {
    if (process.env['CI']) throw error;
    console.warn(`Skipping the WebGPU tests. ${error.message}`);
    return false;
  },
);

export function describeOnDevice(name: string, tests: () => void): void {
  (hasDevice ? describe : describe.skip)(name, tests);
}

/** A device that records the arguments of each call of some of its methods, and of its queue's. */
export async function watchedDevice(): Promise<{ device: GPUDevice; calls: Record<string, unknown[][]> }> {
  const device = await openDevice();
  const calls: Record<string, unknown[][]> = {};
  const watch = (owner: object, names: string[]) => {
    for (const name of names) {
      const original = Reflect.get(owner, name);
      calls[name] = [];
      const value = (...args: unknown[]) => (calls[name]!.push(args), original.apply(owner, args));
      Object.defineProperty(owner, name, { value, writable: true });
    }
  };
  const { queue } = device;
  Object.defineProperty(device, 'queue', { value: queue });
  watch(device, ['createBuffer', 'createShaderModule', 'createComputePipelineAsync', 'createBindGroup']);
  watch(queue, ['submit', 'writeBuffer']);
  return { device, calls };
}

/** A device that edits every shader first, to act as a driver that is not to be had here. */
export async function editingDevice(edit: (code: string) => string, isHardware = false): Promise<GPUDevice> {
  const device = await openDevice();
  const { createShaderModule } = device;
  device.createShaderModule = ({ code }) => createShaderModule.call(device, { code: edit(code) });
  if (isHardware) Object.defineProperty(device, 'adapterInfo', { value: { vendor: 'any', isFallbackAdapter: false } });
  return device;
}

export function numbers(length: number, value: (index: number) => number): number[] {
  return Array.from({ length }, (_, index) => value(index));
}
