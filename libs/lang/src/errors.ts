/// <reference lib="es2022.error" preserve="true" />
/** Why an operation failed. The codes are stable, so programs may branch on them. */
export type ErrorCode =
  | 'invalid-argument'
  | 'invalid-operation'
  | 'disposed'
  | 'data-lost'
  | 'cancelled'
  | 'accelerator-unavailable'
  | 'backend-failure'
  | 'compile'
  | 'invalid-compute-domain'
  | 'unsupported-feature'
  | 'out-of-memory'
  | 'accelerator-view-removed'
  | KernelErrorCode;

/** What a running kernel did wrong. */
export type KernelErrorCode = 'out-of-range' | 'race' | 'uninitialized-read' | 'errorf' | 'abort';

/** A place in a kernel's source. Lines and columns count from 1. */
export interface SourceLocation {
  /** The user's file, where the build plugin recorded it. Without one, `line` counts from the function's first. */
  readonly file?: string;
  readonly line: number;
  readonly column: number;
  /** The line's text, with a marker line under it. */
  readonly excerpt: string;
}

const KINDS = /*#__PURE__*/ Symbol.for('tessamp.errorKinds');

/** The base of every error that tessamp throws: C++ AMP's `runtime_exception`. */
export class AmpError extends Error {
  /** Spelled out in each class, since minifiers rename classes. */
  protected static readonly kind: string = 'AmpError';
  /** The kind of failure. Unlike the message, it does not change between releases. */
  readonly code: ErrorCode;

  constructor(message: string, code: ErrorCode = 'invalid-argument', options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.name = new.target.kind;
    Object.defineProperty(this, KINDS, { value: [new.target.kind, AmpError.kind] });
  }

  /**
   * Lets `instanceof` recognise an error made by another installed copy of this package.
   * @internal The single-file declaration emitter would write it twice.
   */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (!Object.hasOwn(this, 'kind')) return super[Symbol.hasInstance](value);
    return (value as { [KINDS]?: string[] } | null | undefined)?.[KINDS]?.includes(this.kind) ?? false;
  }
}

/** A kernel is outside the kernel language. The message gives the position, an excerpt and the remedy. */
export class CompileError extends AmpError {
  protected static override readonly kind: string = 'CompileError';
  /** The place in the kernel's source, if it is known. */
  readonly location: SourceLocation | undefined;

  constructor(message: string, location?: SourceLocation) {
    super(message, 'compile');
    this.location = location;
  }
}

/** A launch's domain has a negative length, is too large, or is not a whole number of tiles. */
export class InvalidComputeDomainError extends AmpError {
  protected static override readonly kind: string = 'InvalidComputeDomainError';

  constructor(message: string) {
    super(message, 'invalid-compute-domain');
  }
}

/** The accelerator cannot do what was asked exactly. The message names the remedy. */
export class UnsupportedFeatureError extends AmpError {
  protected static override readonly kind: string = 'UnsupportedFeatureError';

  constructor(message: string, options?: ErrorOptions) {
    super(message, 'unsupported-feature', options);
  }
}

/** An allocation failed on the host or on an accelerator. */
export class OutOfMemoryError extends AmpError {
  protected static override readonly kind: string = 'OutOfMemoryError';

  constructor(message: string, options?: ErrorOptions) {
    super(message, 'out-of-memory', options);
  }
}

/** The device was lost, and the data on it may be gone. */
export class AcceleratorViewRemovedError extends AmpError {
  protected static override readonly kind: string = 'AcceleratorViewRemovedError';
  /** The driver's account of the loss: C++ AMP's `get_view_removed_reason`. */
  readonly reason: string;

  constructor(message: string, reason: string = 'unknown', options?: ErrorOptions) {
    super(message, 'accelerator-view-removed', options);
    this.reason = reason;
  }
}

/** A kernel failed while it ran: an access out of range, a race, `direct3dErrorf` or `direct3dAbort`. */
export class KernelError extends AmpError {
  protected static override readonly kind: string = 'KernelError';
  /** The place in the kernel's source, if it is known. */
  readonly location: SourceLocation | undefined;

  constructor(message: string, code: KernelErrorCode, location?: SourceLocation) {
    super(message, code);
    this.location = location;
  }
}
