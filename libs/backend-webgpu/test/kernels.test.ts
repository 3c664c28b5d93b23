// What C++ AMP allows and WGSL has no direct way to say.
import {
  type AcceleratorView,
  arrayView,
  atomicCompareExchange,
  atomicFetchAdd,
  atomicFetchMax,
  atomicFetchMin,
  extent,
  parallelForEach,
  UnsupportedFeatureError,
} from 'tessamp';
import { beforeAll, expect, it } from 'vitest';
import { openDevice } from '../src/device/open.js';
import { webgpuAccelerator } from '../src/index.js';
import { describeOnDevice, numbers } from './support.js';

const read = async (view: { toArrayAsync(): PromiseLike<Iterable<number>> }) => [...(await view.toArrayAsync())];

describeOnDevice('kernels', () => {
  let on: AcceleratorView;
  let limits: GPUSupportedLimits;
  beforeAll(async () => {
    const device = await openDevice();
    limits = device.limits;
    on = (await webgpuAccelerator({ device })).defaultView;
  });

  it('runs more than 65,535 tiles, along either dimension', async () => {
    for (const [rows, columns] of [
      [2, 131_074],
      [131_074, 2],
    ] as const) {
      // prettier-ignore
      const out = arrayView(extent(rows, columns), new Int32Array(rows * columns));
      parallelForEach(on, out.extent.tile(2, 2), () => [
        [out, columns, atomicFetchAdd],
        (t) => atomicFetchAdd(out.ref(t.global), (2 * t.tile[0] + t.local[0]) * columns + 2 * t.tile[1] + t.local[1]),
      ]);
      expect((await read(out)).findIndex((value, k) => value !== k)).toBe(-1);
    }
  });

  it('writes the last of more work-items than one row of workgroups holds, and nothing past it', async () => {
    const count = 65_536 * 256 + 1;
    const out = arrayView(new Int32Array(4));
    parallelForEach(on, extent(count), () => [
      [out, count, atomicFetchAdd],
      ([i]) => {
        if (i >= count - 2) atomicFetchAdd(out.ref(i - count + 2), 1);
      },
    ]);
    expect(await read(out)).toEqual([1, 1, 0, 0]);
  });

  it('runs thin domains, and any rank', async () => {
    const thin = arrayView(extent(30_001, 3), new Int32Array(90_003));
    parallelForEach(on, thin.extent, () => [[thin], ([i, j]) => thin.set(i, j, 3 * i + j)]);
    expect(await read(thin)).toEqual(numbers(90_003, (k) => k));
    const five = arrayView(extent(2, 3, 1, 5, 7), new Int32Array(210));
    parallelForEach(on, five.extent, () => [
      [five],
      (i) => five.set(i, ((i[0] * 3 + i[1] + i[2]) * 5 + i[3]) * 7 + i[4]),
    ]);
    expect(await read(five)).toEqual(numbers(210, (k) => k));
  });

  it('runs the deepest tile', async () => {
    const out = arrayView(extent(256, 1, 4), new Int32Array(1024));
    parallelForEach(on, out.extent.tile(64, 1, 2), () => [
      [out],
      (t) => {
        const cells = t.tileStatic('i32', 64, 2);
        cells.set(t.local[0], t.local[2], t.global[0] * 4 + t.global[2]);
        t.barrier.wait();
        out.set(t.global, cells.get(t.local[0] ^ 1, t.local[2] ^ 1));
      },
    ]);
    expect(await read(out)).toEqual(numbers(1024, (k) => k ^ 5));
  });

  it('reads one buffer as several types, atomically and plainly', async () => {
    const words = arrayView(new Int32Array([0, 0, 0, 0, 0, 0, 0x01020304, 0]));
    const [unsigned, floats, bytes, doubles] = [
      words.reinterpretAs('u32'),
      words.reinterpretAs('f32'),
      words.reinterpretAs('u8'),
      words.reinterpretAs('f64'),
    ];
    parallelForEach(on, extent(100), () => [
      [words, unsigned, floats, bytes, doubles, atomicFetchMin, atomicFetchMax, atomicFetchAdd],
      ([i]) => {
        atomicFetchMin(words.ref(0), 50 - i);
        atomicFetchMax(unsigned.ref(1), 50 - i);
        atomicFetchAdd(floats.ref(2), 0.5);
        if (i === 0) words.set(3, bytes.get(25));
        if (i === 1) doubles.set(2, 1 + 2 ** -52);
      },
    ]);
    expect(await read(words)).toEqual([-49, -1, 0x42480000, 3, 1, 0x3ff00000, 0x01020304, 0]);
  });

  it('never fails a compare-and-swap whose values are equal', async () => {
    const cells = arrayView(new Int32Array(1024).fill(7));
    parallelForEach(on, cells.extent, () => [
      [cells, atomicCompareExchange],
      (i) => atomicCompareExchange(cells.ref(i), { value: 7 }, i[0]),
    ]);
    expect(await read(cells)).toEqual(numbers(1024, (k) => k));
  });

  it.each([Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array])(
    'stores neighbours in one word of %o',
    async (Type) => {
      const data = Type.from(numbers(1003, (k) => k * 77 - 999));
      const expected = data.map((value, k) => (k >= 1 && k < 1002 ? value * 3 - 100 : value));
      const whole = arrayView(data);
      const inner = whole.section([1], extent(1001));
      parallelForEach(on, inner.extent, () => [[inner], (i) => inner.set(i, inner.get(i) * 3 - 100)]);
      expect(await read(whole)).toEqual([...expected]);
    },
  );

  it('keeps narrow tile memory small when it must', async () => {
    for (const length of [64, limits.maxComputeWorkgroupStorageSize]) {
      const out = arrayView(new Int32Array(64));
      parallelForEach(on, out.extent.tile(64), () => [
        [out, length],
        (t) => {
          const bytes = t.tileStatic('i8', length);
          bytes.set(length - 1 - t.local[0], t.local[0] * 5);
          t.barrier.wait();
          out.set(t.global, bytes.get(length - 64 + t.local[0]));
        },
      ]);
      expect(await read(out)).toEqual(numbers(64, (k) => (((63 - k) * 5) << 24) >> 24));
    }
  });

  it('takes more views than the device has bindings', async () => {
    const count = 2 * limits.maxStorageBuffersPerShaderStage + 2;
    const views = numbers(count, (k) => k).map((k) =>
      arrayView(new [Int32Array, Uint8Array, Float64Array][k % 3]!([k, 1, 2, 3, 4])),
    );
    const names = views.map((_, k) => `v${k}`);
    // More of them are written than there are bindings, so some are copied both ways.
    const body = names.slice(3).map((name, k) => `${name}.set(i, ${name}.get(i) + v${k % 3}.get(i));`);
    const kernel = new Function(...names, `return () => [[${names}], (i) => { ${body.join(' ')} }]`)(...views);
    parallelForEach(on, extent(5), kernel);
    parallelForEach(on, extent(5), kernel);
    for (const [k, view] of views.entries())
      expect(await read(view)).toEqual(k < 3 ? [k, 1, 2, 3, 4] : [k + 2 * (k % 3), 3, 6, 9, 12]);
  });

  it('waits at barriers that tile memory and writable global memory control', async () => {
    const state = arrayView(new Int32Array([3, 0, 5, ...numbers(24, () => 0)]));
    parallelForEach(on, extent(24).tile(8), () => [
      [state],
      (t) => {
        const left = t.tileStatic('i32', 1);
        let rounds = 0;
        if (t.local[0] === 7) left.set(0, state.get(t.tile[0]));
        t.barrier.wait();
        outer: while (true) {
          for (let k = 0; k < 2; k++) {
            if (left.get(0) === 0) break outer;
            t.barrier.wait();
            if (t.local[0] === rounds) left.set(0, left.get(0) - 1);
            rounds++;
            t.barrier.wait();
          }
        }
        if (state.get(t.tile[0]) > 4) t.barrier.wait();
        for (let k = 0; k < 8; k++) if (k === t.local[0] && k % 2 === 1) return;
        state.set(3 + t.global[0], rounds);
      },
    ]);
    expect((await read(state)).slice(3)).toEqual(numbers(24, (k) => (k % 2 ? 0 : [3, 0, 5][k >> 3]!)));
  });

  it('shows a tile its own global writes after a barrier', async () => {
    const [cells, out] = [arrayView(new Int32Array(512)), arrayView(new Int32Array(512))];
    parallelForEach(on, out.extent.tile(256), () => [
      [cells, out],
      (t) => {
        cells.set(t.global, t.global[0]);
        t.barrier.wait();
        out.set(t.global, cells.get(t.global[0] ^ 255));
      },
    ]);
    expect(await read(out)).toEqual(numbers(512, (k) => k ^ 255));
  });

  it('runs a switch and a run of early returns that are longer than WGSL can nest', async () => {
    const out = arrayView(new Int32Array(160));
    const each = (text: (k: number) => string) =>
      numbers(160, (k) => k)
        .map(text)
        .join('\n');
    for (const body of [
      `switch (i) { ${each((k) => `case ${k}: out.set(i, ${k * k}); break;`)} }`,
      each((k) => `if (i === ${k}) return void out.set(i, ${k * k});`),
      `${each((k) => `if (i === ${k}) out.set(i, ${k * k}); else`)} {}`,
      `let odd = -1, square = 0; ${each((k) => `if (i === ${k}) return void out.set(i, square); square += odd += i >= 0 ? 2 : i;`)}`,
    ]) {
      out.discardData();
      parallelForEach(on, out.extent, new Function('out', `return () => [[out], ([i]) => { ${body} }]`)(out));
      expect(await read(out)).toEqual(numbers(160, (k) => k * k));
    }
  });

  it('names the limit when votes leave no room for tile memory', () => {
    const length = limits.maxComputeWorkgroupStorageSize / 4;
    const out = arrayView(new Int32Array(4));
    const launch = () =>
      parallelForEach(on, out.extent.tile(4), () => [
        [out, length],
        (t) => {
          const cells = t.tileStatic('i32', length);
          cells.set(t.local, 1);
          t.barrier.wait();
          if (cells.get(0) > 0) t.barrier.wait();
          out.set(t.global, cells.get(1));
        },
      ]);
    expect(launch).toThrow(UnsupportedFeatureError);
    expect(launch).toThrow(/maxComputeWorkgroupStorageSize/);
  });
});
