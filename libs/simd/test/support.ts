import { forcedNativeAccelerator } from '@tessamp/backend-native/internal';
import { referenceAccelerator } from '@tessamp/backend-reference';
import { wasmAccelerator } from '@tessamp/backend-wasm';
import { arrayView, extent, KernelError, parallelForEach, parallelForEachAsync } from 'tessamp';
import { expect, inject } from 'vitest';

export const one = wasmAccelerator({ threads: 1 }).defaultView;
export const many = wasmAccelerator({ threads: 3 }).defaultView;
const reference = referenceAccelerator().defaultView;

/** A background launch goes to the workers at once, where a blocking one would first wait for them to be worth it. */
export const WASM_LAUNCHERS = {
  'one thread': async (domain, kernel) => parallelForEach(one, domain, kernel),
  workers: async (domain, kernel) => await parallelForEachAsync(many, domain, kernel),
};

/** TESSAMP_NATIVE chooses other settings, such as `{"set":"portable","lanes":16,"compiler":"clang"}`. */
function nativeLaunchers() {
  if (inject('skipsNative')) return {};
  const settings = { threads: 2, vectors: 2, cache: false, ...JSON.parse(process.env.TESSAMP_NATIVE ?? '{}') };
  const native = forcedNativeAccelerator(settings).defaultView;
  return { native: async (domain, kernel) => parallelForEach(native, domain, kernel) };
}

export const LAUNCHERS = { ...WASM_LAUNCHERS, ...nativeLaunchers() };

/** `job(launch)` gives the views that it wrote. Gives their contents. */
export async function expectSameAsReference(job) {
  const contents = async (launch) => (await job(launch)).map((view) => Array.from(view.toArray()));
  const expected = await contents(async (domain, kernel) => parallelForEach(reference, domain, kernel));
  for (const [name, launch] of Object.entries(LAUNCHERS)) {
    const actual = await contents(launch);
    for (const [n, values] of expected.entries()) {
      const at = values.findIndex((value, k) => !Object.is(value, actual[n][k]));
      expect(at < 0 ? 'equal' : `${name}: output ${n}[${at}] is ${actual[n][at]}, not ${values[at]}`).toBe('equal');
    }
  }
  return expected;
}

export async function failureOf(launching) {
  const failure = await launching.then(
    () => undefined,
    (error) => error,
  );
  expect(failure).toBeInstanceOf(KernelError);
  return failure;
}

/** A view filled with `value(random)`, where `random` is the same stream of 32-bit words on every run. */
export function filled(Type, lengths, value = (word) => word, seed = 1) {
  const data = new Type(lengths.reduce((size, length) => size * length));
  for (let k = 0; k < data.length; k++) {
    seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
    data[k] = value((seed ^ (seed >>> 15)) >>> 0, k);
  }
  return arrayView(extent(...lengths), data);
}

export const zeros = (Type, ...lengths) => filled(Type, lengths, () => 0);
export const reals = (...lengths) => filled(Float32Array, lengths, (word) => word / 2 ** 31 - 1);
