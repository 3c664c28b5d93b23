// What a workload of the algorithms suite is.
import {
  type AcceleratorView,
  array,
  arrayView,
  type ElementTypeOf,
  type Extent,
  type TypedArray,
  type Writable,
} from 'tessamp';
import { worksInPlace } from '../contenders.js';
import type { Inputs } from '../inputs.js';
import type { Session } from '../suite.js';
import { checksum } from '../workload.js';

export interface Contender {
  run(): unknown;
  /** Of the latest run's result. */
  checksum(): number | Promise<number>;
  /** Disposed of after the timing. */
  readonly data?: readonly { dispose(): void }[];
}

/** Gives nothing if it cannot run here. */
export type Peer = (session: Session) => Contender | Promise<Contender | undefined>;

export interface Case {
  /** How far a checksum may be from plain JavaScript's, as a share of it. */
  readonly tolerance: number;
  /** The calls in one timed run. The default is 1. */
  readonly calls?: number;
  prepare(inputs: Inputs): {
    readonly javascript: Contender;
    /** By the end of the contender's name. Without one, the data is on the accelerator and the call is awaited. */
    readonly tessamp: Readonly<
      Partial<Record<'' | '-copies' | '-sync' | '-kernel', (accelerator: AcceleratorView) => Contender>>
    >;
    readonly peers?: Readonly<Record<string, Peer | undefined>>;
  };
}

/** A copy of `data` that is ready for an accelerator: its own array, or a typed array if it works on those in place. */
export function resident<D extends TypedArray, N extends number>(
  shape: Extent<N>,
  data: D,
  on: AcceleratorView,
): Writable<ElementTypeOf<D>, N> {
  return (worksInPlace(on) ? arrayView(shape, data.slice()) : array(shape, data, on)) as never;
}

type Numbers = number | ArrayLike<number>;

/** A contender whose runs give their result. */
export function giving(run: () => Numbers | Promise<Numbers>, ...data: { dispose(): void }[]): Contender {
  const summed = (result: Numbers): number => (typeof result === 'number' ? result : checksum(result));
  return { run, checksum: async () => summed(await run()), data };
}

/** A contender whose runs leave their result in `output`. */
export function writing(
  output: ArrayLike<number> | { toArrayAsync(): Promise<ArrayLike<number>> },
  run: () => unknown,
  ...data: { dispose(): void }[]
): Contender {
  return { run, checksum: async () => checksum('length' in output ? output : await output.toArrayAsync()), data };
}
