// Other JavaScript libraries that have some of the algorithms. Each is loaded when a workload first needs it.
import { createRequire } from 'node:module';
import type * as Jax from '@jax-js/jax';
import type * as Tfjs from '@tensorflow/tfjs-core';

interface FftJs {
  transform(output: ArrayLike<number>, input: ArrayLike<number>): void;
}

const require = createRequire(import.meta.url);

export async function tfjs(): Promise<typeof Tfjs> {
  const tf = require('@tensorflow/tfjs-core') as typeof Tfjs;
  require('@tensorflow/tfjs-backend-wasm');
  await tf.setBackend('wasm');
  return tf;
}

export async function jax(): Promise<typeof Jax> {
  // It names this class, which Node 20 lacks, when it tests an array's type.
  (globalThis as { Float16Array?: unknown }).Float16Array ??= class extends Uint16Array {};
  const library = await import('@jax-js/jax');
  await library.init('wasm');
  library.defaultDevice('wasm');
  return library;
}

export function fftJs(length: number): FftJs {
  // A fresh copy sees one kind of array, as it would in a program, and the engine compiles it for that.
  delete require.cache[require.resolve('fft.js')];
  return new (require('fft.js') as new (length: number) => FftJs)(length);
}
