// The `gpujs` accelerator's side of the back-end interface.
import type { Backend, Capabilities } from '@tessamp/runtime';
import { BackgroundLaunch } from '@tessamp/runtime/internal';
import type { GPU } from 'gpu.js';
import { Device } from './device.js';
import type { GpujsMode } from './dialect.js';
import { Memory } from './memory.js';
import { openBest } from './open.js';
import { Program } from './program.js';

/** How `gpujsAccelerator` finds its device. */
export interface GpujsOptions {
  /**
   * The gpu.js mode, where `gpu` stands for any of the three GL modes. One that does not work here is an error. The
   * default is the first that works of `webgl2`, `webgl`, `headlessgl`, `webasm` and `cpu`.
   */
  readonly mode?: GpujsMode | 'gpu' | undefined;
  /** An instance to share, with its mode and context. Disposal frees only what this accelerator made on it. */
  readonly gpu?: GPU | undefined;
}

export function createBackend({ mode, gpu }: GpujsOptions): Backend<Memory, Program> {
  const { dialect, description, isEmulated, ...opened } = openBest(mode, gpu);
  let device: Device | undefined = opened.device;
  const capabilities: Capabilities = {
    devicePath: 'gpujs',
    description,
    isEmulated,
    isDebug: false,
    supportsDoublePrecision: true,
    emulatesDoublePrecision: true,
    canBlock: true,
    maxTileSize: 1024,
    maxTileMemoryBytes: 64 * 1024,
    // Four bytes may take two floats.
    maxAllocationBytes: Math.min(2 ** 29, 2 * device.maxCells),
    cacheBytes: 256 * 2 ** 20,
  };

  function dispose(): void {
    device?.close();
    device = undefined;
  }

  return {
    capabilities,
    allocate: (bytes) => new Memory(bytes),
    free: (memory) => memory.changed(),
    write(memory, offset, source) {
      // A result that is all overwritten need not be fetched.
      if (source.length === memory.size) memory.changed();
      memory.bytes().set(source, offset);
      memory.changed();
    },
    read: (memory, offset, destination) =>
      destination.set(memory.bytes().subarray(offset, offset + destination.length)),
    clear: (memory, offset, bytes) => memory.clear(offset, bytes),
    compile: (kernel) => new Program(kernel, dialect),
    dispatch(program, launch) {
      if (device?.isLost) dispose();
      const steps = program.run((device ??= new Device(dialect.mode, gpu)), launch);
      const advance = (deadline: number): boolean => {
        while (!steps.next().done) if (performance.now() >= deadline) return false;
        return true;
      };
      if (!launch.background) return void advance(Infinity);
      const pending = new BackgroundLaunch({ advance });
      // A cancelled launch still holds its tile memory.
      pending.settled().catch(() => steps.return());
      return pending;
    },
    dispose,
    release: (program) => program.release(),
    explain: (program, sizes) => program.explain(sizes),
  };
}
