import { describeValue } from './describe.js';
import { AmpError, KernelError } from './errors.js';
import { formatMessage } from './format.js';
import { intrinsic } from './protocol.js';

/** Receives the text of each `direct3dPrintf` call, and the warnings of a checking accelerator. */
export type DebugSink = (text: string, kind: 'output' | 'warning') => void;

export const ABORT_MESSAGE = 'Reference Rasterizer: Shader abort instruction hit';

// Kept on the global object, so that every installed copy of this package writes to one sink.
const SINK = /*#__PURE__*/ Symbol.for('tessamp.debugSink');
const shared = globalThis as { [SINK]?: DebugSink | undefined };

function consoleSink(text: string, kind: 'output' | 'warning'): void {
  console[kind === 'output' ? 'log' : 'warn']('%s', text.replace(/\n$/, ''));
}

/** Replaces the destination of debug output and returns the previous one. With no argument, restores the console. */
export function setDebugSink(sink?: DebugSink): DebugSink {
  if (sink !== undefined && typeof sink !== 'function') {
    throw new AmpError(`Expected a function as the debug sink, got ${describeValue(sink)}.`);
  }
  const previous = shared[SINK] ?? consoleSink;
  shared[SINK] = sink;
  return previous;
}

export function writeDebug(text: string, kind: 'output' | 'warning'): void {
  (shared[SINK] ?? consoleSink)(text, kind);
}

type Printf = (format: string, ...values: (number | boolean)[]) => void;

/** Prints once for each work-item that calls it, in the style of C's `printf`. */
export const direct3dPrintf: Printf = /*#__PURE__*/ intrinsic<Printf>('direct3dPrintf', (format, ...values) => {
  writeDebug(formatMessage(format, values), 'output');
});

/** Prints as `direct3dPrintf` does, and fails the launch with a `KernelError` whose message is that text. */
export const direct3dErrorf: Printf = /*#__PURE__*/ intrinsic<Printf>('direct3dErrorf', (format, ...values) => {
  const text = formatMessage(format, values);
  writeDebug(text, 'output');
  throw new KernelError(text, 'errorf');
});

/** Ends the calling work-item and fails the launch with a `KernelError`. */
export const direct3dAbort: () => void = /*#__PURE__*/ intrinsic('direct3dAbort', (): void => {
  throw new KernelError(ABORT_MESSAGE, 'abort');
});
