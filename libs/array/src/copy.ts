// `copy` and `copyAsync`: their checks, and where the copied bytes end up.
import { AmpError, type ElementType, type TypedArray } from '@tessamp/lang';
import { ELEMENT_ARRAYS, elementSize, elementTypeOf, VIEW } from '@tessamp/lang/internal';
import { type CompletionFuture, futureOf } from './future.js';
import { allocateBytes, ByteHost } from './host.js';
import { hostMemory, hostValues } from './host-data.js';
import type { Layout } from './layout.js';
import { intersects, NOTHING, type Ranges, runsBetween, subtract, targetsOf, union } from './ranges.js';

import { after, all, attempt, cannotBlock, complete, type Outcome } from './task.js';
import { claim, overlapOnHost } from './tenants.js';
import { type Place, transfer } from './transfer.js';
import type { HostData, HostSource, Readable, Writable } from './types.js';

/** A copy whose arguments have been checked. `remedy` is given when the caller blocks, and names the `Async` form. */
type Start = (remedy?: string) => Outcome;

/** The layout of an array or a view that is still usable, and `undefined` for anything else. */
export function layoutOf(value: unknown): Layout | undefined {
  const layout = (value as { [VIEW]?: Layout } | null | undefined)?.[VIEW];
  layout?.storage.check();
  return layout;
}

/** Whether two views show any of the same memory, be they related or not. */
export function overlap(a: Layout, b: Layout): boolean {
  if (a.storage === b.storage) return intersects(a.region, b.region);
  return overlapOnHost(a.storage.host, a.region, b.storage.host, b.region);
}

export function newElements(layout: Layout): TypedArray {
  const { buffer } = allocateBytes(layout.extent.size * elementSize(layout.elementType));
  return new ELEMENT_ARRAYS[layout.elementType](buffer);
}

/** Blocks until the source's contents are good, unless that or reading them takes a device that cannot block. */
function waitForSource({ storage, region }: Layout, remedy: string): void {
  complete(storage.sound(region), remedy);
  if (storage.sourcesOf(region).some(([place]) => place.device?.canBlock === false)) throw cannotBlock(remedy);
}

/** Packs a view's elements into the start of `destination`, straight from wherever they are current. */
export function gather(source: Layout, destination: TypedArray, remedy?: string): Outcome {
  const { storage, region } = source;
  if (remedy) waitForSource(source, remedy);
  const sound = storage.sound(region);
  const to = new ByteHost(source.extent.size * elementSize(source.elementType), destination);
  const sources = storage.sourcesOf(region);
  // Discarding clears nothing: such bytes read as whatever the user's memory holds.
  const discarded = sources.reduce((rest, [, part]) => subtract(rest, part), region);
  if (discarded.length > 0 && storage.livesOnHost) sources.push([storage.host, discarded]);
  const moves = sources.map(([from, part]) => transfer(from, to, runsBetween(region, to.valid, part)));
  return all([sound, ...moves]);
}

function toHost(source: Layout, given: unknown): Start {
  const destination = hostMemory(given);
  const { size } = source.extent;
  const { storage } = source;
  if (!Array.isArray(destination) && destination.length < size) {
    throw new AmpError(`The destination has room for ${destination.length} elements, and the source has ${size}.`);
  }
  return (remedy) => {
    const direct =
      elementTypeOf(destination) === source.elementType && (destination as TypedArray).buffer !== storage.host.source;
    const packed = direct ? (destination as TypedArray) : newElements(source);
    const gathered = gather(source, packed, remedy);
    if (!Array.isArray(destination)) {
      // An older view's pending result must not land on top of the copy later.
      const target = new ByteHost(size * destination.BYTES_PER_ELEMENT, destination);
      claim(target, target.valid, storage);
    }
    return after([gathered], () => {
      gathered?.check();
      if (Array.isArray(destination)) for (let k = 0; k < size; k++) destination[k] = packed[k]!;
      else if (!direct) destination.set(packed);
    });
  };
}

function fromHost(given: unknown, destination: Layout): Start {
  const { storage, elementType, extent } = destination;
  let values = hostValues(given, elementType, extent.size);
  if (values.length < extent.size && extent.rank > 1 && !destination.isArray) {
    throw new AmpError(
      `A view of extent ${extent} needs all of its ${extent.size} elements, got ${values.length}. ` +
        'Only an array or a view of rank 1 can be filled in part.',
    );
  }
  if (values.length === 0) return () => undefined;
  if (values.buffer === storage.host.source) values = new ELEMENT_ARRAYS[elementType](values);
  const from = new ByteHost(values.byteLength, values);
  return (remedy) => {
    const to = storage.home?.device ? storage.replicaOn(storage.home.device) : storage.host;
    const runs = runsBetween(from.valid, destination.region, from.valid);
    const region = targetsOf(runs);
    if (remedy) to.tail?.wait(remedy);
    const outcome = storage.receive(from, to, runs, region, []);
    storage.written(region, to, outcome, true);
    return outcome;
  };
}

