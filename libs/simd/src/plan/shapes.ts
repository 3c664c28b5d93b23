// Chooses how many work-items a body runs at once: whether on vectors at all, along which dimension, how many
// vectors, and how many rows.
import { buffersOf, contains, effectOf, operandsOf, resultsOf, rewrite, walk } from '@tessamp/ir';
import type { Body, If, Instruction, Region, Value, Variable } from '@tessamp/ir';
import { analyseDivergence, countInstructions, type Divergence, variablesSetIn } from '@tessamp/ir/internal';
import { type GangShape, scalarShape } from '../gang/gang.js';
import type { Target, Tuning } from '../target.js';
import { estimate, type Pattern, patternOf } from './costs.js';
import { limitForRows } from './row-walks.js';

/** The best that a body could do along one dimension, given room. */
interface Option {
  readonly along: number;
  readonly width: number;
  /** Its cost as a share of scalar code's. */
  readonly cost: number;
  /** Vectors in all, which may be spread over rows. */
  readonly vectors: number;
  /** The most work-items side by side. */
  readonly maxItems: number;
  /** How many of them may be rows, and along which dimension. */
  readonly rows: number;
  readonly across: number;
}

export interface Choice {
  readonly shape: GangShape;
  /** Why it is scalar, if it is. */
  readonly reason?: string;
}

/** Where lanes leave a loop one by one, a wider gang waits longer for its last. */
const MAX_DIVERGING_VECTORS = 4;
const MAX_DIVERGING_ITEMS = 32;
const MAX_PRIVATE_ELEMENTS = 16384;

const options = /*#__PURE__*/ new WeakMap<Body, Map<string, Option>>();
const isLoop = (instruction: Instruction): instruction is Region => instruction.kind === 'loop';
const powerBelow = (limit: number): number => 2 ** Math.floor(Math.log2(Math.max(limit, 1)));

export interface Limits {
  /** Work-items in a gang, so that every thread can have one. */
  readonly items?: number;
  /** A border may be one row thick and does little of the work, so its gang is one vector. */
  readonly isBorder?: boolean;
  /** Overrides the estimates. 0 is scalar code. */
  readonly vectors?: number;
}

/** `lengths` are those of the box to cover. */
export function chooseShape(
  target: Target,
  body: Body,
  lengths: readonly number[],
  { items = Infinity, isBorder, vectors: wanted }: Limits = {},
): Choice {
  const scalar = scalarShape(lengths.length);
  const obstacle = obstacleIn(body);
  if (obstacle) return { shape: scalar, reason: obstacle };
  let best: Option | undefined;
  let lowest = wanted === undefined ? 1 : wanted && Infinity;
  for (let along = lengths.length - 1; along >= 0; along--) {
    const length = lengths[along]!;
    for (const width of target.widths) {
      if (width > length || (width > 4 && width > items)) continue;
      const option = optionFor(target, body, along, width, lengths.length);
      if (width > option.maxItems) continue;
      const rest = length % width;
      // Leaving the last dimension must be worth a worse use of the cache.
      const cost: number =
        ((option.cost * (length - rest) + rest) / length) * (best && best.along !== along ? 1.25 : 1);
      if (cost < lowest) [best, lowest] = [option, cost];
      // Narrower vectors can gain only by leaving fewer work-items to scalar code.
      if (rest < 4 || length >= 8 * width) break;
    }
  }
  if (!best) {
    const narrow = lengths.every((length) => length < 4);
    return {
      shape: scalar,
      reason: narrow ? 'no dimension has four work-items' : 'most of its work is done lane by lane',
    };
  }
  const { along, across, width } = best;
  const total = isBorder ? 1 : Math.min(wanted ?? best.vectors, powerBelow(items / width));
  // Never more rows than the option has, whatever the width: rows cannot take different branches.
  const rows = powerBelow(Math.min((total * best.rows) / best.vectors, best.rows, lengths[across] ?? 1));
  const vectors = Math.min(total / rows, powerBelow(lengths[along]! / width), wanted ?? best.maxItems / width);
  return { shape: { lanes: width, vectors, along, rows, across: rows > 1 ? across : -1 } };
}

/** The widths that are worth timing against a shape, where loops or gathers make the time depend on the data. */
export function widthsToTry(body: Body, { lanes: width, vectors, along, rows }: GangShape): number[] {
  const option = [...(options.get(body)?.values() ?? [])].find((each) => each.along === along);
  if (!option || rows > 1) return [];
  const lanes = analyseDivergence(body, { along });
  const isUncertain = (line: Instruction): boolean =>
    isLoop(line)
      ? lanes.splits(line.label)
      : line.kind === 'call' || (line.kind === 'load' && patternOf(line.access, lanes) === 'scattered');
  if (!contains(commonPath(body), isUncertain)) return [];
  return width > 1 ? [0] : [Math.max(vectors, option.vectors)];
}

/** The shape, and the narrower ones that finish a row that it does not divide. Each costs its own code. */
export function withRemainders(shape: GangShape, everyWidth: boolean = false): GangShape[] {
  const narrower: GangShape[] = [
    { ...shape, vectors: 1 },
    ...(everyWidth ? [8, 4] : shape.lanes > 8 ? [4] : [])
      .filter((lanes) => lanes < shape.lanes)
      .map((lanes) => ({ ...shape, vectors: 1, lanes })),
    { ...shape, vectors: 1, lanes: 1 },
  ];
  return [shape, ...narrower.filter(({ lanes, vectors }) => lanes * vectors < shape.lanes * shape.vectors)];
}

