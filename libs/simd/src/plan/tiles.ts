// Splits a tiled kernel into phases, and gives each its gang shapes.
import { type Body, buffersOf, contains, type Instruction, type Label, simplify, walk } from '@tessamp/ir';
import { analyseDivergence, countInstructions, interleaveLoops, splitAtBarriers } from '@tessamp/ir/internal';
import { unrollLoops } from '@tessamp/ir/internal';
import type { Phase, Schedule } from '../gang/module.js';
import type { Target } from '../target.js';
import { patternOf } from './costs.js';
import { chooseShape, type Limits, withRemainders } from './shapes.js';

export type Phased = Pick<Schedule, 'body' | 'phases' | 'isWrittenOut'>;

/** A tree over the largest tile has ten levels. */
const UNROLLING = { maxTrips: 10, maxSize: 600, unwrapped: /*#__PURE__*/ new Set<never>() };

export function schedulePhases(
  target: Target,
  body: Body,
  tile: readonly number[] | undefined,
  isHuge: boolean,
): Phased {
  if (!tile) return { body, phases: new Map(), isWrittenOut: false };
  if (isHuge) return split(target, body, tile, false, { vectors: 0 });
  return writeOut(target, body, tile) ?? split(target, interleaveLoops(body, tile), tile, false);
}

function split(
  target: Target,
  original: Body,
  tile: readonly number[],
  isWrittenOut: boolean,
  limits?: Limits,
): Phased {
  const { body, phases: bounded } = splitAtBarriers(original, tile);
  const phases = new Map<Label, Phase>();
  walk(body, (block) => {
    const bounds = block.kind === 'block' && bounded.get(block.label);
    if (!bounds) return;
    const { shape } = chooseShape(target, block.body, tile, limits);
    const rows = shape.rows > 1 && bounds.length === 0 && tile[shape.across]! % shape.rows === 0 ? shape.rows : 1;
    phases.set(block.label, { bounds, shapes: withRemainders({ ...shape, rows }, isWrittenOut) });
  });
  return { body, phases, isWrittenOut };
}

/** A small tile as straight-line code, in which a tree of additions through tile memory never leaves the registers. */
function writeOut(target: Target, original: Body, tile: readonly number[]): Phased | undefined {
  const { maxUnrolledTile } = target.tuning;
  const spaces = buffersOf(original).map(({ space }) => space);
  if (maxUnrolledTile === 0 || tile.length > 1 || !spaces.includes('tile') || spaces.includes('private'))
    return undefined;
  const unrolled = unrollLoops(original, UNROLLING);
  const straight = unrolled === original ? original : simplify(unrolled);
  if (contains(straight, ({ kind }) => kind === 'loop' || kind === 'call')) return undefined;

  const phased = split(target, straight, tile, true);
  let size = 0;
  walk(phased.body, (block) => {
    const phase = block.kind === 'block' && phased.phases.get(block.label);
    if (!phase) return;
    const lanes = analyseDivergence(block.body, { along: 0 });
    const isIndexed = (line: Instruction): boolean =>
      'access' in line && line.access.buffer.space === 'tile' && patternOf(line.access, lanes) === 'scattered';
    const span = { from: 0, to: tile[0]! };
    for (const { side, value, excess } of phase.bounds) {
      const bound = value.kind === 'constant' ? value.value + excess : NaN;
      span[side] = (side === 'from' ? Math.max : Math.min)(span[side], bound);
    }
    const [items, width] = [Math.max(span.to - span.from, 0), phase.shapes[0]!.lanes];
    const copies = Math.floor(items / width) + Math.min(items % width, 4);
    size += contains(block.body, isIndexed) ? NaN : copies * countInstructions(block.body);
  });
  return size <= maxUnrolledTile ? phased : undefined;
}
