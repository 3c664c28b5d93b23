import { sampleInputs } from '@tessamp/ulp';
import { javascriptMath32 } from '@tessamp/math-fast/internal';
import { javascriptMath64 } from '@tessamp/math-precise/internal';
import { openAccelerator, preciseMath } from 'tessamp';
import { describe, expect, it } from 'vitest';
import { LIBRARIES } from '../../src/math/libraries.js';
import { callOnDevice } from '../../src/math/on-device.js';

const named = (subjects) => subjects.map((subject) => [`${subject.name} in ${subject.format}`, subject]);
const inputsOf = ({ oracle, format }) => sampleInputs(oracle, { format, samples: 200, seed: 1 });

describe.each(['reference', 'wasm'])('on %s', async (name) => {
  const on = (await openAccelerator(name)).defaultView;

  it.each(named(LIBRARIES.fast()))("fast %s gives the host's bits", async (_, subject) => {
    const inputs = inputsOf(subject);
    expect(await callOnDevice(on, subject, inputs)).toEqual(inputs.map((args) => subject.f(...args)));
  });

  it.each(named(LIBRARIES.Math()))("Math's %s is the library's function", async (_, subject) => {
    const inputs = inputsOf(subject).filter(([x]) => subject.name !== 'pow' || Math.abs(x) !== 1);
    const { name, format } = subject;
    const onHost =
      format === 'f32'
        ? (javascriptMath32[name] ?? preciseMath[`${name}f`])
        : (javascriptMath64[name] ?? preciseMath[name]);
    expect(await callOnDevice(on, subject, inputs)).toEqual(inputs.map((args) => onHost(...args)));
  });
});
