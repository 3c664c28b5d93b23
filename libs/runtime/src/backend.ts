// The interface that a back end implements. Coherence, argument checks and caching are the runtime's business:
// a back end moves bytes, and compiles and runs IR.
import type { Kernel } from '@tessamp/ir';

/** What a device is and can do. The runtime refuses work past these before the back end sees it. */
export interface Capabilities {
  /** The accelerator's name, such as `wasm`. */
  readonly devicePath: string;
  /** Names the device and mode that really run the work. */
  readonly description: string;
  /** Whether software stands in for a device. */
  readonly isEmulated: boolean;
  /** Whether it checks kernels for races and bad reads. */
  readonly isDebug: boolean;
  /** Whether `f64` and `preciseMath` work. */
  readonly supportsDoublePrecision: boolean;
  /** Whether they work in software, so that the compiler should avoid them where it can. By default they do not. */
  readonly emulatesDoublePrecision?: boolean;
  /**
   * Whether the host can wait for the device without returning to the event loop. A back end that cannot has a
   * queue of its own: it takes any call at any time, and carries them out in order.
   */
  readonly canBlock: boolean;
  /** Whether one thread runs a whole tile, so that a few long work-items do better than many short ones. */
  readonly runsTilesSerially?: boolean;
  /** Work-items in one tile. */
  readonly maxTileSize: number;
  /** The memory that one tile can share. */
  readonly maxTileMemoryBytes: number;
  /** The largest single allocation. */
  readonly maxAllocationBytes: number;
  /** Cached copies of host data are evicted once they pass this, and sooner if they look like garbage. */
  readonly cacheBytes: number;
  /** The major number in the high 16 bits and the minor in the low. The default is 1.0. */
  readonly version?: number;
  /** The device's own memory, in kilobytes, where it tells. */
  readonly dedicatedMemory?: number;
}

/** The arguments of one run of a compiled kernel. */
export interface Launch<Memory> {
  /** The domain's lengths: each is positive, and a multiple of the tile's. */
  readonly domain: readonly number[];
  /** One for each of `Kernel.parameters`, exactly representable in its type. */
  readonly parameters: readonly number[];
  /** One for each of `Kernel.buffers`, all different. */
  readonly buffers: readonly Memory[];
  /** The caller wants the event loop left free, or watches the clock, so `dispatch` must return at once. */
  readonly background: boolean;
  /** The caller will block until the launch ends or its timeout does, so the event loop cannot help it along. */
  readonly willBlock?: boolean;
  /** In spite of `background`, it may run on the calling thread if it is sure to be short. Nothing will cancel it. */
  readonly mayHold?: boolean;
}

/** Work that a back end has accepted and may not have finished. */
export interface Pending {
  /** Submits the work if it was held back, and settles when it ends. It may be called many times. */
  settled(): Promise<void>;
  /** Blocks for at most `milliseconds`, says whether the work ended, and throws its failure. Present if `canBlock`. */
  wait?(milliseconds: number): boolean;
  /** Stops the work as soon as the device allows, even in a loop that never ends. It then settles either way. */
  cancel(): void;
}

/**
 * While a launch is pending on a back end that `canBlock`, the runtime dispatches nothing else to it and leaves that
 * launch's memory alone. Offsets and sizes are in bytes, need not be multiples of four, and may pass 2^32.
 */
export interface Backend<Memory = unknown, Program = unknown> {
  readonly capabilities: Capabilities;
  /**
   * How long, in all, pending launches have waited for a compiler outside the process. A timeout does not count that
   * time, so that a launch which passes with a warm cache passes with a cold one.
   */
  readonly buildMilliseconds?: number;

  /** The contents may be anything: the runtime clears what must read as zero. Throws `OutOfMemoryError`, upon which the runtime evicts and tries again. */
  allocate(bytes: number): Memory;
  /** Releases what `allocate` gave. */
  free(memory: Memory): void;
  /** Takes its copy of `source` before it returns. */
  write(memory: Memory, offset: number, source: Uint8Array): void;
  /** Returns a promise exactly when the back end cannot block. */
  read(memory: Memory, offset: number, destination: Uint8Array): void | Promise<void>;

  /** Gets the IR as the front end left it, before any optimising pass. Throws `UnsupportedFeatureError` to refuse. */
  compile(kernel: Kernel): Program;
  /** Either runs the launch to its end and throws its failure, or returns it as pending. */
  dispatch(program: Program, launch: Launch<Memory>): Pending | undefined;

  /** Releases workers, memory and programs. A later call to any method starts afresh. */
  dispose(): void;

  /** Copies within the device, between ranges that do not overlap. Without it, copies pass through the host. */
  copy?(source: Memory, sourceOffset: number, destination: Memory, destinationOffset: number, bytes: number): void;
  /** Sets a range to zero. Without it, the runtime writes zeros. */
  clear?(memory: Memory, offset: number, bytes: number): void;
  /** The range's contents no longer matter, and reading them is a mistake. */
  discard?(memory: Memory, offset: number, bytes: number): void;
  /**
   * Gives the host the memory itself until `end` is called, if it can. The user may keep a typed array over those bytes
   * for ever, and it must never show the contents of a later allocation.
   */
  lend?(memory: Memory):
    | {
        readonly bytes: Uint8Array;
        /** Ends the loan. */
        end(): void;
      }
    | undefined;
  /**
   * Makes the host's own bytes usable as a launch's buffer, with no copy. The range is not empty, has only its
   * elements' alignment, and may overlap another buffer of the launch, though not in bytes that the kernel writes. The
   * result keeps `buffer` alive, may serve many launches, and is never given to `free`. The runtime checks before each
   * launch that the buffer still has these bytes, and runs no code of the user's until the launch has ended or stopped.
   */
  borrow?(buffer: ArrayBufferLike, byteOffset: number, byteLength: number): Memory;
  /**
   * About how many milliseconds `dispatch` would block for, were the launch not in the background. It is infinite
   * unless the launch is sure to end, and with `mustSucceed` sure not to fail. An asynchronous launch that takes less
   * time than copying its data would is run at once, on borrowed memory.
   */
  estimate?(program: Program, launch: Launch<Memory>, mustSucceed: boolean): number;
  /** The error, if this memory went with a lost device. The runtime then frees it, and resends what the host has. */
  lossOf?(memory: Memory): Error | undefined;
  /** Submits work that was held back. */
  flush?(): void;
  /** The program has left the kernel cache. */
  release?(program: Program): void;
  /** How the program would run in this launch, for `explain`: remarks in plain words, and the generated code. */
  explain?(
    program: Program,
    launch: Pick<Launch<Memory>, 'domain' | 'parameters'>,
  ): { readonly remarks: readonly string[]; readonly code: string };
}
