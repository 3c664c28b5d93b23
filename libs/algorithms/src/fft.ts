// Fourier transforms. A length whose prime factors are 2, 3 and 5 takes Stockham's passes, which need no reordering.
// Any other becomes a convolution of such a length, by Bluestein's method.
import type { Readable, Writable } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import { AmpError, type ElementType, kernelFunction } from '@tessamp/lang';
import { compositeOf, describeValue, writeDebug } from '@tessamp/lang/internal';
import { BUTTERFLIES, type Complex, times, twiddled } from './butterflies.js';
import { type Call, NOTHING_TO_DO } from './call.js';
import type { Job } from './job.js';
import { describeShape, type Destination, destination, type Operand } from './operands.js';
import { type AlgorithmOptions, checkFlag, checkOptions } from './options.js';
import { chirpOf, type Precision, radicesOf, smoothLengthFrom, twiddlesOf } from './twiddles.js';

/** The options of `fft`. */
export interface FftOptions extends AlgorithmOptions {
  /** Transforms back, and scales by 1/n. The default is false. */
  readonly inverse?: boolean | undefined;
}

/** Rows of complex numbers, as kernels read and write them. */
interface Signal {
  get(row: number, position: number): Complex;
  set(row: number, position: number, value: Complex): void;
}

interface Size {
  readonly rows: number;
  readonly length: number;
  readonly type: Precision;
}

/** Bluestein's method pads to under four times the length, and all the rows together must still have `i32` positions. */
const MAX_PADDED = 2 ** 30;

export function fft(data: Destination, options: FftOptions = {}): Call<void> {
  const operand = destination('data', data);
  checkOptions(options, 'inverse');
  const isInverse = checkFlag('inverse', options.inverse);
  const { type, length } = signalsIn(operand);
  if (!Number.isInteger(length)) {
    throw new AmpError(
      `Expected real and imaginary parts in turn along the last dimension of \`data\`, which has ${describeShape(operand)}. ` +
        'Put a 0 after each real sample.',
    );
  }
  if (operand.length === 0 || length === 1) return NOTHING_TO_DO;
  const isVectors = operand.holds === 'records';
  const size: Size = {
    rows: operand.length / (isVectors ? length : 2 * length),
    length,
    type: options.reals === 'f64' ? 'f64' : type,
  };
  const isSmooth = !!radicesOf(length);
  const padded = isSmooth ? length : smoothLengthFrom(2 * length - 1);
  if (!isSmooth && (size.rows + 1) * padded > MAX_PADDED) {
    throw new AmpError(
      `\`data\` is too long for transforms of length ${length}. Pad them to a power of two, or split the rows.`,
    );
  }
  return {
    operands: [operand],
    options,
    isLong: true,
    queue(job) {
      const elements = job.update(operand);
      const parts = isVectors ? job.derived(elements.reinterpretAs(type)) : elements;
      const view = job.derived(parts.viewAs(extent(size.rows, 2 * length)));
      // The inverse is the conjugate of the transform of the conjugate.
      const signal = interleaved(view, isInverse ? -1 : 1, isInverse ? 1 / length : 1);
      if (isSmooth) transform(job, size, signal, signal);
      else convolve(job, size, padded, signal);
    },
  };
}

/** The precision of some data, and the complex numbers in each of its transforms. */
function signalsIn({ dataType, shape, length, isHostData }: Operand): Omit<Size, 'rows'> {
  const [name, last] = [compositeOf(dataType)?.name ?? dataType, shape?.at(-1) ?? length];
  if (name === 'float2' || name === 'double2') return { type: name === 'float2' ? 'f32' : 'f64', length: last };
  if (name !== 'f32' && name !== 'f64') {
    throw new AmpError(
      `Expected 'f32', 'f64', float2 or double2 elements in \`data\`, got '${String(name)}'. Copy it to a Float32Array.`,
    );
  }
  if (last !== 2 || !shape || shape.length < 2) return { type: name, length: last / 2 };
  // In a nested array, `[re, im]` is how one writes a complex number.
  if (isHostData) return { type: name, length: shape.at(-2)! };
  if (length > 2) {
    writeDebug(
      `\`fft\` leaves a view of the extent ${describeValue(shape)} as it is, since each row is a transform of one complex ` +
        'number. For one transform of all the rows, pass `view.viewAs(extent(view.extent.size))`.',
      'warning',
    );
  }
  return { type: name, length: 1 };
}

