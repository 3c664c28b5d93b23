// Kernels that are too long for gpu.js to compile, against the same text run as JavaScript.
import { arrayView, atomicFetchAdd, explain, extent, parallelForEach } from 'tessamp';
import { afterAll, expect, test } from 'vitest';
import { gpujsAccelerator } from '../src/index.js';

const accelerator = gpujsAccelerator({ mode: 'cpu' });
const on = accelerator.defaultView;
afterAll(() => accelerator.dispose());

const repeat = (count, line) => Array.from({ length: count }, (_, k) => line(k)).join('\n');
const data = arrayView(Uint8Array.from({ length: 256 }, (_, k) => k * 37));
const kernelOf = (text, out) =>
  new Function('data', 'out', `return () => [[data, out], ([i]) => { ${text} }]`)(data, out);
const loops = (count) =>
  `let s = i; ${repeat(count, (k) => `for (let j = 0; j < 2; j++) s = data.get((s + j + ${k}) & 255);`)}`;

function check(text, Data = Float64Array, view = on) {
  const [out, expected] = [arrayView(new Data(3)), arrayView(new Data(3))];
  parallelForEach(view, out.extent, kernelOf(text, out));
  for (let i = 0; i < 3; i++) kernelOf(text, expected)()[1]([i]);
  expect(out.toArray()).toEqual(expected.toArray());
}

test('a long kernel gives gpu.js short code, with binary64 too', () => {
  const text = `${loops(1200)} out.set(i, s / 7);`;
  check(text);
  const out = arrayView(extent(3), 'f64');
  expect(explain(on, out.extent, kernelOf(text, out)).code.match(/for \(/g).length).toBeLessThan(20);
});

test('it may store narrow integers', () => check(`${loops(1200)} out.set(i, s * 300);`, Int16Array));

test('it may keep a local array in memory', () => {
  const cell = (k) => `cells[(i * ${k}) % 400]`;
  check(`const cells = new Int32Array(400); ${cell(3)} = 7 + i; ${cell(5)} = 9; let t = ${cell(3)};
    if (t === 1) { ${loops(1200)} t = s; } out.set(i, t);`);
});

test('it may scatter, and its failure names the right access', () => {
  // No work-item takes the long branch, which every row of a resumable pass would run again.
  const text = `let t = data.get(data.get(i) + 1); if (t === 1) { ${loops(1200)} t = s; } out.set(2 - i, t);`;
  check(text);
  const out = arrayView(new Float64Array(2));
  expect(() => parallelForEach(on, extent(3), kernelOf(text, out))).toThrow('Index (2) is out of range for `out`');
});

test("it may use an atomic's result", () => {
  const cells = arrayView(Int32Array.of(-5, -6, -7));
  const text = `let t = add(cells.ref(i), 1); if (t === 1) { ${loops(1200)} t = s; } cells.set(i, 10 * t);`;
  const list = 'data, cells, add';
  const kernel = new Function(list, `return () => [[${list}], ([i]) => { ${text} }]`)(data, cells, atomicFetchAdd);
  parallelForEach(on, cells.extent, kernel);
  expect([...cells.toArray()]).toEqual([-50, -60, -70]);
});

test('expressions that it merely repeats take no registers', () => {
  const again = repeat(500, (k) => `t ^= Math.imul(data.get(${k % 256}) + i, data.get(i) + ${k});`);
  check(`let t = 0; ${again} ${loops(1200)} t += s; ${again} out.set(i, t);`);
});

test('in webasm mode, kernels with one interpreter keep their own bytecode', () => {
  using webasm = gpujsAccelerator({ mode: 'webasm' });
  for (const seed of [1, 2]) check(`${loops(1200)} out.set(i, s + ${seed});`, Float32Array, webasm.defaultView);
});

test('one that also keeps too many values at once is refused', () => {
  const text = `${repeat(500, (k) => `const v${k} = data.get(i) * ${k + 2};`)} ${loops(1200)}
    ${repeat(500, (k) => `s ^= v${k};`)} out.set(i, s);`;
  const out = arrayView(new Int32Array(3));
  expect(() => parallelForEach(on, out.extent, kernelOf(text, out))).toThrow(/keeps about \d+ values at once/);
});
