// `copy` and `copyAsync`: their checks, and where the copied bytes end up.
import {
  AmpError,
  type CompositeType,
  type DataType,
  type ElementType,
  type TypedArray,
  type ValueOf,
} from '@tessamp/lang';
import { ELEMENT_ARRAYS, elementSize, flatTypeOf } from '@tessamp/lang/internal';
import { overlap, type Span } from './aliasing.js';
import type { Directory } from './coherence/directory.js';
import { noteUseAsInput } from './coherence/unread-results.js';
import { noteDelivery } from './coherence/watch.js';
import { nameOf, sizeOfType, wideTypeIn } from './element-types.js';
import { type CompletionFuture, futureOf } from './future.js';
import { checkRowShape, flatMemory, type HostMemory, hostMemory, hostSource, memoryOfComposites } from './host-data.js';
import { type Layout, layoutOf } from './layout.js';
import { allocateBytes, allocateElements, BufferHost, bytesOf } from './memory/host.js';
import { type Place, type Source, transfer } from './memory/transfer.js';
import {
  bytesOfRuns,
  NOTHING,
  type Ranges,
  rangeOf,
  type Runs,
  runsBetween,
  sizeOf,
  subtract,
  union,
} from './ranges.js';
import { Storage } from './storage.js';
import { after, all, allUnlessFailed, attempt, complete, ended, type Outcome } from './task.js';
import type { CopySource, CopyTarget, HostData, HostSource, Readable, WideData, Writable } from './types.js';
import { decodeHalves, encodeHalves } from './wide-data.js';

const ASYNC_FORM = 'copyAsync(source, destination)';
/** From this many elements on, a field moves with the fields around it, and not as a range for each element. */
const MANY_ELEMENTS = 1024;

/** A copy whose arguments have been checked. `remedy` is given when the caller blocks, and names the `Async` form. */
type Start = (remedy?: string) => Outcome;

/** Contiguous or strided elements. */
interface Elements extends Span, Numbers {}

type Numbers = Pick<HostMemory, 'elementType' | 'wide'>;

/** How many flat numbers make one of a view's elements. */
function numbersIn({ type }: Layout): number {
  return sizeOfType(type) / elementSize(flatTypeOf(type));
}

function numbersOf({ type }: Layout): Numbers {
  return { elementType: flatTypeOf(type), wide: wideTypeIn(type) };
}

function wholeOf(storage: Storage, { elementType, wide }: Numbers): Elements {
  return { storage, region: storage.whole, elementType, wide };
}

const holdsBigints = ({ wide }: Numbers): boolean => wide === 'i64' || wide === 'u64';

/** As between typed arrays, numbers and bigints do not mix. */
function checkConvertible(from: Numbers, to: Numbers): void {
  if (holdsBigints(from) === holdsBigints(to)) return;
  const [wanted, given, remedy] = holdsBigints(to)
    ? ['bigints', 'numbers', 'BigInt']
    : ['numbers', 'bigints', 'Number'];
  throw new AmpError(
    `The destination of this copy holds ${wanted}, and the source has ${given}. ` +
      `Convert each with \`${remedy}\`, or copy the bits through \`reinterpretAs\`.`,
  );
}

/** The host's side of a copy. With a `limit` it is only read, and may be any iterable. */
function memoryFor(data: unknown, { composite, type }: Layout, limit?: number): HostMemory {
  const wide = wideTypeIn(type);
  if (composite && wide !== 'f16' && !(wide && ArrayBuffer.isView(data)))
    return { ...memoryOfComposites(data, composite, limit), ...(wide && { wide }) };
  return limit === undefined ? hostMemory(data) : hostSource(data, limit);
}

/** Blocks until the source's contents are good, unless that or reading them takes a device that cannot block. */
function waitForSource(directory: Directory, region: Ranges, remedy: string): void {
  complete(directory.whenReadable(region), remedy);
  directory.checkCanBlock(region, remedy);
}

/** Packs a view's elements into a new typed array, straight from wherever they are current. */
export function gather({ storage, region }: Span, destination: TypedArray, remedy?: string): Outcome {
  const directory = storage.open(region);
  directory.watch?.scan(directory.onlyOnDevices(region));
  if (remedy) waitForSource(directory, region, remedy);
  const valid = directory.whenReadable(region);
  const to = new BufferHost(destination.buffer);
  const sources = directory.sourcesOf(region);
  // Discarding clears nothing: such bytes read as whatever the user's memory holds.
  const discarded = sources.reduce((rest, [, part]) => subtract(rest, part), region);
  if (discarded.length > 0 && storage.livesOnHost) sources.push([directory.host, discarded]);
  const packed = rangeOf(0, destination.byteLength);
  const written = sources.filter(([from]) => from !== directory.zeros);
  return all([valid, ...written.map(([from, part]) => transfer(from, to, runsBetween(region, packed, part)))]);
}

