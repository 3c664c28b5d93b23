// The math libraries on the device. `TESSAMP_ALL_MATH=1` checks every precise function, which a software driver
// takes minutes to compile.
import { oracles, sampleInputs } from '@tessamp/ulp';
import { type AcceleratorView, arrayView, explain, fastMath, parallelForEach, preciseMath } from 'tessamp';
import { beforeAll, expect, it } from 'vitest';
import { LIBRARIES } from '../../../apps/conformance/src/math/libraries.js';
import { callOnDevice } from '../../../apps/conformance/src/math/on-device.js';
import closeCalls from '../../math-precise/test/close-calls.json' with { type: 'json' };
import { webgpuAccelerator } from '../src/index.js';
import { describeOnDevice } from './support.js';

const ALL = !!process.env['TESSAMP_ALL_MATH'];
const SOME = ['sin f64', 'pow f64', 'lgamma f64', 'remquo f64', 'fma f32', 'exp f32', 'nextafter f32'];
const precise = LIBRARIES.precise()
  .map((subject) => [`${subject.name} ${subject.format}`, subject] as const)
  .filter(([name]) => ALL || SOME.includes(name));

describeOnDevice('math', () => {
  let on: AcceleratorView;
  beforeAll(async () => void (on = (await webgpuAccelerator()).defaultView));

  it.each(precise)("precise %s gives the host's bits", async (_, subject) => {
    const drawn = sampleInputs(subject.oracle, { format: subject.format, seed: 1, samples: ALL ? 4000 : 300 });
    // These take the accurate path, and an exact tie takes its wide arithmetic.
    const close = (closeCalls as Record<string, (number | number[])[]>)[subject.name] ?? [];
    const inputs = [...drawn, ...close.map((args) => [args].flat()), ...(subject.name === 'pow' ? [[10, 23]] : [])];
    expect(await callOnDevice(on, subject, inputs)).toEqual(inputs.map((args) => subject.f(...(args as never[]))));
  });

  it('mixes precise calls with barriers and binary64 tile memory', async () => {
    const values = Float64Array.from({ length: 16 }, (_, k) => k / 3);
    const [input, out, { exp, log }] = [arrayView(values), arrayView(new Float64Array(16)), preciseMath];
    parallelForEach(on, out.extent.tile(8), () => [
      [input, out, exp, log],
      (t) => {
        const cells = t.tileStatic('f64', 8);
        cells.set(t.local, exp(input.get(t.global)));
        t.barrier.wait();
        out.set(t.global, log(cells.get(t.local[0] ^ 1) + 0.1));
      },
    ]);
    expect(await out.toArrayAsync()).toEqual(values.map((_, k) => log(exp(values[k ^ 1]!) + 0.1)));
  });

  it('gives the same bits before and after a kernel earns its own copies of the routines', async () => {
    const f = (x) => ((((x * x + 0.1) * x - 0.2) * x + 0.3) / (x + 0.4) + x) * 0.7;
    const shaders: string[] = [];
    for (const length of [4, 2 ** 13]) {
      const values = Float64Array.from({ length }, (_, k) => k / 3);
      const view = arrayView(values.slice());
      const kernel = () => [[view, f], (i) => view.set(i, f(view.get(i)))];
      parallelForEach(on, view.extent, kernel);
      expect(await view.toArrayAsync()).toEqual(values.map(f));
      shaders.push(explain(on, view.extent, kernel).code);
    }
    expect(shaders.map((code) => code.match(/= soft_multiply/g)!.length)).toEqual([1, 4]);
  });

  // WGSL's bounds, as an error relative to the larger of the result and a floor.
  it.each([
    ['sin', 2 ** -11, 1],
    ['cos', 2 ** -11, 1],
    ['exp', 2 ** -15, 0],
    ['exp2', 2 ** -15, 0],
    ['log', 2 ** -21, 1],
    ['log2', 2 ** -21, 1],
    ['rsqrt', 2 ** -21, 0],
    ['sinh', 2 ** -15, 0],
    ['cosh', 2 ** -15, 0],
    ['tanh', 2 ** -18, 0],
    ['pow', 2 ** -13, 0],
    ['tan', 2 ** -20, 0],
    ['asin', 2 ** -20, 0],
    ['acos', 2 ** -20, 0],
    ['atan', 2 ** -20, 0],
    ['atan2', 2 ** -20, 0],
    ['log10', 2 ** -20, 0],
    ['fmod', 0, 0],
    ['round', 0, 0],
  ] as const)('fast %s keeps its bound and every special case', async (name, error, floor) => {
    const subject = { f: fastMath[name], oracle: oracles[name], format: 'f32' as const };
    const options = { format: 'f32', seed: 1, samples: 1000 } as const;
    const tiny = (x: number) => x !== 0 && Math.abs(x) < 2 ** -125;
    const inputs = [
      ...sampleInputs(subject.oracle, options),
      ...sampleInputs(subject.oracle, { ...options, range: [-20, 20] }),
    ].filter((args) => !args.some((x) => tiny(x) || (Math.abs(x) > 2 ** 125 && name === 'atan2')));
    const results = (await callOnDevice(on, subject, inputs)) as number[];
    const wrong = inputs.flatMap((args, k) => {
      const [actual, expected] = [results[k]!, (subject.f as (...args: number[]) => number)(...args)];
      const exact =
        !Number.isFinite(expected) ||
        expected === 0 ||
        args.every((x) => x === 0 || (Math.abs(x) === 1 && expected === 1));
      const close = !exact && Math.abs(actual - expected) <= error * Math.max(Math.abs(expected), floor);
      return Object.is(actual, expected) || close || tiny(expected) ? [] : [[...args, actual, expected]];
    });
    expect(wrong.slice(0, 5)).toEqual([]);
  });
});
