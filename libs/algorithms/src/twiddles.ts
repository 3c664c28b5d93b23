// How a Fourier transform's length is factored, and its roots of unity, which the host computes in binary64.

export type Precision = 'f32' | 'f64';

type Table = Float32Array | Float64Array;

const TABLES = { f32: Float32Array, f64: Float64Array };
/** Tables take longer to compute than their transform does, so the latest are kept, up to this many bytes. */
const CACHE_BYTES = 2 ** 25;
const cache = /*#__PURE__*/ new Map<string, Table[]>();

/** The radix of each pass, if the length has no prime factor above 5. */
export function radicesOf(length: number): number[] | undefined {
  const radices: number[] = [];
  for (const radix of [8, 4, 2, 3, 5]) {
    // Two passes of four do less work than one of eight and one of two.
    for (; length % radix === 0 && !(radix === 8 && length % 32 === 16); length /= radix) radices.push(radix);
  }
  return length === 1 ? radices : undefined;
}

/** The least such length from this one up that is a multiple of a large power of two, so that its passes run on vectors. */
export function smoothLengthFrom(least: number): number {
  return Math.min(...[1, 3, 5].map((odd) => odd * 2 ** Math.max(Math.ceil(Math.log2(least / odd)), 0)));
}

/** For each pass, rows of the real and imaginary parts of its roots, and of their squares and fourth powers if it needs those. */
export function twiddlesOf(length: number, type: Precision): Table[] {
  return cached(`roots ${length} ${type}`, () => {
    let left = length;
    return radicesOf(length)!.map((radix) => {
      const [turn, count, powers] = [left, (left /= radix), Math.ceil(Math.log2(radix))];
      const table = new TABLES[type](2 * powers * count);
      for (let bit = 0; bit < powers; bit++) {
        for (let p = 0; p < count; p++) setRoot(table, 2 * bit * count + p, count, p * 2 ** bit, turn);
      }
      return table;
    });
  });
}

/** exp(-πi k² / length) for each k, interleaved. */
export function chirpOf(length: number, type: Precision): Table {
  return cached(`chirp ${length} ${type}`, () => {
    const table = new TABLES[type](2 * length);
    for (let [k, square] = [0, 0]; k < length; square = (square + 2 * k++ + 1) % (2 * length))
      setRoot(table, 2 * k, 1, square, 2 * length);
    return [table];
  })[0]!;
}

/** Stores exp(-2πi part / whole). Taking out the nearest quarter turn first makes the roots on the axes exact. */
function setRoot(table: Table, at: number, gap: number, part: number, whole: number): void {
  const quarters = Math.round((4 * part) / whole);
  const angle = ((4 * part - quarters * whole) / whole) * (Math.PI / 2);
  const [cos, sin, sign] = [Math.cos(angle), Math.sin(angle), quarters & 2 ? -1 : 1];
  table[at] = sign * (quarters & 1 ? -sin : cos);
  table[at + gap] = -sign * (quarters & 1 ? cos : sin);
}

function cached(key: string, make: () => Table[]): Table[] {
  const tables = cache.get(key) ?? make();
  cache.delete(key);
  cache.set(key, tables);
  let bytes = [...cache.values()].flat().reduce((all, table) => all + table.byteLength, 0);
  for (const [oldest, dropped] of cache) {
    if (bytes <= CACHE_BYTES && cache.size <= 64) break;
    bytes -= dropped.reduce((all, table) => all + table.byteLength, 0);
    cache.delete(oldest);
  }
  return tables;
}
