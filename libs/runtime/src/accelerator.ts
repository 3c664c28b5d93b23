// The public face of a back end, the `cpu` accelerator, and shutting everything down.
/// <reference lib="esnext.disposable" preserve="true" />
import type { AccessType } from '@tessamp/array';
import { all, checkAccessType, promiseOf, provideDefaults, retireAllStorage } from '@tessamp/array/internal';
import { AmpError, UnsupportedFeatureError } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import {
  type AcceleratorView,
  createAcceleratorView,
  type QueuingMode,
  type Target,
  targetOf,
  type ViewOwner,
} from './accelerator-view.js';
import type { Backend, Capabilities } from './backend.js';
import { Engine, engines } from './engine.js';
import { clearKernels } from './kernels.js';
import * as registry from './registry.js';
import type { LaunchListener, Statistics } from './statistics.js';

const DISPOSED = 'The accelerator was disposed, and its arrays with it. Open a new one.';
const UNINITIALIZED = 'This accelerator was made before `ampUninitialize()`. Open a new one.';
const METHODS = ['allocate', 'free', 'write', 'read', 'compile', 'dispatch', 'dispose'] as const;

const CPU: Capabilities = {
  devicePath: 'cpu',
  description: 'Host memory, for storage only',
  isEmulated: true,
  isDebug: false,
  supportsDoublePrecision: false,
  canBlock: true,
  maxTileSize: 0,
  maxTileMemoryBytes: 0,
  maxAllocationBytes: Infinity,
  cacheBytes: 0,
};

let cpu: Accelerator | undefined;
let autoSelectionView: AcceleratorView | undefined;

function checkBackend(given: unknown): asserts given is Backend {
  const backend = given as Partial<Backend> | null;
  const missing = backend?.capabilities ? METHODS.find((name) => typeof backend[name] !== 'function') : 'capabilities';
  if (!missing) return;
  throw new AmpError(
    `Expected an accelerator, its path or a back end, got ${describeValue(given)} without \`${missing}\`.`,
  );
}

/** It goes by shape, so that an accelerator from another installed copy of this package counts. */
function isAccelerator(given: unknown): given is Accelerator {
  return typeof given === 'object' && given !== null && 'defaultView' in given;
}

function checkAccelerator(given: unknown): asserts given is Accelerator {
  if (isAccelerator(given)) return void given.defaultView.memorySpace();
  const hint = given instanceof Promise ? ' Await it first.' : '';
  throw new AmpError(`Expected an accelerator, got ${describeValue(given)}.${hint}`);
}

/** Where the default accelerator keeps arrays, without fixing the default. */
function defaultTarget(): Target | undefined {
  const accelerator = registry.findDefault();
  return accelerator && targetOf(accelerator.defaultView);
}

/** Lets arrays and views find the `cpu` accelerator and the default one. */
export function connectArrays(): void {
  provideDefaults({
    hostView: () => new Accelerator('cpu').defaultView,
    device: () => defaultTarget()?.device,
    chosenAccess: () => defaultTarget()?.owner.chosenAccess,
  });
}

/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging -- the class implements both members */
export interface Accelerator extends Disposable, AsyncDisposable {}

/** A device that holds data and runs kernels. The `cpu` accelerator only holds data. */
export class Accelerator {
  /** The path that stands for the default accelerator. */
  static readonly defaultAccelerator = 'default';
  /** The path of the accelerator that is host memory, for staging arrays. */
  static readonly cpuAccelerator = 'cpu';

  readonly #owner!: ViewOwner;
  readonly #capabilities!: Capabilities;
  #defaultView: AcceleratorView | undefined;
  #accessIsFixed = false;

