// A page with no bundler and no import map.
export default async function ({ accelerators, withoutSharedArrayBuffer }) {
  if (withoutSharedArrayBuffer) delete globalThis.SharedArrayBuffer;
  if (accelerators.includes('gpujs')) await import('/gpu.js');
  const { algorithms, arrayView, extent, openAccelerator, parallelForEachAsync, preciseMath } =
    await import('/standalone.js');
  const outcomes = {};
  for (const name of accelerators) {
    const accelerator = await openAccelerator(name, name === 'wasm' ? { threads: 2 } : undefined);
    // On `wasm`, long enough to go to workers.
    const [v, steps] = [arrayView(extent(name === 'wasm' ? 2 ** 18 : 64), 'i32'), 200];
    const kernel = () => [
      [v, steps, preciseMath],
      ([i]) => {
        let count = preciseMath.floorf(v.get(i));
        for (let k = 0; k < steps; k++) count += (i + k) & 1;
        v.set(i, count);
      },
    ];
    try {
      for (let round = 0; round < 4; round++) await parallelForEachAsync(accelerator.defaultView, v.extent, kernel);
      const mean = (await algorithms.sum(v, { accelerator })) / v.extent.size;
      const failure = await parallelForEachAsync(accelerator.defaultView, v.extent, () => [
        [v],
        ([i]) => v.set(i + 1, 0),
      ]).catch(String);
      outcomes[name] = `${accelerator.description}: ${mean}. ${failure}`;
    } catch (error) {
      outcomes[name] = error.message;
    }
  }
  return outcomes;
}