function interleaved(view: Writable<ElementType, 2>, sign: number, scale: number): Signal {
  return {
    get: kernelFunction(() => [
      [view, sign],
      (row: number, i: number): Complex => [view.get(row, 2 * i), sign * view.get(row, 2 * i + 1)],
    ]),
    set: kernelFunction(() => [
      [view, sign, scale],
      (row: number, i: number, [re, im]: Complex) => {
        view.set(row, 2 * i, re * scale);
        view.set(row, 2 * i + 1, im * (sign * scale));
      },
    ]),
  };
}

/** Real and imaginary parts apart, so that vectors need no shuffles. */
function planar(job: Job, { rows, length, type }: Size): Signal {
  const plane = (): Writable<ElementType, 2> =>
    job.derived(job.temporary(rows * length, type).viewAs(extent(rows, length)));
  const [real, imaginary] = [plane(), plane()];
  return {
    get: kernelFunction(() => [
      [real, imaginary],
      (row: number, i: number): Complex => [real.get(row, i), imaginary.get(row, i)],
    ]),
    set: kernelFunction(() => [
      [real, imaginary],
      (row: number, i: number, [re, im]: Complex) => {
        real.set(row, i, re);
        imaginary.set(row, i, im);
      },
    ]),
  };
}

/** `input` and `output` may be the same. */
function transform(job: Job, size: Size, input: Signal, output: Signal): void {
  const radices = radicesOf(size.length)!;
  const tables = twiddlesOf(size.length, size.type);
  const spare: Signal[] = [];
  let [from, stride] = [input, 1];
  radices.forEach((radix, k) => {
    const to = k === radices.length - 1 ? output : (spare[k % 2] ??= planar(job, size));
    const count = size.length / (stride * radix);
    const roots = job.derived(job.table(tables[k]!).viewAs(extent(tables[k]!.length / count, count)));
    pass(job, size.rows, radix, count, stride, from, to, roots);
    [from, stride] = [to, stride * radix];
  });
}

/** Each row holds `stride` interleaved transforms of length `count * radix`, and gets `radix` times as many. */
function pass(
  job: Job,
  rows: number,
  radix: number,
  count: number,
  stride: number,
  from: Signal,
  to: Signal,
  roots: Readable<ElementType, 2>,
): void {
  const { butterfly, size } = BUTTERFLIES[radix]!;
  const span = count * stride;
  if (stride === 1) {
    // With neighbouring work-items along the transform, the first pass runs on vectors too.
    job.launch(extent(rows, count), () => [
      [from, to, roots, butterfly, size, twiddled, span],
      ([row, p]) =>
        butterfly(
          (k) => from.get(row, p + k * span),
          twiddled(roots, p, (k, y) => to.set(row, size() * p + k, y)),
        ),
    ]);
    return;
  }
  job.launch(extent(rows, count, stride), () => [
    [from, to, roots, butterfly, size, twiddled, span, stride],
    ([row, p, q]) =>
      butterfly(
        (k) => from.get(row, q + stride * p + k * span),
        twiddled(roots, p, (k, y) => to.set(row, q + stride * (size() * p + k), y)),
      ),
  ]);
}

/** The chirp's own transform is one more row. */
function convolve(job: Job, { rows, length, type }: Size, padded: number, signal: Signal): void {
  const chirps = job.table(chirpOf(length, type));
  const chirp = kernelFunction(() => [[chirps], (i: number): Complex => [chirps.get(2 * i), chirps.get(2 * i + 1)]]);
  const [all, own] = [
    { rows: rows + 1, length: padded, type },
    { rows, length: padded, type },
  ];
  const [spectra, products] = [planar(job, all), planar(job, own)];
  job.launch(extent(rows + 1, padded), () => [
    [signal, spectra, chirp, times, rows, length, padded],
    ([row, i]) => {
      const distance = row < rows ? i : Math.min(i, padded - i);
      let value: Complex = [0, 0];
      if (distance < length) {
        const [re, im] = chirp(distance);
        value = row < rows ? times(signal.get(row, i), [re, im]) : [re, -im];
      }
      spectra.set(row, i, value);
    },
  ]);
  transform(job, all, spectra, spectra);
  const scale = 1 / padded;
  job.launch(extent(rows, padded), () => [
    [spectra, products, times, rows, scale],
    ([row, i]) => {
      const [re, im] = spectra.get(rows, i);
      const [x, y] = times(spectra.get(row, i), [re * scale, im * scale]);
      products.set(row, i, [x, -y]);
    },
  ]);
  transform(job, own, products, products);
  job.launch(extent(rows, length), () => [
    [signal, products, chirp, times],
    ([row, i]) => {
      const [re, im] = products.get(row, i);
      signal.set(row, i, times([re, -im], chirp(i)));
    },
  ]);
}