/** Data that is on a device stays there if the destination is there too, or if the host could not wait for it. */
function placeFor(source: Layout, { storage }: Layout, blocking: boolean): Place {
  if (storage.home?.device) return storage.replicaOn(storage.home.device);
  const device = source.storage.sourcesOf(source.region).find(([place]) => place.device)?.[0].device;
  if (!device) return storage.host;
  const isThere = storage.kind === 'sourceless' || storage.replicas.some((replica) => replica.device === device);
  if (!(device.canBlock ? isThere : blocking)) return storage.host;
  source.storage.hold(device);
  return storage.replicaOn(device);
}

function between(source: Layout, destination: Layout): Start {
  if (source.elementType !== destination.elementType) {
    throw new AmpError(
      `Cannot copy '${source.elementType}' elements to '${destination.elementType}' elements. ` +
        'Convert them in a kernel, or copy from `toArray()`.',
    );
  }
  if (source.lengths.join() !== destination.lengths.join()) {
    throw new AmpError(
      `A copy needs equal extents, got ${source.extent} and ${destination.extent}. Use \`section\` or \`viewAs\`.`,
    );
  }
  const ofOneArray = source.storage === destination.storage && (source.isArray || destination.isArray);
  if (ofOneArray || overlap(source, destination)) {
    throw new AmpError('The source and the destination of a copy overlap. Copy from `toArray()` instead.');
  }
  return (remedy) => {
    const { storage } = destination;
    const to = placeFor(source, destination, remedy !== undefined);
    const blocks = remedy !== undefined && to.device?.canBlock !== false;
    if (blocks) waitForSource(source, remedy);
    const outcomes = [source.storage.sound(source.region)];
    const sibling = source.storage.replicas.find((replica) => replica.device === to.device);
    let filled: Ranges = NOTHING;
    for (const [from, part] of source.storage.sourcesOf(source.region, sibling)) {
      const runs = runsBetween(source.region, destination.region, part);
      const region = targetsOf(runs);
      outcomes.push(attempt(() => storage.receive(from, to, runs, region, [])));
      filled = union(filled, region);
    }
    const outcome = all(outcomes);
    storage.discard(subtract(destination.region, filled));
    storage.written(filled, to, outcome, true);
    if (to.device) to.device.round++;
    // On a device with a queue of its own, whatever follows sees the copy, so there is nothing to wait for.
    return remedy === undefined || blocks || outcome?.failure ? outcome : undefined;
  };
}

function prepare(source: unknown, destination: unknown): Start {
  const [from, to] = [layoutOf(source), layoutOf(destination)];
  to?.checkWritable();
  if (from) return to ? between(from, to) : toHost(from, destination);
  if (to) return fromHost(source, to);
  throw new AmpError('A copy needs an array or a view on at least one side. Between typed arrays, use their `set`.');
}

/**
 * Copies elements in row-major order, between arrays and views on any accelerators, or to or from the host.
 * Two containers need equal extents and element types, and must not overlap. Host numbers are converted; a host
 * source must not be longer than the destination, and a shorter one fills the start of an array or a rank-1 view.
 */
export function copy<T extends ElementType, N extends number>(
  source: Readable<T, N>,
  destination: Writable<NoInfer<T>, NoInfer<N>> | HostData,
): void;
/** Copies numbers from the host into an array or a view. */
export function copy(source: HostSource, destination: Writable): void;
export function copy(source: unknown, destination: unknown): void {
  const remedy = 'copyAsync(source, destination)';
  complete(prepare(source, destination)(remedy), remedy);
}

/** As `copy`, without waiting for an accelerator. Wrong arguments throw, and other failures reject the future. */
export function copyAsync<T extends ElementType, N extends number>(
  source: Readable<T, N>,
  destination: Writable<NoInfer<T>, NoInfer<N>> | HostData,
): CompletionFuture;
/** Copies numbers from the host into an array or a view. They are read before the call returns. */
export function copyAsync(source: HostSource, destination: Writable): CompletionFuture;
export function copyAsync(source: unknown, destination: unknown): CompletionFuture {
  const start = prepare(source, destination);
  return futureOf(all([layoutOf(source)?.storage.takeUnreported(), attempt(start)]));
}
