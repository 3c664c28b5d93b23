// Kernels that are split into several functions, against the reference accelerator.
import { explain } from 'tessamp';
import { expect, test } from 'vitest';
import { expectSameAsReference, failureOf, filled, LAUNCHERS, one, zeros } from './support.js';

const repeat = (count, line) => Array.from({ length: count }, (_, k) => line(k)).join('\n');
const kernelOf = (parameter, text, scope) =>
  new Function(...Object.keys(scope), `return () => [[${Object.keys(scope)}], (${parameter}) => { ${text} }]`)(
    ...Object.values(scope),
  );
const table = () => filled(Int32Array, [256], (word) => word & 255);

/** Values, variables and every kind of exit cross between the pieces, from inside a loop. */
const tangle = (count) => `
  const first = Math.fround(data.get(i)) * 0.5; let s = i, x = 0;
  rounds: for (let round = 0; round < 3; round++) {
    ${repeat(count, (k) => `s = data.get(s ^ ${k & 255} ^ round); x = ((x * 0.5 + first) * 0.25 - 3) * 0.75 + 1;
      ${k % 40 === 7 ? `if (s === ${k & 255}) ${['continue rounds', 'break rounds', 'return'][k % 3]};` : ''}`)}
  }
  out.set(i, s + x);`; // prettier-ignore

const functionsOf = (text) => {
  const scope = { data: table(), out: zeros(Float32Array, 203) };
  return explain(one, scope.out.extent, kernelOf('[i]', text, scope))
    .code.split('(func')
    .slice(1);
};

test.each([
  ['on vectors', 280, /v128/],
  ['in scalar code', 700, /^(?![^]*v128)/],
])('a large kernel runs %s', async (_, count, pattern) => {
  await expectSameAsReference(async (launch) => {
    const out = zeros(Float32Array, 203);
    await launch(out.extent, kernelOf('[i]', tangle(count), { data: table(), out }));
    return [out];
  });
  const functions = functionsOf(tangle(count));
  expect(functions.join()).toMatch(pattern);
  expect(functions.length).toBeGreaterThan(5);
  expect(Math.max(...functions.map((text) => text.split('\n').length))).toBeLessThan(3000);
});

test('a tile keeps its barriers, and a failure is reported from any piece', async () => {
  const turn = (k) =>
    `cells.set(l, s); t.barrier.wait(); s = cells.get((l + ${k}) & 7) ^ data.get(s); t.barrier.wait();`;
  const text = `const [l] = t.local, cells = t.tileStatic('i32', 8); let s = t.global[0];
    ${repeat(200, turn)} out.set(t.global, s + data.get(mask + l));`;
  await expectSameAsReference(async (launch) => {
    const out = zeros(Int32Array, 16);
    await launch(out.extent.tile(8), kernelOf('t', text, { data: table(), out, mask: 127 }));
    return [out];
  });
  const out = zeros(Int32Array, 8);
  const failing = LAUNCHERS['one thread'](out.extent.tile(8), kernelOf('t', text, { data: table(), out, mask: 249 }));
  expect((await failureOf(failing)).message).toContain('Index (256)');
});
