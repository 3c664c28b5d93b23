// A place to submit work to an accelerator, and to wait for it.
import type { AccessType, CompletionFuture, StorageProvider } from '@tessamp/array';
import { all, complete, ended, resultOf, memorySpaceOf, type MemorySpace } from '@tessamp/array/internal';
import { AmpError } from '@tessamp/lang';
import type { Accelerator } from './accelerator.js';
import type { Engine } from './engine.js';
import { useDefault } from './registry.js';

declare module '@tessamp/array' {
  interface PlacementTypes {
    view: AcceleratorView;
  }
}

/** `'immediate'` submits each launch before returning. `'automatic'` may hold launches back to batch them. */
export type QueuingMode = 'immediate' | 'automatic';

/** What a view's accelerator lets it see. */
export interface ViewOwner {
  readonly accelerator: Accelerator;
  /** Absent on `cpu`. */
  readonly engine: Engine | undefined;
  /** What `setDefaultCpuAccessType` chose, if it was called. */
  chosenAccess: AccessType | undefined;
  checkOpen(): void;
  grantAccess(wanted: AccessType | 'auto'): AccessType;
}

/** An accelerator view as a launch sees it. */
export interface Target extends MemorySpace {
  readonly owner: ViewOwner;
  readonly engine: Engine | undefined;
}

/** Checks that `view` is a usable accelerator view. */
export function targetOf(view: unknown): Target {
  return memorySpaceOf(view) as Target;
}

let construct: (findOwner: () => ViewOwner, mode: QueuingMode, isAutoSelection: boolean) => AcceleratorView;

/** An ordered queue of work on an accelerator. Get one from `accelerator.defaultView` or `createView()`. */
export class AcceleratorView implements StorageProvider {
  /** When launches are handed to the device. */
  readonly queuingMode: QueuingMode;
  /** True for `Accelerator.getAutoSelectionView()`, which leaves the choice of accelerator to each launch. */
  readonly isAutoSelection: boolean;
  readonly #findOwner: () => ViewOwner;
  #target: Target | undefined;

  static {
    construct = (findOwner, mode, isAutoSelection) => new AcceleratorView(findOwner, mode, isAutoSelection);
  }

  private constructor(findOwner: () => ViewOwner, mode: QueuingMode, isAutoSelection: boolean) {
    if (typeof findOwner !== 'function') {
      throw new AmpError(
        'Get a view from `accelerator.defaultView` or `accelerator.createView()`.',
        'invalid-operation',
      );
    }
    this.#findOwner = findOwner;
    this.queuingMode = mode;
    this.isAutoSelection = isAutoSelection;
    Object.freeze(this);
  }

  /** The accelerator that this is a view of. */
  get accelerator(): Accelerator {
    return this.#findOwner().accelerator;
  }

  /** Whether the accelerator checks kernels for bugs. */
  get isDebug(): boolean {
    return this.accelerator.isDebug;
  }

  /** The accelerator's version. */
  get version(): number {
    return this.accelerator.version;
  }

  /** Whether both are the same view. */
  equals(other: AcceleratorView): boolean {
    return this === other;
  }

  /** Submits work that was held back, without waiting for it. */
  flush(): void {
    this.#engine()?.backend.flush?.();
  }

  /** Blocks until all work submitted so far has ended. Where blocking is impossible, await `createMarker()`. */
  wait(): void {
    this.flush();
    const device = this.#engine()?.device;
    const remedy = 'acceleratorView.createMarker()';
    device?.everything?.wait(remedy);
    complete(device?.takeUnreported(), remedy);
  }

  /** A future for the end of all work submitted so far. It rejects only for a launch that has no future of its own. */
  createMarker(): CompletionFuture {
    const device = this.#engine()?.device;
    return resultOf(all([device?.takeUnreported(), ended([device?.everything])]));
  }

  /** For tessamp's own use. */
  memorySpace(): MemorySpace {
    if (this.isAutoSelection) return useDefault().defaultView.memorySpace();
    const owner = this.#findOwner();
    owner.checkOpen();
    const { engine, grantAccess } = owner;
    return (this.#target ??= { view: this, owner, engine, device: engine?.device, grantAccess });
  }

  #engine(): Engine | undefined {
    const owner = this.#findOwner();
    owner.checkOpen();
    return owner.engine;
  }
}

export function createAcceleratorView(
  findOwner: () => ViewOwner,
  mode: QueuingMode,
  isAutoSelection: boolean,
): AcceleratorView {
  return construct(findOwner, mode, isAutoSelection);
}
