// One seed's program, which is a block that stores its results in rows of its own, and the kernel that holds several.
import type { Dice } from '../dice.js';
import { Host } from '../generate/host.js';
import type { Program } from '../generate/program.js';
import { condition, index, type Variable, whole } from './expressions.js';
import { BIN_COUNT, GROUP_SIZE, INTEGER_ELEMENTS, ROWS, type Setting, TILE_SIZE } from './setting.js';
import { declare, type Place, statement, stored } from './statements.js';

export interface Part {
  /** Its place in its group, which decides its rows and its label. */
  readonly slot: number;
  readonly source: string;
  readonly helpers: ReadonlyMap<string, string>;
  /** Its work-items share memory, so one that is discarded takes the others with it. */
  readonly isShared: boolean;
}

/** Atomic operations that give the same result in any order, as long as they come from one of these lists. */
const FAMILIES = [['Add', 'Sub'], ['Add'], ['Min'], ['Max'], ['Or'], ['Xor']];

/** Ways to store more of a wide value than its low bits. */
const DIGESTS = ['#', '#', '#', 'Math.floor(# / 4294967296)', '# % 1000003', '# % 251', '# / 65536'];

export function writePart(dice: Dice, setting: Setting, seed: number): Part {
  const slot = seed % GROUP_SIZE;
  const [firstRow, lastRow] = [slot * ROWS, slot * ROWS + ROWS - 1];
  const helpers = new Map<string, string>();
  const family = dice.pick(FAMILIES);
  const { bins, outputs, isTiled } = setting;
  let isShared = false;
  const atomic = (place: Place, ref: string): string => {
    isShared = true;
    return `atomicFetch${dice.pick(family)}(${ref}, ${whole(place, 1)});`;
  };
  // An update shows whether work that is done again, wider, has its effect twice.
  const effect = (place: Place): string => {
    const { name } = dice.among(outputs);
    return dice.choose({
      store: [1, () => `${name}.set(${lastRow}, i, ${whole(place, 1)});`],
      update: [2, () => `${name}.set(${lastRow}, i, ${name}.get(${lastRow}, i) + ${whole(place, 1)});`],
      atomic: [!!bins && 12, () => atomic(place, `bins.ref(${firstRow}, ${index(place, BIN_COUNT, 0)})`)],
    });
  };
  const hoist = (name: string, text: string): string => (helpers.set(`${name}_${slot}`, text), `${name}_${slot}`);
  const empty = { variables: [], helpers: [], arrays: [], unread: new Set<Variable>(), jumps: [] };
  const place: Place = { dice, setting, isClosed: false, ...empty, depth: 2, effect, hoist };
  const cooperate = (): string => ((isShared = true), cooperation(place, atomic));
  const step = (): string =>
    dice.choose({
      statement: [10, () => statement(place)],
      atomic: [!!bins && 3, () => effect(place)],
      tile: [isTiled && 3, cooperate],
      exit: [!isTiled && 0.2, () => `if (${condition(place, 0)}) break program${slot};`],
    });
  const steps = dice.list('step', 0, 2, step);
  const last = dice.list('result', 1, 1, () => `${dice.among(outputs).name}.set(${firstRow}, i, ${stored(place, 2)});`);
  const source = `program${slot}: {\n${[...steps, ...last, ...observations(place, firstRow + 1)].join('\n')}\n}`;
  return { slot, source, helpers, isShared };
}

/** Stores the variables that nothing has read, as far as two rows of each output hold them. */
function observations({ dice, setting, variables, unread }: Place, row: number): string[] {
  const cells = setting.outputs.flatMap((output) => [row, row + 1].map((own) => ({ ...output, own })));
  const unseen = variables.filter((variable) => unread.has(variable)).slice(-cells.length);
  return unseen.map(({ name: value, isQuotient }, k) => {
    const { name, element, own } = cells[k]!;
    return `${name}.set(${own}, i, ${isQuotient || element === 'f64' ? value : dice.pick(DIGESTS).replace('#', value)});`;
  });
}

/** Passes values between the work-items of a tile. */
function cooperation(place: Place, atomic: (place: Place, ref: string) => string): string {
  const { dice } = place;
  const [name, isAtomic] = [dice.name('shared'), dice.chance(0.35)];
  const element = dice.pick(isAtomic ? ['i32', 'u32'] : INTEGER_ELEMENTS);
  const lines = [`const ${name} = at.tileStatic('${element}', ${TILE_SIZE});`];
  lines.push(`${name}.set(l, ${stored(place, 1)});`, 'at.barrier.wait();');
  if (isAtomic) lines.push(atomic(place, `${name}.ref(${index(place, TILE_SIZE, 0)})`), 'at.barrier.wait();');
  const [other, k, total] = [index(place, TILE_SIZE, 0), dice.name('k'), declare(place, 's')];
  const sum = `let ${total} = 0; for (let ${k} = 0; ${k} < ${TILE_SIZE}; ${k}++) ${total} += ${name}.get(${k});`;
  return [...lines, dice.pick([`let ${total} = ${name}.get(${other}) - ${name}.get(l);`, sum])].join('\n');
}

/** A program whose kernel runs these parts, one after another. */
export function assemble({ declarations, isTiled, workItems, scales }: Setting, parts: readonly Part[]): Program {
  const host = new Host();
  for (const [name, value] of [...declarations, ...parts.flatMap(({ helpers }) => [...helpers])])
    host.declare(name, value);
  const position = isTiled ? '[i] = at.global, [l] = at.local' : '[i] = at';
  const kernel = host.listed(`(at) => {\nconst ${position};\n${parts.map(({ source }) => source).join('\n')}\n}`);
  const domain = `extent(${workItems})${isTiled ? `.tile(${TILE_SIZE})` : ''}`;
  const source = host.program(`{ domain: ${domain}, kernel: ${kernel} }`);
  return { source, launches: scales.length, dyadic: false, isJavaScript: true, refusals: [] };
}
