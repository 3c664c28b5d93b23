// 64-bit fingerprints of 4 KiB blocks, at close to the speed of memory.
//
// The function is NH, the inner hash of UMAC: the sum of (a + j)(b + k) over pairs of words a and b, with a random key
// word for each position. Whatever an edit is, it leaves the sum unchanged with a probability of at most 2^-32.

export const BLOCK_BYTES = 4096;

/** Blocks are copied into the module's memory this many at a time. 256 KiB stays in the second-level cache. */
const BATCH = 64;
// The module's memory holds the key, a batch of blocks, and their fingerprints.
const BLOCKS_AT = BLOCK_BYTES;
const RESULTS_AT = BLOCKS_AT + BATCH * BLOCK_BYTES;
const PAGES = 5;

interface Hasher {
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
  /** Stores the fingerprint of the block at one address at another. */
  hash(block: number, result: number): void;
}

function unsigned(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...unsigned(value >>> 7)];
}

function encodeModule(): Uint8Array<ArrayBuffer> {
  const [block, result, key, sum, a, b] = [0, 1, 2, 3, 4, 5];
  const [i32, v128] = [0x7f, 0x7b];
  const [get, set, tee] = [0x20, 0x21, 0x22];
  const [loop, branchIf, end, constant, lessThan, add] = [0x03, 0x0d, 0x0b, 0x41, 0x49, 0x6a];
  const [add64, store64] = [0x7c, 0x37];
  const simd = (code: number): number[] => [0xfd, ...unsigned(code)];
  const [load, lane64, addWords, addLongs, multiplyLow, multiplyHigh] = [0, 29, 174, 206, 222, 223].map(simd) as [
    number[],
    ...number[][],
  ];
  const keyed = (offset: number): unknown[] => [get, block, load, 4, offset, get, key, load, 4, offset, addWords];
  const products = (offset: number): unknown[] => [
    [keyed(offset), tee, a, keyed(offset + 16), tee, b, multiplyLow],
    [get, a, get, b, multiplyHigh, addLongs, addLongs],
  ];
  const stride = unsigned(128);
  const body = [
    [2, 1, i32, 3, v128],
    [loop, 0x40, get, sum, [0, 32, 64, 96].map(products), set, sum],
    [get, block, constant, stride, add, set, block],
    [get, key, constant, stride, add, tee, key, constant, unsigned(BLOCK_BYTES), lessThan, branchIf, 0, end],
    [get, result, get, sum, lane64, 0, get, sum, lane64, 1, add64, store64, 3, 0, end],
  ];
  const sized = (parts: unknown[]): number[] => {
    const bytes = parts.flat(Infinity) as number[];
    return [...unsigned(bytes.length), ...bytes];
  };
  const name = (letter: string): number[] => [1, letter.charCodeAt(0)];
  const [types, functions, memories, exports, code] = [1, 3, 5, 7, 10];
  return Uint8Array.from(
    [
      [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      [types, sized([1, 0x60, 2, i32, i32, 0])],
      [functions, sized([1, 0])],
      [memories, sized([1, 1, PAGES, PAGES])],
      [exports, sized([2, name('h'), 0, 0, name('m'), 2, 0])],
      [code, sized([1, sized(body)])],
    ].flat(2),
  );
}

function hasherOn(buffer: ArrayBuffer, hash: Hasher['hash']): Hasher {
  const words = new Int32Array(buffer);
  crypto.getRandomValues(words.subarray(0, BLOCK_BYTES / 4));
  return { bytes: new Uint8Array(buffer), words, hash };
}

/** Where a page's content security policy forbids WebAssembly. It is NH on 16-bit halves, twice, with two keys. */
export function javascriptHasher(): Hasher {
  const hasher = hasherOn(new ArrayBuffer(PAGES * 2 ** 16), (block, result) => {
    const { words } = hasher;
    const count = BLOCK_BYTES / 4;
    const product = (word: number, key: number): number =>
      Math.imul((word + key) & 0xffff, ((word >>> 16) + (key >>> 16)) & 0xffff);
    let [first, second] = [0, 0];
    for (let k = 0; k < count; k++) {
      const word = words[block / 4 + k]!;
      first = (first + product(word, words[k]!)) | 0;
      second = (second + product(word, words[count - 1 - k]!)) | 0;
    }
    words[result / 4] = first;
    words[result / 4 + 1] = second;
  });
  return hasher;
}

function bestHasher(): Hasher {
  try {
    const { h, m } = new WebAssembly.Instance(new WebAssembly.Module(encodeModule())).exports;
    return hasherOn((m as WebAssembly.Memory).buffer, h as Hasher['hash']);
  } catch {
    return javascriptHasher();
  }
}

let shared: Hasher | undefined;

/** Visits the two words of each block's fingerprint, from block `first` up to `end`. `read` gives a range of bytes. */
export function fingerprintBlocks(
  read: (offset: number, length: number) => Uint8Array,
  first: number,
  end: number,
  visit: (block: number, low: number, high: number) => void,
  { bytes, words, hash }: Hasher = (shared ??= bestHasher()),
): void {
  for (; first < end; first += BATCH) {
    const count = Math.min(BATCH, end - first);
    bytes.set(read(first * BLOCK_BYTES, count * BLOCK_BYTES), BLOCKS_AT);
    for (let k = 0; k < count; k++) {
      hash(BLOCKS_AT + k * BLOCK_BYTES, RESULTS_AT);
      visit(first + k, words[RESULTS_AT / 4]!, words[RESULTS_AT / 4 + 1]!);
    }
  }
}
