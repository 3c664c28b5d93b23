// A back end for the conformance suite's `--backend`: `native` with vectors even in short launches. With `LANES`, it
// takes the instruction set that has no assembly, so that a sanitiser sees every access.
import { forcedNativeAccelerator } from '@tessamp/backend-native/internal';
import type { Accelerator } from '@tessamp/runtime';

export default function open(): Accelerator {
  const lanes = process.env.LANES ? (Number(process.env.LANES) as 4 | 8 | 16) : undefined;
  return forcedNativeAccelerator({ threads: 3, vectors: 1, cache: false, ...(lanes && { set: 'portable', lanes }) });
}
