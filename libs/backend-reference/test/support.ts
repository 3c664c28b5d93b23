import { KernelError, setDebugSink } from '@tessamp/lang';
import { expect, onTestFinished } from 'vitest';
import { referenceAccelerator } from '../src/index.js';

export const SEEDS = [0, 1, 2, 3];

export function open(seed = 1) {
  return referenceAccelerator({ seed }).defaultView;
}

export type View = ReturnType<typeof open>;

/** The `KernelError` that the launches in `program` end with, if any. */
export function failureOf(program: (on: View) => void, seed = 1): KernelError | undefined {
  const on = open(seed);
  try {
    program(on);
    on.wait();
  } catch (error) {
    if (error instanceof KernelError) return error;
    throw error;
  }
  return undefined;
}

/** Expects the same verdict in several orders. */
export function expectVerdict(code: string | undefined, program: (on: View) => void) {
  for (const seed of SEEDS) {
    const failure = failureOf(program, seed);
    expect(failure?.code, `seed ${seed}: ${failure?.message}`).toBe(code);
  }
}

export function captureDebug() {
  const captured = { output: [] as string[], warning: [] as string[] };
  const previous = setDebugSink((text, kind) => captured[kind].push(text));
  onTestFinished(() => void setDebugSink(previous));
  return captured;
}