/** What the shape is chosen for. */
function commonPath(body: Body): Body {
  const isRare = (line: Instruction): line is If => line.kind === 'if' && !!line.rare;
  return contains(body, isRare) ? rewrite(body, (line) => (isRare(line) ? line.else : undefined)) : body;
}

function obstacleIn(body: Body): string | undefined {
  if (contains(body, (line) => effectOf(line) === 'reports')) return 'it prints';
  // One lane could wait for a lock that another holds.
  const readsAtomically = (instruction: Instruction): boolean => instruction.kind === 'atomic' && !!instruction.result;
  return contains(body, (loop) => isLoop(loop) && contains(loop.body, readsAtomically))
    ? 'a loop reads the result of an atomic operation'
    : undefined;
}

function optionFor({ tuning }: Target, body: Body, along: number, width: number, rank: number): Option {
  const known = options.get(body) ?? new Map<string, Option>();
  const key = `${along} ${width}`;
  if (!known.has(key)) options.set(body, known.set(key, optionAlong(tuning, body, along, width, rank)));
  return known.get(key)!;
}

function optionAlong(tuning: Tuning, whole: Body, along: number, width: number, rank: number): Option {
  const body = commonPath(whole);
  const { lanes, scalar, vector } = estimate(body, along, width, tuning);
  const loops: Region[] = [];
  walk(body, (loop) => isLoop(loop) && !contains(loop.body, isLoop) && loops.push(loop));
  const size = countInstructions(body);
  const privateElements = buffersOf(body).reduce(
    (all, buffer) => all + (buffer.space === 'private' ? buffer.length : 0),
    0,
  );
  const room = powerBelow(
    Math.min(tuning.maxGangSize / size, MAX_PRIVATE_ELEMENTS / width / privateElements, tuning.maxVectors),
  );
  const wanted =
    loops.length > 0
      ? Math.min(...loops.map((loop) => Math.min(vectorsFor(loop, lanes, width, tuning), limitForGathers(loop, lanes))))
      : size <= 24
        ? 4
        : straightVectors(body, body !== whole, tuning);
  const across = along === rank - 1 ? along - 1 : rank - 1;
  const maxItems = limitForRows(body, loops, lanes, tuning);
  const vectors = Math.min(wanted, room, Math.max(maxItems / width, 1));
  const option = { along, width, across, cost: vector / scalar, vectors, maxItems, rows: 1 };

  const rows = across >= 0 && analyseDivergence(body, { along: across });
  if (!rows || (body === whole ? rows : analyseDivergence(whole, { along: across })).diverges) return option;
  const has = (list: Body, inLanes: Pattern, inRows: Pattern): boolean =>
    contains(
      list,
      (line) =>
        'access' in line && patternOf(line.access, lanes) === inLanes && patternOf(line.access, rows) === inRows,
    );
  // Rows that run together share a loop's vector loads, as in a matrix product, or cache lines, as in a transpose.
  if (loops.some((loop) => has(loop.body, 'strided', 'uniform') || has(loop.body, 'scattered', 'uniform'))) {
    // Such a load is dear, so all the registers go to rows, which need no more ways of the cache.
    const count = powerBelow(Math.min(room, ...loops.map((loop) => vectorsFor(loop, lanes, width, tuning))));
    return { ...option, vectors: count, rows: count, maxItems: Math.min(maxItems, vectors * width) };
  }
  if (loops.some((loop) => has(loop.body, 'consecutive', 'uniform')))
    return { ...option, rows: Math.max(option.vectors / 2, 1) };
  return loops.length === 0 && has(body, 'strided', 'consecutive') ? { ...option, vectors: room, rows: room } : option;
}

/**
 * More vectors hide the latency of one chain of operations. A body with many stores has many chains already, and one
 * with many loads needs its registers. A rare path is code too, once for each vector.
 */
function straightVectors(body: Body, hasRarePath: boolean, tuning: Tuning): number {
  const counts = { load: 0, store: 0 };
  walk(body, ({ kind }) => (kind === 'load' || kind === 'store') && counts[kind]++);
  const most = counts.store >= 8 ? 1 : counts.load >= 8 ? 2 : Infinity;
  return Math.min(tuning.straightVectors / (hasRarePath ? 2 : 1), most);
}

/** Each lane of a gather has an address to keep. */
function limitForGathers(loop: Region, lanes: Divergence): number {
  const gathers = (line: Instruction): boolean =>
    line.kind === 'load' && ['strided', 'scattered'].includes(patternOf(line.access, lanes));
  return !lanes.splits(loop.label) && contains(loop.body, gathers) ? 2 : Infinity;
}

/** As many as the registers hold: more vectors hide the latency of a loop's chain, and share its overhead. */
function vectorsFor(loop: Region, lanes: Divergence, width: number, tuning: Tuning): number {
  const [held, own] = [new Set<Value | Variable>(variablesSetIn(loop)), new Set<Value>()];
  walk(loop.body, (instruction) => {
    for (const value of operandsOf(instruction)) if (!own.has(value)) held.add(value);
    for (const result of resultsOf(instruction)) own.add(result);
  });
  const registers = [...held].reduce(
    (all, value) => all + (Number.isNaN(lanes.stepOf(value)) ? (value.type === 'f64' ? 2 : 1) : 0),
    0,
  );
  if (!lanes.splits(loop.label))
    return powerBelow(Math.min(tuning.registers / Math.max(registers, 1), tuning.maxVectors));
  // Each vector also has its mask.
  const most = Math.min(
    tuning.divergingRegisters / (registers + 1),
    MAX_DIVERGING_VECTORS,
    MAX_DIVERGING_ITEMS / width,
  );
  return Math.max(Math.floor(most), 1);
}