/** A source's numbers as elements of another type, in host memory that has them once the source's results are in. */
function converted(source: Elements, to: Numbers, remedy?: string): Elements {
  const { elementType } = to;
  if (source.elementType === elementType && (source.wide === 'f16') === (to.wide === 'f16')) return source;
  const convert = source.wide === 'f16' ? decodeHalves : to.wide === 'f16' ? encodeHalves : undefined;
  const length = sizeOf(source.region) / ELEMENT_ARRAYS[source.elementType].BYTES_PER_ELEMENT;
  const [packed, values] = [allocateElements(source.elementType, length), allocateElements(elementType, length)];
  return filledAfter(gather(source, packed, remedy), values, () =>
    convert ? convert(packed, values) : values.set(packed),
  );
}

/** A typed array as the source of a copy, which waits until `fill` has run. */
function filledAfter(inputs: Outcome, values: TypedArray, fill: () => void): Elements {
  const memory = flatMemory(values);
  const result = wholeOf(memory.storage(values.length), memory);
  const { host, writes } = result.storage.directory;
  writes.add(result.region, all([inputs, host.submit(result.region, 'write', [inputs], fill)]), 'write');
  return result;
}

/** A view's own bytes, as flat numbers. */
export function spanOf(layout: Layout, remedy?: string): Elements {
  const { elementType, wide } = numbersOf(layout);
  if (!layout.isField || layout.extent.size < MANY_ELEMENTS)
    return { storage: layout.storage, region: layout.ownBytes, elementType, wide };
  const whole = allocateBytes(sizeOf(layout.region));
  const values = allocateElements(elementType, layout.byteLength / elementSize(elementType));
  const packed = filledAfter(gather(layout, whole, remedy), values, () =>
    layout.moveField(whole, bytesOf(values), 'out'),
  );
  return { ...packed, wide };
}

/** Fills a view, or its start. */
function copyInto(source: Span, destination: Layout, remedy: string | undefined): Outcome {
  const size = sizeOf(source.region);
  if (destination.isField && destination.extent.size >= MANY_ELEMENTS) {
    const [whole, packed] = [allocateBytes(sizeOf(destination.region)), allocateBytes(size)];
    const gathered = all([gather(source, packed, remedy), gather(destination, whole, remedy)]);
    const changed = filledAfter(gathered, whole, () => destination.moveField(whole, packed, 'in'));
    return copyBytes(changed, destination, remedy, false);
  }
  const { storage, ownBytes } = destination;
  const isPart = size < destination.byteLength;
  const region = isPart ? bytesOfRuns(runsBetween(source.region, ownBytes, source.region), 'to') : ownBytes;
  return copyBytes(source, { storage, region }, remedy, false);
}

/** Data that is on a device stays there if the destination is there too, or if the host could not wait for it. */
function placeFor(source: Span, { storage }: Span, blocking: boolean): Place {
  const { host } = storage.directory;
  if (storage.home?.device) return storage.replicaOn(storage.home.device);
  const device = source.storage.directory.sourcesOf(source.region).find(([from]) => from.device)?.[0].device;
  if (!device) return host;
  const isThere = storage.kind === 'sourceless' || storage.hold(device) !== undefined;
  if (!(device.canBlock ? isThere : blocking)) return host;
  source.storage.hold(device);
  return storage.replicaOn(device);
}

