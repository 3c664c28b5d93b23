// The runtime's back-end interface on WebGPU. A session is everything that lives on one device. It ends with a
// loss or a `dispose`, and the next call starts another.
import type { Kernel } from '@tessamp/ir';
import { AmpError, OutOfMemoryError } from '@tessamp/lang';
import type { Backend, Capabilities, Launch, Pending } from '@tessamp/runtime';
import type { Ticket } from './device/batch.js';
import { Connection } from './device/connection.js';
import type { Memory } from './device/memory.js';
import { describeDevice, openDevice } from './device/open.js';
import { type Job, Pipeline } from './device/pipeline.js';
import { Queue } from './device/queue.js';
import { byteCopyKernel, Transfers } from './device/transfers.js';
import type { Numbers } from './lower/proofs.js';
import { Program } from './program.js';
import type { Shader, Target } from './shader.js';
import { sizesOf } from './wgsl/subgroups.js';

/** WebGPU does not tell how much memory a device has. */
const CACHE_BYTES = 2 ** 30;
/** Byte offsets are 32-bit in a shader. */
const ADDRESSABLE_BYTES = 2 ** 32 - 256;

interface Session {
  readonly queue: Queue;
  readonly transfers: Transfers;
  readonly pipelines: Map<Shader, Pipeline>;
}

export class WebgpuBackend implements Backend<Memory, Program> {
  readonly capabilities: Capabilities;
  readonly #target: Target;
  /** The user's device, which is never destroyed or replaced. */
  readonly #shared: GPUDevice | undefined;
  #session: Session | undefined;
  #byteCopy: Program | undefined;

  constructor(device: GPUDevice, isShared: boolean, cutsLoops: boolean = false) {
    const { limits } = device;
    const identity = describeDevice(device);
    const largest = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, ADDRESSABLE_BYTES);
    this.capabilities = {
      devicePath: 'webgpu',
      ...identity,
      isDebug: false,
      supportsDoublePrecision: true,
      emulatesDoublePrecision: true,
      canBlock: false,
      maxTileSize: Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
      maxTileMemoryBytes: limits.maxComputeWorkgroupStorageSize,
      maxAllocationBytes: largest - (largest % 8),
      cacheBytes: CACHE_BYTES,
    };
    this.#target = { limits, isEmulated: identity.isEmulated, cutsLoops, subgroups: sizesOf(device) };
    this.#shared = isShared ? device : undefined;
    this.#session = this.#start(device);
  }

  allocate(bytes: number): Memory {
    const { maxAllocationBytes } = this.capabilities;
    if (bytes <= maxAllocationBytes) return this.#current().queue.arrays.take(bytes);
    throw new OutOfMemoryError(
      `An array of ${bytes} bytes is over this device's maxStorageBufferBindingSize, ${maxAllocationBytes}. Split it.`,
    );
  }

  free(memory: Memory): void {
    memory.pool.give(memory);
  }

  write(memory: Memory, offset: number, source: Uint8Array): void {
    this.#current().transfers.write(memory, offset, source);
  }

  read(memory: Memory, offset: number, destination: Uint8Array): Promise<void> {
    return this.#current().transfers.read(memory, offset, destination);
  }

  copy(source: Memory, sourceOffset: number, destination: Memory, destinationOffset: number, bytes: number): void {
    this.#current().transfers.copy(source, sourceOffset, destination, destinationOffset, bytes);
  }

  clear(memory: Memory, offset: number, bytes: number): void {
    this.#current().transfers.clear(memory, offset, bytes);
  }

  /** Why this memory is gone for good, if it is: its device was lost, or had no room for it. */
  lossOf(memory: Memory): AmpError | undefined {
    this.#current();
    return memory.failure;
  }

  compile(kernel: Kernel): Program {
    return new Program(kernel, this.#target);
  }

  dispatch(program: Program, launch: Launch<Memory>): Pending {
    const { queue } = this.#current();
    const ticket = this.#launch(program, launch);
    return { settled: () => queue.settled(ticket), cancel: () => queue.cancel(ticket) };
  }

  flush(): void {
    this.#session?.queue.flush();
  }

  release(program: Program): void {
    for (const { shader } of program.variants) {
      this.#session?.pipelines.get(shader)?.release();
      this.#session?.pipelines.delete(shader);
    }
  }

  explain(program: Program, launch?: Numbers): { remarks: string[]; code: string } {
    return program.explain(launch);
  }

  dispose(): void {
    const queue = this.#session?.queue;
    this.#session = undefined;
    void queue?.idle().then(() => {
      queue.clear(new AmpError('The WebGPU accelerator was shut down, with the data on it.', 'disposed'));
      if (!this.#shared) queue.connection.device?.destroy();
    });
  }

  /** Gives the buffer once everything that was asked of it has been submitted, so that the user's work comes after. */
  async expose(memory: Memory): Promise<{ device: GPUDevice; buffer: GPUBuffer }> {
    const { queue } = this.#current();
    await queue.submitted(memory);
    return { device: queue.connection.device, buffer: memory.buffer! };
  }

  #current(): Session {
    const old = this.#session?.queue;
    if (old?.connection.failure && !this.#shared) {
      old.clear(old.connection.failure);
      this.#session = undefined;
    }
    return (this.#session ??= this.#start(this.#shared ?? openDevice()));
  }

  #start(device: GPUDevice | Promise<GPUDevice>): Session {
    const remedy = this.#shared
      ? 'Request a new device, and make a new accelerator with it.'
      : 'Make the arrays and views again. The accelerator opens a new device for them.';
    const { maxAllocationBytes, isEmulated } = this.capabilities;
    const queue = new Queue(new Connection(device, remedy), maxAllocationBytes, isEmulated);
    const transfers = new Transfers(queue, (launch) =>
      this.#launch((this.#byteCopy ??= this.compile(byteCopyKernel())), launch, launch.buffers[1]),
    );
    return { queue, transfers, pipelines: new Map() };
  }

  #launch(program: Program, launch: Job, fills?: Memory): Ticket {
    const { queue, pipelines } = this.#current();
    const choice = program.choose(launch);
    const { shader } = choice;
    let pipeline = pipelines.get(shader);
    if (!pipeline) pipelines.set(shader, (pipeline = new Pipeline(queue, shader)));
    return pipeline.launch(launch, choice, program.pace, fills);
  }
}
