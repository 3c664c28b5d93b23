// The back-end interface over the interpreter.
import type { Kernel } from '@tessamp/ir';
import { OutOfMemoryError } from '@tessamp/lang';
import type { Backend, Capabilities, Launch, Pending } from '@tessamp/runtime';
import { BackgroundLaunch } from '@tessamp/runtime/internal';
import { Execution } from './execution.js';
import { lower } from './lower.js';
import { Memory, UNDEFINED, WRITTEN } from './memory.js';
import { Places } from './places.js';
import type { Program } from './program.js';

export class ReferenceBackend implements Backend<Memory, Program> {
  readonly capabilities: Capabilities;
  private readonly seed: number;
  private warned = new Places();
  private latest: Pending | undefined;

  constructor(seed: number) {
    this.seed = seed;
    this.capabilities = {
      devicePath: 'reference',
      description: `Checking interpreter on the CPU, seed ${seed}`,
      isEmulated: true,
      isDebug: true,
      supportsDoublePrecision: true,
      canBlock: true,
      maxTileSize: 1024,
      maxTileMemoryBytes: 32 * 1024,
      maxAllocationBytes: 2 ** 32,
      cacheBytes: 256 * 2 ** 20,
    };
  }

  allocate(bytes: number): Memory {
    try {
      return new Memory(bytes);
    } catch (cause) {
      const message = `The reference accelerator could not allocate ${bytes} bytes. Dispose of arrays, or use less data.`;
      throw new OutOfMemoryError(message, { cause });
    }
  }

  free(): void {
    // The garbage collector does it.
  }

  write(memory: Memory, offset: number, source: Uint8Array): void {
    memory.bytes.set(source, offset);
    memory.states.fill(WRITTEN, offset, offset + source.length);
  }

  read(memory: Memory, offset: number, destination: Uint8Array): void {
    destination.set(memory.bytes.subarray(offset, offset + destination.length));
  }

  copy(source: Memory, sourceOffset: number, destination: Memory, destinationOffset: number, bytes: number): void {
    destination.bytes.set(source.bytes.subarray(sourceOffset, sourceOffset + bytes), destinationOffset);
    destination.states.set(source.states.subarray(sourceOffset, sourceOffset + bytes), destinationOffset);
  }

  clear(memory: Memory, offset: number, bytes: number): void {
    memory.bytes.fill(0, offset, offset + bytes);
    memory.states.fill(WRITTEN, offset, offset + bytes);
  }

  discard(memory: Memory, offset: number, bytes: number): void {
    memory.states.fill(UNDEFINED, offset, offset + bytes);
  }

  compile(kernel: Kernel): Program {
    return lower(kernel);
  }

  dispatch(program: Program, launch: Launch<Memory>): Pending | undefined {
    const execution = new Execution(program, launch, this.seed, this.warned);
    if (launch.background) return (this.latest = new BackgroundLaunch(execution));
    execution.advance(Infinity);
    return undefined;
  }

  dispose(): void {
    this.latest?.cancel();
    this.latest = undefined;
    this.warned = new Places();
  }
}
