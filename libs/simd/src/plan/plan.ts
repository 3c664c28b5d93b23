// Plans one launch: which variant runs which box, in what chunks, and how threads share its atomics.
import { contains, type GlobalBuffer } from '@tessamp/ir';
import { type Box, countInstructions, type LaunchValues } from '@tessamp/ir/internal';
import { type GangShape, scalarShape } from '../gang/gang.js';
import { bordersOf, chunkLengths, findInterior, lengthsOf, sizeOf, strongest, withSide } from './boxes.js';
import type { Program, Specialisation, Variant } from './program.js';
import { chooseShape, type Limits, widthsToTry, withRemainders } from './shapes.js';
import { ALONE, chooseSharing, type Sharing } from './sharing.js';

export interface Region {
  readonly variant: Variant;
  readonly box: Box;
  readonly chunkLengths: readonly number[];
  /** Counting those of the regions before it. */
  readonly chunksToEnd: number;
}

export interface Plan {
  /** The interior comes first. */
  readonly regions: readonly Region[];
  readonly sharing: Sharing;
  /** About how many instructions the launch runs. */
  readonly work: number;
  /** A bound on them, which is infinite unless every loop is sure to end. */
  readonly mostWork: number;
  /** It is sure to end within microseconds, so it needs no chunks, threads or clock. */
  readonly brief: boolean;
  /** Counts of vectors, or 0 for scalar code, that only timing can rule out. */
  readonly otherWidths: readonly number[];
}

export interface Threads {
  readonly count: number;
  /** The user chose the count. */
  readonly given: boolean;
  /** For tests: a short launch is planned as a long one, with that many vectors even where they would not pay. */
  readonly forcedVectors?: number | undefined;
}

/** Below this much work, scalar code with every check is as good as any, and one variant serves every size. */
const TINY_WORK = 1024;
const BRIEF_WORK = 100_000;
/** Tens of microseconds. V8 optimises a function only between calls, so even one thread needs many. */
const CHUNK_WORK = 400_000;
const CHUNKS_PER_THREAD = 16;
/** A microsecond or two. Starting a chunk takes a twentieth of that. */
const LEAST_CHUNK_WORK = 50_000;
const MAX_CHUNKS = 2 ** 24;

export function isTiny({ body, kernel }: Program, domain: readonly number[]): boolean {
  const size = domain.reduce((all, length) => all * length, countInstructions(body));
  return size <= TINY_WORK && !kernel.tile && !contains(body, ({ kind }) => kind === 'loop' || kind === 'call');
}

/** `vectors` overrides the estimate of the interior's width. */
export function planLaunch(
  program: Program,
  launch: LaunchValues,
  bytesOf: (buffer: GlobalBuffer) => number,
  threads: Threads,
  vectors: number | undefined = threads.forcedVectors,
): Plan {
  const { tile, rank } = program.kernel;
  const whole: Box = {
    from: launch.domain.map(() => 0),
    to: launch.domain.map((length, d) => length / (tile?.[d] ?? 1)),
  };
  if (isTiny(program, launch.domain)) {
    const variant = program.variant(program.specialise(new Uint8Array(), false), [scalarShape(rank)], []);
    return {
      regions: [{ variant, box: whole, chunkLengths: whole.to, chunksToEnd: 1 }],
      sharing: ALONE,
      work: 0,
      mostWork: TINY_WORK,
      brief: true,
      otherWidths: [],
    };
  }

  const { finder, target } = program;
  const everywhere = finder.evaluate(launch, whole);
  const middle = whole.to.map((length) => length >> 1);
  const typical = finder.evaluate(launch, { from: middle, to: middle.map((index) => index + 1) });
  const items = launch.domain.reduce((size, length) => size * length);
  const work = items * Math.max(typical.work, 1);
  const mostWork = everywhere.bounded ? items * everywhere.work : Infinity;
  const brief = !threads.forcedVectors && mostWork <= BRIEF_WORK;
  const sharing =
    brief || threads.count === 1
      ? ALONE
      : chooseSharing(program.atomicUses, bytesOf, work, threads.count, threads.given);
  const worthwhile = threads.forcedVectors ? Infinity : Math.max(mostWork / LEAST_CHUNK_WORK, 1);
  const balanced = Math.min(CHUNKS_PER_THREAD * threads.count, worthwhile);
  const chunks = brief ? 1 : Math.min(Math.max(work / CHUNK_WORK, balanced), MAX_CHUNKS);

  const regions: Region[] = [];
  function add(specialisation: Specialisation, box: Box, shapes: readonly GangShape[]): void {
    const lengths = chunkLengths(box, shapes[0]!, sizeOf(whole) / chunks);
    const count = lengthsOf(box).reduce((all, length, d) => all * Math.ceil(length / lengths[d]!), 1);
    const variant = program.variant(specialisation, shapes, sharing.contended);
    regions.push({ variant, box, chunkLengths: lengths, chunksToEnd: count + (regions.at(-1)?.chunksToEnd ?? 0) });
  }
  const shapeFor = ({ body }: Specialisation, box: Box, limits: Limits): GangShape =>
    tile ? scalarShape(rank) : chooseShape(target, body, lengthsOf(box), limits).shape;

  if (program.size !== 'ordinary') {
    const only = program.specialise(strongest(everywhere.facts), false);
    const shape = program.size === 'huge' ? scalarShape(rank) : shapeFor(only, whole, { isBorder: true });
    add(only, whole, whole.to[shape.along]! % shape.lanes === 0 ? [shape] : [shape, { ...shape, lanes: 1 }]);
    return { regions, sharing, work, mostWork, brief, otherWidths: [] };
  }
  const interior = findInterior(finder, launch, whole, everywhere.facts);
  const inner = program.specialise(interior.facts, true);
  let { box } = interior;
  const isShared = !sharing.alone && work >= CHUNK_WORK;
  const shape = shapeFor(inner, box, { items: isShared ? sizeOf(box) / threads.count : Infinity, vectors });
  const [width, lengths] = [shape.lanes * shape.vectors, lengthsOf(box)];
  if (shape.rows > 1)
    box = withSide(box, 'to', shape.across, box.to[shape.across]! - (lengths[shape.across]! % shape.rows));
  add(inner, box, lengths[shape.along]! % width === 0 ? [shape] : withRemainders(shape));

  const borders = bordersOf(whole, box);
  if (borders.length > 0) {
    const outer = program.specialise(strongest(everywhere.facts), false);
    const shapes = withRemainders(shapeFor(outer, whole, { isBorder: true }));
    for (const border of borders) add(outer, border, shapes);
  }
  return { regions, sharing, work, mostWork, brief, otherWidths: tile || brief ? [] : widthsToTry(inner.body, shape) };
}
