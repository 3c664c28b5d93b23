// Barriers and fences. Only the compiler gives them meaning, so on the host they throw.
import { AmpError } from '@tessamp/lang';
import { intrinsic } from '@tessamp/lang/internal';

export function kernelOnly(name: string): never {
  throw new AmpError(
    `\`${name}\` works only inside a tiled kernel. Launch one with \`parallelForEach(extent.tile(…), kernel)\`.`,
    'invalid-operation',
  );
}

/**
 * Where the work-items of one tile meet. Each wait holds a work-item until its whole tile has reached the same call,
 * so a wait in divergent code is a `CompileError`. A kernel gets its barrier from its tiled index.
 */
export class TileBarrier {
  private constructor() {
    kernelOnly('TileBarrier');
  }

  /** Waits. Afterwards each work-item sees what its tile wrote, to global and to tile memory. */
  wait(): void {
    kernelOnly('wait');
  }

  /** The same as `wait`. */
  waitWithAllMemoryFence(): void {
    kernelOnly('waitWithAllMemoryFence');
  }

  /** Waits. Afterwards each work-item sees what its tile wrote to arrays and views. */
  waitWithGlobalMemoryFence(): void {
    kernelOnly('waitWithGlobalMemoryFence');
  }

  /** Waits. Afterwards each work-item sees what its tile wrote to tile memory. */
  waitWithTileStaticMemoryFence(): void {
    kernelOnly('waitWithTileStaticMemoryFence');
  }
}

type Fence = (barrier: TileBarrier) => void;

function fence(name: string): Fence {
  return intrinsic(name, () => kernelOnly(name));
}

/** Orders the caller's accesses to all memory. Where a whole tile reaches it, it also waits. */
export const allMemoryFence: Fence = /*#__PURE__*/ fence('allMemoryFence');
/** Orders the caller's accesses to arrays and views. Where a whole tile reaches it, it also waits. */
export const globalMemoryFence: Fence = /*#__PURE__*/ fence('globalMemoryFence');
/** Orders the caller's accesses to tile memory. Where a whole tile reaches it, it also waits. */
export const tileStaticMemoryFence: Fence = /*#__PURE__*/ fence('tileStaticMemoryFence');
