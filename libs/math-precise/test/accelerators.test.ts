// The host, `reference` and `wasm` run one source, and must give the same bits.
import { oracles, sampleInputs } from '@tessamp/ulp';
import fc from 'fast-check';
import { arrayView, extent, openAccelerator, parallelForEach, preciseMath } from 'tessamp';
import { describe, expect, test } from 'vitest';
import closeCalls from './close-calls.json' with { type: 'json' };
import ties from './ties.json' with { type: 'json' };

const { seed } = fc.readConfigureGlobal();

/** Kernels have no rest arguments and no computed keys, so each shape of function gets a kernel's text. */
function kernelFor(f, arity, keys, input, output) {
  const args = Array.from({ length: arity }, (_, k) => `input.get(${arity} * i + ${k})`);
  const stores = keys.map((key, k) => `output.set(${keys.length} * i + ${k}, ${key});`);
  const source = `() => [[f, input, output], ([i]) => { const result = f(${args}); ${stores.join(' ')} }]`;
  return new Function('f', 'input', 'output', `return ${source}`)(f, input, output);
}

describe.each(['reference', 'wasm'])('%s gives the bits of the host', (acceleratorName) => {
  test.each(Object.keys(preciseMath))('for %s', async (name) => {
    const f = preciseMath[name];
    const base = name in oracles ? name : name.slice(0, -1);
    const rare = [...(closeCalls[base] ?? []), ...(ties[base] ?? [])].map((args) => [args].flat());
    const format = base === name ? 'f64' : 'f32';
    const inputs = [...sampleInputs(oracles[base], { format, samples: 300, seed }), ...rare];
    const results = inputs.map((args) => f(...args));
    const kind = typeof results[0];
    const keys =
      kind === 'object'
        ? Object.keys(results[0]).map((key) => `result.${key}`)
        : [kind === 'boolean' ? 'result ? 1 : 0' : 'result'];

    const input = arrayView(Float64Array.from(inputs.flat()));
    const output = arrayView(new Float64Array(inputs.length * keys.length));
    const accelerator = await openAccelerator(acceleratorName);
    parallelForEach(
      accelerator.defaultView,
      extent(inputs.length),
      kernelFor(f, inputs[0].length, keys, input, output),
    );

    const expected = results.flatMap((result) => (kind === 'object' ? Object.values(result) : Number(result)));
    expect([...output.toArray()]).toEqual(expected);
  });
});