  /**
   * With a path such as `'wasm'`, gives the available accelerator of that name, and with nothing the default one.
   * With an accelerator, gives that one. With a back end, makes a new accelerator, which is not registered.
   */
  constructor(pathOrBackend: string | Accelerator | Backend = 'default') {
    if (isAccelerator(pathOrBackend)) return pathOrBackend;
    if (pathOrBackend === 'default') return registry.peekDefault() ?? new Accelerator('cpu');
    if (pathOrBackend === 'cpu' && cpu) return cpu;
    let engine: Engine | undefined;
    if (pathOrBackend !== 'cpu') {
      if (typeof pathOrBackend === 'string') return registry.findAccelerator(pathOrBackend);
      checkBackend(pathOrBackend);
      engine = new Engine(pathOrBackend);
    }
    this.#capabilities = engine?.backend.capabilities ?? CPU;
    this.#owner = {
      accelerator: this,
      engine,
      chosenAccess: undefined,
      checkOpen: () => {
        if (engine) engine.device.checkOpen();
        else if (cpu !== this) throw new AmpError(UNINITIALIZED, 'disposed');
      },
      grantAccess: (wanted) => this.#grantAccess(wanted),
    };
    if (!engine) cpu = this.#owner.accelerator;
    connectArrays();
  }

  /** Makes an accelerator available by its path, and gives it back. Without `tessamp`, the first is the default. */
  static register(accelerator: Accelerator): Accelerator {
    checkAccelerator(accelerator);
    if (accelerator !== cpu) registry.register(accelerator);
    return accelerator;
  }

  /** Every available accelerator, `cpu` included. */
  static getAll(): Accelerator[] {
    return [...registry.allAccelerators(), new Accelerator('cpu')];
  }

  /** Chooses the default and gives true, unless it was chosen before or a launch has relied on it. */
  static setDefault(pathOrAccelerator: string | Accelerator): boolean {
    const accelerator = typeof pathOrAccelerator === 'string' ? new Accelerator(pathOrAccelerator) : pathOrAccelerator;
    checkAccelerator(accelerator);
    const chosen = registry.fixDefault(accelerator);
    if (chosen) Accelerator.register(accelerator);
    return chosen;
  }

  /** A view that, given to a launch, means that none was given. Elsewhere it is the default accelerator's view. */
  static getAutoSelectionView(): AcceleratorView {
    return (autoSelectionView ??= createAcceleratorView(() => new Accelerator().#owner, 'automatic', true));
  }

  /** The accelerator's name, such as `'wasm'`. */
  get devicePath(): string {
    return this.#capabilities.devicePath;
  }

  /** Names the device and the mode that really run the work. */
  get description(): string {
    return this.#capabilities.description;
  }

  /** The back end's version: the major number in the high 16 bits and the minor in the low. */
  get version(): number {
    return this.#capabilities.version ?? 0x1_0000;
  }

  /** The device's own memory in kilobytes, or 0 where it has none or does not tell. */
  get dedicatedMemory(): number {
    return this.#capabilities.dedicatedMemory ?? 0;
  }

  /** Whether it checks kernels for bugs. */
  get isDebug(): boolean {
    return this.#capabilities.isDebug;
  }

  /** Whether software stands in for a device. */
  get isEmulated(): boolean {
    return this.#capabilities.isEmulated;
  }

  /** Always false: no JavaScript platform says whether a device drives a display. */
  get hasDisplay(): boolean {
    return false;
  }

  /** Whether kernels may use `f64` and `preciseMath`. */
  get supportsDoublePrecision(): boolean {
    return this.#capabilities.supportsDoublePrecision;
  }

  /** The same as `supportsDoublePrecision`: no accelerator has only a part of it. */
  get supportsLimitedDoublePrecision(): boolean {
    return this.supportsDoublePrecision;
  }

  /** Whether the host may `get` and `set` the elements of arrays on it. */
  get supportsCpuSharedMemory(): boolean {
    return this.#capabilities.canBlock;
  }

  /** Everything that the back end declares, with its limits and whether the host can block on it. */
  get capabilities(): Capabilities {
    return this.#capabilities;
  }

  /** The host's access to new arrays that ask for none in particular. */
  get defaultCpuAccessType(): AccessType {
    return this.#owner.chosenAccess ?? (this.supportsCpuSharedMemory ? 'readWrite' : 'none');
  }

  /** Always the same view, in automatic mode. */
  get defaultView(): AcceleratorView {
    return (this.#defaultView ??= this.createView());
  }

  /** Counts of launches, compilations and transfers, as they stand now. */
  get statistics(): Statistics {
    return this.#engine('statistics').statistics;
  }

  /** Sets the counts in `statistics` to zero. */
  resetStatistics(): void {
    this.#engine('resetStatistics').resetStatistics();
  }

  /** Times every launch from now on and tells `listener` when it ends. Gives the function that stops that. */
  onLaunch(listener: LaunchListener): () => void {
    if (typeof listener !== 'function') throw new AmpError(`Expected a function, got ${describeValue(listener)}.`);
    const { listeners } = this.#engine('onLaunch');
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** Changes `defaultCpuAccessType` and gives true, only once and only before an array has relied on it. */
  setDefaultCpuAccessType(access: AccessType): boolean {
    checkAccessType(access);
    this.#owner.checkOpen();
    if (this.#accessIsFixed) return false;
    this.#owner.chosenAccess = this.#grantAccess(access);
    return (this.#accessIsFixed = true);
  }

  /** Makes a new view. */
  createView(queuingMode: QueuingMode = 'automatic'): AcceleratorView {
    if (queuingMode !== 'automatic' && queuingMode !== 'immediate') {
      throw new AmpError(`Expected the queuing mode 'automatic' or 'immediate', got ${describeValue(queuingMode)}.`);
    }
    this.#owner.checkOpen();
    return createAcceleratorView(() => this.#owner, queuingMode, false);
  }

  /** Whether both are the same accelerator. */
  equals(other: Accelerator): boolean {
    return this === other;
  }

  /**
   * Cancels its unfinished launches, writes views' results back, and releases its arrays, workers and programs.
   * Where the host cannot block, only `await using` is sure to save the results. It does nothing to `cpu`.
   */
  dispose(): void {
    registry.unregister(this);
    this.#owner.engine?.close(DISPOSED);
  }

  /** @internal The single-file declaration emitter would write it twice, so the interface above declares it. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal As `dispose`, waiting for the results without blocking. */
  async [Symbol.asyncDispose](): Promise<void> {
    const { engine } = this.#owner;
    try {
      if (engine && !engine.device.closed)
        await promiseOf(all([engine.device.takeUnreported(), engine.drain(DISPOSED)]));
    } finally {
      this.dispose();
    }
  }

  #engine(member: string): Engine {
    if (this.#owner.engine) return this.#owner.engine;
    throw new AmpError(`The "cpu" accelerator runs no kernels, so it has no \`${member}\`.`, 'invalid-operation');
  }

  #grantAccess(wanted: AccessType | 'auto'): AccessType {
    if (wanted === 'auto') this.#accessIsFixed = true;
    if (!this.#owner.engine) return 'readWrite';
    if (wanted === 'auto') return this.defaultCpuAccessType;
    if (wanted === 'none' || this.supportsCpuSharedMemory) return wanted;
    throw new UnsupportedFeatureError(
      `The host cannot have '${wanted}' access to arrays on "${this.devicePath}". Use a view, \`toArrayAsync\` or \`copyAsync\`.`,
    );
  }
}

/**
 * Shuts the runtime down: disposes every accelerator, and forgets the default and all compiled kernels. Arrays, views
 * and accelerators from before it throw when used. It may be repeated, and the next call starts afresh.
 */
export function ampUninitialize(): void {
  registry.clearRegistry();
  cpu = undefined;
  for (const engine of engines) engine.close(UNINITIALIZED);
  clearKernels();
  retireAllStorage();
}