/** The nth byte of the source goes to the nth of the destination. With `toHost`, the bytes do not stay on a device. */
function copyBytes(source: Span, destination: Span, remedy: string | undefined, toHost: boolean): Outcome {
  if (source.region.length === 0) return undefined;
  if (overlap(source, destination)) return copyThroughTemporary(source, destination, remedy, toHost);
  const from = source.storage.open(source.region);
  const to = toHost ? destination.storage.directory.host : placeFor(source, destination, remedy !== undefined);
  const into = destination.storage.open(destination.region, to.device !== undefined || !remedy);
  const blocks = remedy !== undefined && to.device?.canBlock !== false;
  // Bytes that are already on the destination's device need not be sent again, once they have been checked.
  const sibling = to.device && source.storage.users > 0 ? source.storage.hold(to.device) : undefined;
  if (sibling) from.watch?.beforeUse(source.region, sibling, false);
  else from.watch?.scan(from.host.valid.outside(source.region));
  if (to.device) into.watch?.beforeUse(destination.region, to, false);
  if (blocks) {
    waitForSource(from, source.region, remedy);
    complete(ended(to.commandsBefore(destination.region, 'write')), remedy);
  }

  const valid = sibling ? from.whenValid(source.region) : from.whenReadable(source.region);
  const pieces = from
    .sourcesOf(source.region, sibling)
    .map(([place, part]): [Source, Runs] => [place, runsBetween(source.region, destination.region, part)]);
  const filled = pieces.reduce((bytes, [, runs]) => union(bytes, bytesOfRuns(runs, 'to')), NOTHING);
  const outcome = into.overwrite(filled, to, pieces, valid);
  into.discard(subtract(destination.region, filled));
  into.hasResults ||= from.hasResults;
  noteUseAsInput(from);
  if (!to.device) {
    if (from.hasResults) noteDelivery();
    return outcome;
  }
  const delivery = destination.storage.deliver(filled, to.device);
  to.device.operation++;
  // On a device with a queue of its own, whatever follows sees the copy, so there is nothing to wait for.
  return remedy === undefined || blocks || outcome?.failure ? allUnlessFailed(outcome, delivery) : undefined;
}

/** Reads all of the source before it writes any of the destination. */
function copyThroughTemporary(source: Span, destination: Span, remedy: string | undefined, toHost: boolean): Outcome {
  const storage = Storage.own('sourceless', sizeOf(source.region));
  const temporary = { storage, region: storage.whole };
  storage.users++;
  try {
    return all([copyBytes(source, temporary, remedy, toHost), copyBytes(temporary, destination, remedy, toHost)]);
  } finally {
    storage.release(NOTHING, true);
  }
}

function toHost(source: Layout, given: unknown): Start {
  const { composite, extent } = source;
  const memory = memoryFor(given, source);
  checkConvertible(numbersOf(source), memory);
  const size = extent.size * numbersIn(source);
  const { flat } = memory;
  checkRowShape(memory, source.lengths);
  if (!Array.isArray(flat) && memory.size < size) {
    throw new AmpError(
      `The destination has room for ${Math.floor(memory.size / numbersIn(source))} elements, and the source has ${extent.size}.`,
    );
  }
  return (remedy) => {
    const values = converted(spanOf(source, remedy), memory, remedy);
    if (Array.isArray(flat))
      while (flat.length < extent.size) flat.push(composite && composite.type !== 'f16' ? undefined! : 0);
    const outcome = copyBytes(values, wholeOf(memory.storage(size), memory), remedy, true);
    after([outcome], () => source.storage.noteRead());
    return outcome;
  };
}

function fromHost(memory: HostMemory, destination: Layout): Start {
  checkConvertible(memory, numbersOf(destination));
  const { extent } = destination;
  const size = memory.size / numbersIn(destination);
  checkRowShape(memory, extent);
  if (size > extent.size) {
    throw new AmpError(
      `The source has more than the ${extent.size} elements of the destination. Pass a \`subarray\` of it.`,
    );
  }
  if (!Number.isInteger(size)) {
    throw new AmpError(`The source ends partway through a \`${nameOf(destination.type)}\`. Pass whole elements.`);
  }
  memory.checkNumbers(memory.size);
  if (size < extent.size && extent.rank > 1 && !destination.isArray) {
    throw new AmpError(
      `A view of extent ${extent} needs all of its ${extent.size} elements, got ${size}. ` +
        'Only an array or a view of rank 1 can be filled in part.',
    );
  }
  return (remedy) => {
    const values = converted(wholeOf(memory.storage(memory.size), memory), numbersOf(destination), remedy);
    return copyInto(values, destination, remedy);
  };
}

function between(source: Layout, destination: Layout): Start {
  if (nameOf(source.type) !== nameOf(destination.type)) {
    throw new AmpError(
      `Cannot copy '${nameOf(source.type)}' elements to '${nameOf(destination.type)}' elements. ` +
        'Convert them in a kernel, or copy from `toArray()`.',
    );
  }
  if (source.lengths.join() !== destination.lengths.join()) {
    throw new AmpError(
      `A copy needs equal extents, got ${source.extent} and ${destination.extent}. Use \`section\` or \`viewAs\`.`,
    );
  }
  return (remedy) => copyInto(spanOf(source, remedy), destination, remedy);
}

