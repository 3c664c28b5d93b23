// What WGSL allows a driver to do, and ours happen not to. Each test edits the shaders to act as such a driver would.
import fc from 'fast-check';
import { type AcceleratorView, arrayView, extent, parallelForEach, parallelForEachAsync } from 'tessamp';
import { expect, it } from 'vitest';
import { webgpuAccelerator } from '../src/index.js';
import { describeOnDevice, editingDevice, numbers } from './support.js';

const viewOf = async (device: GPUDevice) => (await webgpuAccelerator({ device })).defaultView;

/** Old Mesa: one count for all loops, after which none goes round again. */
function limitLoops(code: string): string {
  let loops = 0;
  const counted = code.replace(/^ *(loop|for \(.*\)) \{$/gm, (header) => {
    const again = `again${loops++}`;
    return `var ${again} = false; ${header} if ${again} && passes_ >= 65535 { break; } ${again} = true; passes_++;`;
  });
  return `${counted}\nvar<private> passes_: i32;`;
}

/** Quotients and inverse roots that are up to two units out, and an `fma` that rounds twice. */
function roughen(code: string): string {
  const edited = code
    .replace(/1f \/ divisor|a \/ b\b/g, 'rough($&)')
    .replace(/\b(inverseSqrt|sqrt)\((\w+)\)/g, 'rough($&)')
    .replace(/\bfma\(/g, 'unfused(');
  return `${edited}
fn rough(x: f32) -> f32 {
  let bits = bitcast<u32>(x);
  return select(x, bitcast<f32>(bits + ((bits * 2654435761u) >> 16u) % 5u - 2u), (bits << 1u) - 0x02000000u < 0xfc000000u);
}
fn unfused(a: f32, b: f32, c: f32) -> f32 { return bitcast<f32>(bitcast<u32>(a * b) | launch.zero) + c; }`;
}

/** The most bytes that the variables of one function take. */
function variableBytes(code: string): number {
  const bytesOf = (declaration: string) =>
    (declaration.includes('vec2u') ? 8 : 4) * Number(/, (\d+)>/.exec(declaration)?.[1] ?? 1);
  const perFunction = code.split(/^fn /m).map((fn) => [...fn.matchAll(/\bvar \w+[^;]*/g)].map(([one]) => bytesOf(one)));
  return Math.max(...perFunction.map((sizes) => sizes.reduce((a, b) => a + b, 0)));
}

describeOnDevice('a driver that ends long loops', () => {
  async function hash(on: AcceleratorView, outer: number, inner: number) {
    const [counts, out] = [arrayView(Int32Array.of(outer, inner)), arrayView(new Int32Array(1))];
    await parallelForEachAsync(on, out.extent, () => [
      [counts, out],
      (i) => {
        let total = 0;
        for (let j = 0; j < counts.get(0); j++) for (let k = 0; k < counts.get(1); k++) total = (total + k + 1) | 0;
        out.set(i, total);
      },
    ]);
    return (await out.toArrayAsync())[0];
  }

  it('fails the launches that it cut short, and no others', async () => {
    const on = await viewOf(await editingDevice(limitLoops));
    expect(await hash(on, 1, 60_000)).toBe((60_000 * 60_001) / 2);
    await expect(hash(on, 1, 65_600)).rejects.toThrow(/after 65,535 passes[^]*Update the driver/);
    await expect(hash(on, 300, 300)).rejects.toThrow(/after 65,535 passes/);
    expect(await hash(on, 2, 3)).toBe(12);
  });

  it('is not what a sound driver is taken for', async () => {
    const shaders: string[] = [];
    const on = await viewOf(await editingDevice((code) => (shaders.push(code), code)));
    expect(await hash(on, 300, 300)).toBe(300 * 45_150);
    expect(shaders.at(-1)).not.toContain('atomic');
  });
});

describeOnDevice('a driver that estimates quotients and roots', () => {
  async function divide(pairs: number[][]) {
    let edited = '';
    const on = await viewOf(await editingDevice((code) => (edited = roughen(code)), true));
    const data = arrayView(extent(pairs.length, 2), new Float32Array(pairs.flat()));
    parallelForEach(on, extent(pairs.length), () => [
      [data],
      ([i]) => {
        const [x, y] = [data.get(i, 0), data.get(i, 1)];
        data.set(i, 0, x / y);
        data.set(i, 1, Math.sqrt(y));
      },
    ]);
    const results = await data.toArrayAsync();
    expect(edited).toMatch(/inverse = rough\([^]*inverse = rough\(/);
    return pairs.map((_, k) => [results[2 * k]!, results[2 * k + 1]!]);
  }
  const expected = ([x, y]: number[]) => [Math.fround(x! / y!), Math.fround(Math.sqrt(y!))];

  it('gives exact ones exactly, at any scale, and special ones as JavaScript does', async () => {
    const [factor, scale] = [fc.integer({ min: 1, max: 4095 }), fc.integer({ min: -100, max: 100 })];
    const samples = fc.sample(fc.noBias(fc.tuple(factor, factor, scale)), 20_000);
    const quotients = samples.map(([q, b, e]) => [-q * b * 2 ** e, b * 2 ** e]);
    const squares = samples.map(([q, , e]) => [0, q * q * 4 ** (e >> 1)]);
    const special = [[0, 0], [-0, 4], [5, 0], [Infinity, 4], [3, Infinity], [-4, -1], [3e38, 0.25], [NaN, 1], [2 ** 127, 2 ** 126]]; // prettier-ignore
    const pairs = [...quotients, ...squares, ...special];
    const results = await divide(pairs);
    // The first pairs' divisors have no exact root.
    const isRight = (pair: number[], k: number) =>
      expected(pair).every((x, j) => Object.is(x, results[k]![j]) || (j === 1 && k < quotients.length));
    expect(pairs.filter((pair, k) => !isRight(pair, k))).toEqual([]);
  });

  it('gives the others within a unit, and nearly always the nearest', async () => {
    const any = fc.tuple(fc.integer({ min: 2 ** 23, max: 2 ** 24 - 1 }), fc.integer({ min: -80, max: 30 }));
    const pairs = fc.sample(fc.noBias(fc.tuple(any, any)), 20_000).map((pair) => pair.map(([m, e]) => m * 2 ** e));
    const errors = (await divide(pairs)).flatMap((row, k) =>
      row.map((x, j) => Math.abs(x / expected(pairs[k]!)[j]! - 1)),
    );
    expect(errors.filter((error) => error > 2 ** -23)).toEqual([]);
    expect(errors.filter((error) => error > 0).length).toBeLessThan(10);
  });
});

describeOnDevice('a driver that simplifies floats', () => {
  // Lavapipe does so by itself, and CI runs this file there too.
  it('cannot cancel infinities', async () => {
    const on = (await webgpuAccelerator()).defaultView;
    const values = [Infinity, -Infinity, NaN, 0, 3];
    const [x, out] = [arrayView(new Float32Array(values)), arrayView(extent(values.length, 7), 'f32')];
    const kernel = () =>
      [
        [x, out],
        ([i]) => {
          const a = x.get(i);
          let least = Infinity;
          for (let k = 0; k < 1; k++) least = Math.min(least, x.get(i + k));
          out.set(i, 0, a - a);
          out.set(i, 1, a + -a);
          out.set(i, 2, -a + a);
          out.set(i, 3, Infinity - least);
          out.set(i, 4, a * 2 + a * -2);
          for (let k = 0; k < 1; k++) out.set(i, 5, x.get(i + k) - a);
          for (let k = 0; k < 1; k++) out.set(i, 6, x.get(i + k) / a);
        },
      ] satisfies [unknown[], (i: Iterable<number> & [number]) => void];
    parallelForEach(on, x.extent, kernel as never);
    const actual = [...(await out.toArrayAsync())];
    values.forEach((_, i) => kernel()[1]([i]));
    expect(actual).toEqual([...out.toArray()]);
  });
});

describeOnDevice("a driver with WGSL's least room for variables", () => {
  const strict = (code: string) => (variableBytes(code) > 8192 ? 'too many variables' : code);

  it('runs local arrays of every width up to the limit of 65,536 bytes', async () => {
    const on = await viewOf(await editingDevice(strict));
    // The arrays of these work-items are more than one buffer holds, so the launch is also sliced.
    const out = arrayView(extent(2, 1100), 'i32');
    parallelForEach(on, out.extent, () => [
      [out],
      ([row, column]) => {
        const [words, bytes] = [new Int32Array(12_000), new Uint8Array(9001)];
        const [doubles, few] = [new Float64Array(1025), new Int32Array(4)];
        for (let k = 0; k < 4; k++) {
          words[11_999 - 3000 * k] = column + k;
          bytes[9000 - k] = column + k;
          doubles[1024 - k] = row + 2 ** 40;
          few[k] = k;
        }
        const sum = words[11_999 - 3000 * row]! + bytes[9000 - row]! + words[column]! + few[row]!;
        out.set(row, column, sum + (doubles[1024 - row]! - 2 ** 40));
      },
    ]);
    const expected = numbers(2200, (k) => {
      const [row, column] = [Math.floor(k / 1100), k % 1100];
      return column + row + ((column + row) & 255) + 2 * row;
    });
    expect([...(await out.toArrayAsync())]).toEqual(expected);
  });

  it('reports an index past the end of such an array', async () => {
    const on = await viewOf(await editingDevice(strict));
    const out = arrayView(new Int32Array([5, 3000]));
    const launch = parallelForEachAsync(on, out.extent, () => [
      [out],
      (i) => {
        const cells = new Int32Array(3000);
        cells[out.get(i)] = 1;
        out.set(i, cells[5]!);
      },
    ]);
    await expect(launch).rejects.toThrow('Index (3000) is out of range for `cells`');
  });
});
