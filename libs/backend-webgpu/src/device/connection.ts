// One GPUDevice, which may still be opening, and the translation of its failures into tessamp's errors.
import { AcceleratorViewRemovedError, AmpError, OutOfMemoryError } from '@tessamp/lang';

/** Something that the device accepts or rejects later: a buffer or a pipeline. */
export interface Resource {
  /** Present until the verdict is in. It never rejects. */
  pending: Promise<void> | undefined;
  failure: AmpError | undefined;
}

const LOSS_NOTICE_MILLISECONDS = 100;

export function backendFailure(what: string, cause: { readonly message: string }): AmpError {
  return new AmpError(`WebGPU failed ${what}: ${cause.message}`, 'backend-failure', { cause });
}

export class Connection implements Resource {
  pending: Promise<void> | undefined;
  /** Set once the device is lost, or could not be opened. */
  failure: AmpError | undefined;
  /** Absent while `pending`. */
  device!: GPUDevice;
  readonly #remedy: string;

  /** `remedy` tells the user how to go on after a loss. */
  constructor(device: GPUDevice | Promise<GPUDevice>, remedy: string) {
    this.#remedy = remedy;
    if ('then' in device) {
      this.pending = device
        .then(
          (opened) => this.#adopt(opened),
          (error: AmpError) => void (this.failure = error),
        )
        .finally(() => (this.pending = undefined));
    } else {
      this.#adopt(device);
    }
  }

  #adopt(device: GPUDevice): void {
    this.device = device;
    void device.lost.then(({ reason, message }) => {
      const text = `The WebGPU device was lost, with the data on it (${reason}: ${message.trim()})\n${this.#remedy}`;
      this.failure = new AcceleratorViewRemovedError(text, reason);
    });
  }

  /** After an unexplained failure, waits a moment for the news of a loss, which may arrive after its effects. */
  diagnose(): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, this.failure ? 0 : LOSS_NOTICE_MILLISECONDS));
  }

  /** Runs `make` as soon as there is a device, and records in `resource` what comes of it. */
  prepare(resource: Resource, make: (device: GPUDevice) => Promise<AmpError | undefined>): void {
    const run = async (): Promise<AmpError | undefined> => this.failure ?? make(this.device);
    resource.pending = (this.pending?.then(run) ?? run())
      .catch((error: Error) => backendFailure('to create a resource', error))
      .then((failure) => {
        resource.failure ??= failure;
        resource.pending = undefined;
      });
  }

  /**
   * Runs `action` at once and gives the error that it caused, if any. The scopes are closed before anything else
   * can run, so a user who shares the device neither sees our errors nor loses any.
   */
  async guard(what: string, action: () => void, filter: GPUErrorFilter = 'validation'): Promise<AmpError | undefined> {
    const { device } = this;
    let thrown: AmpError | undefined;
    device.pushErrorScope(filter);
    try {
      action();
    } catch (error) {
      thrown = backendFailure(what, error as Error);
    }
    const error = await device.popErrorScope();
    if (thrown || !error) return thrown;
    if (filter !== 'out-of-memory') return backendFailure(what, error);
    const remedy = 'Dispose of arrays, or work in smaller pieces.';
    return new OutOfMemoryError(`The WebGPU device had too little memory ${what}. ${remedy}`, { cause: error });
  }

  /** Only making a buffer can run out of memory. */
  async guardAllocation(what: string, action: () => void): Promise<AmpError | undefined> {
    let inner: Promise<AmpError | undefined> | undefined;
    return (await this.guard(what, () => (inner = this.guard(what, action)), 'out-of-memory')) ?? inner;
  }
}