/** A texture gives the views and the host data that stand for the two sides of its copy. */
function operandsOf(...sides: [unknown, unknown]): [unknown, unknown] {
  type Texture = { copyOperands?: typeof operandsOf } | null | undefined;
  return (sides as Texture[]).find((side) => side?.copyOperands)?.copyOperands!(...sides) ?? sides;
}

function prepare(source: unknown, destination: unknown): Start {
  const [from, to] = [layoutOf(source), layoutOf(destination)];
  to?.checkWritable();
  if (from) return to ? between(from, to) : toHost(from, destination);
  if (to) return fromHost(memoryFor(source, to, to.extent.size + 1), to);
  throw new AmpError('A copy needs an array or a view on at least one side. Between typed arrays, use their `set`.');
}

/** `copy`, for a source that has been recognised already. */
export function copyFromHost(source: HostMemory, destination: Layout): void {
  complete(fromHost(source, destination)(ASYNC_FORM), ASYNC_FORM);
}

/**
 * Copies elements in row-major order, between arrays and views on any accelerators, or to or from the host.
 * Two containers need equal extents and element types. Host numbers are converted; a host source must not be longer
 * than the destination, and a shorter one fills the start of an array or a rank-1 view. If the two sides overlap, it
 * is as if the source were read first.
 */
export function copy<T extends DataType, N extends number>(
  source: Readable<T, N>,
  destination: Writable<NoInfer<T>, NoInfer<N>> | HostData | WideData | NoInfer<ValueOf<T>[]>,
): void;
/** Copies numbers from the host into an array or a view. */
export function copy(source: HostSource, destination: Writable<ElementType | 'f16'>): void;
/** Copies bigints from the host into an array or a view. */
export function copy(source: Iterable<bigint>, destination: Writable<'i64' | 'u64'>): void;
/** Copies vectors or structs from the host: a list of them, their flat numbers, or their bytes. */
export function copy<T extends CompositeType>(
  source: HostData | NoInfer<Iterable<ValueOf<T>>>,
  destination: Writable<T>,
): void;
/** Copies a texture, a view or a section of one to another of the same format, or to the host. Nothing is converted. */
export function copy<T, N>(
  source: CopySource<T, N>,
  destination: NoInfer<CopyTarget<T, N> | HostData | ValueOf<T>[]>,
): void;
/** Copies packed texels from the host into a texture, a view or a section of one. Extra data is ignored. */
export function copy<T>(source: HostData | NoInfer<Iterable<ValueOf<T>>>, destination: CopyTarget<T>): void;
export function copy(source: unknown, destination: unknown): void {
  complete(prepare(...operandsOf(source, destination))(ASYNC_FORM), ASYNC_FORM);
}

/** As `copy`, without waiting for an accelerator. Wrong arguments throw, and other failures reject the future. */
export function copyAsync<T extends DataType, N extends number>(
  source: Readable<T, N>,
  destination: Writable<NoInfer<T>, NoInfer<N>> | HostData | WideData | NoInfer<ValueOf<T>[]>,
): CompletionFuture;
/** Copies numbers from the host into an array or a view. They are read before the call returns. */
export function copyAsync(source: HostSource, destination: Writable<ElementType | 'f16'>): CompletionFuture;
/** Copies bigints from the host into an array or a view. */
export function copyAsync(source: Iterable<bigint>, destination: Writable<'i64' | 'u64'>): CompletionFuture;
/** Copies vectors or structs from the host: a list of them, their flat numbers, or their bytes. */
export function copyAsync<T extends CompositeType>(
  source: HostData | NoInfer<Iterable<ValueOf<T>>>,
  destination: Writable<T>,
): CompletionFuture;
/** Copies a texture, a view or a section of one to another of the same format, or to the host. Nothing is converted. */
export function copyAsync<T, N>(
  source: CopySource<T, N>,
  destination: NoInfer<CopyTarget<T, N> | HostData | ValueOf<T>[]>,
): CompletionFuture;
/** Copies packed texels from the host into a texture, a view or a section of one. Extra data is ignored. */
export function copyAsync<T>(
  source: HostData | NoInfer<Iterable<ValueOf<T>>>,
  destination: CopyTarget<T>,
): CompletionFuture;
export function copyAsync(source: unknown, destination: unknown): CompletionFuture {
  const [from, to] = operandsOf(source, destination);
  const start = prepare(from, to);
  return futureOf(all([layoutOf(from)?.storage.takeUnreported(), attempt(start)]));
}
