// Runs a kernel as compiled, again after the clean-up passes, and as plain JavaScript.
import { referenceAccelerator } from '@tessamp/backend-reference';
import { inlineCalls, simplify, validate } from '@tessamp/ir';
import { backendOf } from '@tessamp/runtime/internal';
import { Accelerator, arrayView, CompileError, extent, parallelForEach } from 'tessamp';
import { expect } from 'vitest';

function accelerator(transform, emulatesDoublePrecision = false) {
  const backend = backendOf(referenceAccelerator({ seed: 1 }));
  Object.assign(backend.capabilities, { emulatesDoublePrecision });
  const compile = backend.compile.bind(backend);
  backend.compile = (kernel) => {
    validate(kernel);
    const transformed = { ...kernel, body: transform(kernel.body) };
    validate(transformed);
    return compile(transformed);
  };
  return new Accelerator(backend).defaultView;
}

export const asCompiled = accelerator((body) => body);
/** It gets the code that a GPU would, which avoids binary64. */
export const emulating = accelerator((body) => body, true);
export const simplified = accelerator((body) => simplify(inlineCalls(body)));

/** What `make(out)`'s kernel leaves in `out`, which both pipelines must agree on. */
export function run(type, length, make, domain = extent(length)) {
  const [first, second] = [asCompiled, simplified].map((on) => runOn(on, type, length, make, domain));
  expect(second).toEqual(first);
  return first;
}

export function runOn(on, type, length, make, domain = extent(length)) {
  using out = arrayView(extent(length), type);
  for (let k = 0; k < length; k++) out.set(k, 0);
  parallelForEach(on, domain, make(out));
  return [...out.toArray()];
}

export function runAsJavaScript(type, length, make) {
  using out = arrayView(extent(length), type);
  for (let k = 0; k < length; k++) out.set(k, 0);
  const [, body] = make(out)();
  for (const index of out.extent.indices()) body(index);
  return [...out.toArray()];
}

/** Checks `f(0)` to `f(length - 1)` in a kernel against JavaScript. */
export function agrees(f, type = 'i32', length = 24) {
  const make = (out) => () => [[out, f], ([i]) => out.set(i, f(i))];
  expect(run(type, length, make)).toEqual(runAsJavaScript(type, length, make));
}

export function compileError(kernel, domain = extent(4)) {
  try {
    parallelForEach(asCompiled, domain, kernel);
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
  throw new Error('The kernel compiled.');
}

/** A function from source text, which no test transform can rewrite. */
export function verbatim(text, scope = {}) {
  return new Function(...Object.keys(scope), `return (${text})`)(...Object.values(scope));
}
