// Refuses a domain or a kernel that is past the model's limits or an accelerator's, before any work starts.
import type { Extent, TiledExtent } from '@tessamp/extent';
import { buffersOf, describePosition, type Kernel } from '@tessamp/ir';
import { AmpError, InvalidComputeDomainError, UnsupportedFeatureError } from '@tessamp/lang';
import { COORDINATES, describeValue, elementSize } from '@tessamp/lang/internal';
import type { Capabilities } from './backend.js';

const MAX_WORK_ITEMS = 2 ** 32 - 1;
const MAX_TILE_SIZE = 1024;
const MAX_TILE_DEPTH = 64;

/** A checked domain, as plain arrays. */
export interface Domain {
  readonly lengths: readonly number[];
  readonly tile: readonly number[] | undefined;
}

function plain(extent: Extent): number[] {
  const lengths: number[] = [];
  for (let k = 0; k < extent.length; k++) lengths.push(extent[k]!);
  return lengths;
}

/** Extents are frozen, and a loop launches over the same one or two again and again. */
let latest: { readonly given: unknown; readonly domain: Domain } | undefined;
let previous: typeof latest;

export function checkDomain(given: unknown): Domain {
  if (latest && latest.given === given) return latest.domain;
  const known = previous && previous.given === given ? previous : { given, domain: toDomain(given) };
  previous = latest;
  latest = known;
  return known.domain;
}

function toDomain(given: unknown): Domain {
  const kind = (given as { [COORDINATES]?: string } | null | undefined)?.[COORDINATES];
  if (kind !== 'extent' && kind !== 'tiledExtent') {
    throw new AmpError(
      `Expected an extent as the domain, such as \`extent(n)\` or \`view.extent\`, got ${describeValue(given)}.`,
    );
  }
  const lengths = plain(given as Extent);
  let size = 1;
  for (let k = 0; k < lengths.length; k++) {
    size *= lengths[k]!;
    if (lengths[k]! >= 0) continue;
    throw new InvalidComputeDomainError(
      `The domain's length in dimension ${k} is ${lengths[k]}, and it must not be negative. Check how the length is computed.`,
    );
  }
  if (size > MAX_WORK_ITEMS) {
    throw new InvalidComputeDomainError(
      `The domain ${given} has ${size} work-items, and the limit is ${MAX_WORK_ITEMS}. Split it over several launches.`,
    );
  }
  return { lengths, tile: kind === 'tiledExtent' ? checkTile(lengths, (given as TiledExtent).tileExtent) : undefined };
}

function checkTile(lengths: readonly number[], tileExtent: Extent): number[] {
  const tile = plain(tileExtent);
  if (tileExtent.size > MAX_TILE_SIZE) {
    throw new InvalidComputeDomainError(
      `The tile ${tileExtent} has ${tileExtent.size} work-items, and the limit is ${MAX_TILE_SIZE}. Use a smaller tile.`,
    );
  }
  if (tile.length === 3 && tile[0]! > MAX_TILE_DEPTH) {
    throw new InvalidComputeDomainError(
      `Dimension 0 of the tile ${tileExtent} is over the limit of ${MAX_TILE_DEPTH} at rank 3. Make another dimension the long one.`,
    );
  }
  for (let k = 0; k < tile.length; k++) {
    if (lengths[k]! % tile[k]! === 0) continue;
    throw new InvalidComputeDomainError(
      `The domain's length in dimension ${k} is ${lengths[k]}, which is not a multiple of the tile's ${tile[k]}. ` +
        'Use `pad()` and guard the extra work-items, or `truncate()`.',
    );
  }
  return tile;
}

export function checkKernel(kernel: Kernel, capabilities: Capabilities): void {
  const { devicePath, maxTileSize, maxTileMemoryBytes } = capabilities;
  if (kernel.doubles && !capabilities.supportsDoublePrecision) {
    throw new UnsupportedFeatureError(
      `The "${devicePath}" accelerator has no double precision, which this kernel needs: ${kernel.doubles.reason}\n` +
        `${describePosition(kernel.doubles.position)}\n` +
        'Use `f32` and `fastMath`, or an accelerator whose `supportsDoublePrecision` is true, such as "wasm".',
    );
  }
  const tileSize = kernel.tile?.reduce((size, length) => size * length) ?? 0;
  if (tileSize > maxTileSize) {
    throw new UnsupportedFeatureError(
      `A tile of ${tileSize} work-items is over the limit of ${maxTileSize} on "${devicePath}". Use a smaller tile.`,
    );
  }
  const tileBytes = buffersOf(kernel.body).reduce(
    (bytes, buffer) => (buffer.space === 'tile' ? bytes + buffer.length * elementSize(buffer.element) : bytes),
    0,
  );
  if (tileBytes > maxTileMemoryBytes) {
    throw new UnsupportedFeatureError(
      `The kernel declares ${tileBytes} bytes of tile memory, and the limit on "${devicePath}" is ${maxTileMemoryBytes}. ` +
        'Use smaller `tileStatic` arrays, or a narrower element type.',
    );
  }
}
