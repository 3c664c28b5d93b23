// Where things lie in the memory that the host, the workers and the generated code share: one control block, and a
// frame for each thread. Offsets are in bytes, and a pointer takes eight.

/** Words that threads coordinate through. Those written during a launch have a cache line each. */
export const CONTROL = {
  /** One of `SIGNAL`. Long loops read it. */
  signal: 64,
  nextChunk: 128,
  /** The number of the launch that workers may join, or 0. Idle workers wait on it. */
  openLaunch: 192,
  /** How many workers the open launch wants, and whether they must send a message when they leave it. */
  helpers: 196,
  announce: 200,
  regionCount: 204,
  frames: 208,
  frameBytes: 212,
  regionBytes: 216,
  log: 224,
  /** How many lines the launch has printed, in 64 bits, and whether the log's spare record is taken. */
  logCount: 256,
  logSpare: 264,
  /** The first thread to fail, plus one; or -1 if a worker has crashed. */
  failedThread: 320,
} as const;

export const SIGNAL = { run: 0, answer: 1, stop: 2 } as const;

export const MAX_THREADS = 256;

/** A line for each thread. The calling thread is number 0. */
export const THREADS = { start: 1024, bytes: 64, busy: 0, answered: 4 } as const;

/** Eight bytes for each of the kernel's parameters, and then four for each of the domain's lengths. */
export const ARGUMENTS = 32768;
export const MAX_PARAMETERS = 8192;

/**
 * The boxes of a launch. Each starts with its variant's number and the count of chunks up to its end. Then, for each
 * dimension, come the box's bounds and a chunk's length.
 */
export const REGIONS = { start: 131072, variant: 0, chunksToEnd: 4, dimensions: 8, from: 0, to: 4, chunk: 8 } as const;

export function regionBytes(rank: number): number {
  return REGIONS.dimensions + 12 * rank;
}

export const CONTROL_BYTES = 262144;

/**
 * A thread's own memory: bytes that idle lanes write to, the address of the constant tables and of each buffer, and
 * then the record of a failure, which overlays the tile and private arrays.
 */
export const FRAME = { trash: 0, tables: 56, buffers: 64 } as const;

/** Idle lanes read this far on either side of a frame's arrays, and write back what they read. */
export const FRAME_MARGIN = 4096;

export function scratchOffset(bufferCount: number): number {
  return alignUp(FRAME.buffers + 8 * bufferCount);
}

/** A failure's record: its site, and a word for each work-item of the gang that says whether it failed. */
export const FAILURE = { site: 0, lanes: 16 } as const;

export function alignUp(bytes: number): number {
  return Math.ceil(bytes / 64) * 64;
}
