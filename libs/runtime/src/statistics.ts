// What a user can read about an accelerator's work.

/** An accelerator's totals, since it was made or since `resetStatistics()`. */
export interface Statistics {
  /** Kernels launched. */
  readonly launches: number;
  /** Kernels compiled for this accelerator. */
  readonly compilations: number;
  /** Contiguous runs of bytes sent to the accelerator. */
  readonly uploads: number;
  /** The bytes in those runs. */
  readonly bytesUploaded: number;
  /** Contiguous runs of bytes read from the accelerator. */
  readonly downloads: number;
  /** The bytes in those runs. */
  readonly bytesDownloaded: number;
  /** Buffers allocated. */
  readonly allocations: number;
  /** Cached copies of host data given up to make room. */
  readonly evictions: number;
  /** The bytes allocated now. A reset leaves it alone. */
  readonly residentBytes: number;
  /** The compiled kernels held now. A reset leaves it alone. */
  readonly programs: number;
}

/** One launch, once it has ended. Times are in milliseconds, as the host saw them. */
export interface LaunchRecord {
  /** The domain's lengths. */
  readonly domain: readonly number[];
  /** Reading the capture list, and compiling the kernel if it was not cached. */
  readonly compileMilliseconds: number;
  /** Allocating, and sending the data that was not there yet. */
  readonly transferMilliseconds: number;
  /** From then until the launch ended. It includes any wait behind earlier launches. */
  readonly runMilliseconds: number;
  /** Whether the kernel had to be compiled. */
  readonly compiled: boolean;
  /** Contiguous runs of bytes sent while the launch was set up. */
  readonly uploads: number;
  /** The bytes in those runs. */
  readonly bytesUploaded: number;
  /** Whether the launch failed or was cancelled. */
  readonly failed: boolean;
}

/** Hears of each launch that ends. */
export type LaunchListener = (launch: LaunchRecord) => void;
