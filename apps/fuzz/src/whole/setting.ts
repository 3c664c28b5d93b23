// What a group of neighbouring seeds has in common, so that their programs fit in one kernel: the domain, the views
// with their data, the captured numbers, and how large the values are.
import fc from 'fast-check';
import type { ElementType } from 'tessamp';
import { type Dice, Programs } from '../dice.js';

export const GROUP_SIZE = 32;
/** The rows of each output that belong to one program. */
export const ROWS = 4;
export const TILE_SIZE = 8;
export const BIN_COUNT = 4;
/** The elements that each input has at least. */
export const LEAST_LENGTH = 16;

export type Element = Exclude<ElementType, 'f32'>;

const RANGES: Readonly<Record<Element, readonly [least: number, most: number]>> = {
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  i16: [-32768, 32767],
  u16: [0, 65535],
  i8: [-128, 127],
  u8: [0, 255],
  u8c: [0, 255],
  f64: [-(2 ** 54), 2 ** 54],
};

export const INTEGER_ELEMENTS: readonly Element[] = [
  'i32',
  'i32',
  'i32',
  'u32',
  'u32',
  'u32',
  'i16',
  'u16',
  'i8',
  'u8',
  'u8c',
];

/** `medium` values fit 32 bits with room to spare, and their products may not. An `outlier` is wide among small. */
type Scale = 'small' | 'medium' | 'outlier' | 'wide';

const SMALL = [1, 0, 2, 3, 4, 5, 7, 8, 10, 16, 31, 32, 100, 255, -1, -2, -3, -7, -128];
/** The squares of 4096, 46341, 65536 and 94906266 are the first to reach 2^24, 2^31, 2^32 and 2^53. */
const MEDIUM = [1000, 4095, 4096, 4097, 16807, 32767, 32768, 44100, 46340, 46341, 65535, 65536, 65537, -32768, -46341];
export const LIMITS: readonly number[] = [2 ** 31, 2 ** 32, 2 ** 24, 2 ** 53];
const WIDE = [
  ...LIMITS.flatMap((limit) => [-2, -1, 0, 1, 2].flatMap((offset) => [limit + offset, -limit - offset])),
  ...[2 ** 26, 94906265, 94906266, 2 ** 30, 1e9 + 7, 1700000000, 2654435761, 1700000000000, 2 ** 52 + 1],
];

export interface View {
  readonly name: string;
  readonly element: Element;
}

export interface Setting {
  /** The scale of each launch's data and captured numbers. */
  readonly scales: readonly Scale[];
  readonly workItems: number;
  readonly isTiled: boolean;
  readonly inputs: readonly View[];
  /** A program has its own rows of these, and a work-item its own column. */
  readonly outputs: readonly View[];
  /** For atomics. A program has its own rows, which all of its work-items share. */
  readonly bins: View | undefined;
  readonly captures: readonly string[];
  /** The host's code for each of the names above, and for `lookup`, a captured typed array. */
  readonly declarations: ReadonlyMap<string, string>;
}

export function constant(dice: Dice, scale: Scale): number {
  const lists = { small: [SMALL], medium: [SMALL, MEDIUM], outlier: [SMALL], wide: [SMALL, SMALL, MEDIUM, WIDE, WIDE] };
  return dice.pick(dice.pick(lists[scale]));
}

function dataOf(dice: Dice, element: Element, scale: Scale, length: number): number[] {
  const [least, most] = RANGES[element];
  const isSigned = least < 0 && dice.chance(0.6);
  const edges = [least, most, ...[...MEDIUM, ...WIDE].filter((value) => value >= least && value <= most)];
  const noise = (bits: number): number => {
    const magnitude = dice.below(Math.min(2 ** bits, most + 1));
    return isSigned && dice.chance(0.5) ? -magnitude - 1 : magnitude;
  };
  const bits = dice.pick(scale === 'medium' ? [8, 12, 15, 16, 17, 24, 26] : [3, 4, 6, 7]);
  const isWide = (): boolean => scale === 'wide' && dice.chance(0.7);
  const wide = (): number => (dice.chance(0.5) ? dice.pick(edges) : noise(dice.pick([16, 24, 27, 31, 32, 48])));
  const values = Array.from({ length }, () => (isWide() ? wide() : noise(bits)));
  return scale === 'outlier' ? values.with(dice.below(length), dice.pick(edges)) : values;
}

function writeSetting(dice: Dice): Setting {
  // A second launch has the same kernel and larger values, which must not run code that was made for small ones.
  const scales = dice.pick<Scale[]>([
    ['small'],
    ['small'],
    ['medium'],
    ['medium'],
    ['outlier'],
    ['wide'],
    ['wide'],
    ['wide'],
    ['wide'],
    ['small', dice.pick(['medium', 'outlier', 'wide'])],
  ]);
  const isTiled = dice.chance(0.1);
  const workItems = isTiled ? 3 * TILE_SIZE : dice.pick([LEAST_LENGTH, 19, 19, 35]);
  // Binary64 data makes a kernel's fractions binary64, which would hide a quotient that was wrongly given binary32.
  const hasDoubles = dice.chance(0.35);
  const declarations = new Map<string, string>();
  const eachLaunch = (make: (scale: Scale) => unknown): string =>
    scales.length > 1 ? `${JSON.stringify(scales.map(make))}[launch]` : JSON.stringify(make(scales[0]!));
  const view = (name: string, element: Element, make: (element: Element) => string): View => {
    declarations.set(name, make(element));
    return { name, element };
  };
  const given = (element: Element): string =>
    `given('${element}', ${eachLaunch((scale) => dataOf(dice, element, scale, workItems))})`;
  const zeros = (columns: number) => (element: Element) => `filled('${element}', -1, ${GROUP_SIZE * ROWS}, ${columns})`;
  const element = (isDouble: boolean = false): Element => (isDouble ? 'f64' : dice.pick(INTEGER_ELEMENTS));
  const inputs = ['a', 'b', 'c'].map((name) => view(name, element(hasDoubles && dice.chance(0.15)), given));
  const outputs = [
    view('out0', hasDoubles ? 'f64' : dice.pick(['i32', 'u32']), zeros(workItems)),
    view('out1', element(), zeros(workItems)),
  ];
  const bins = dice.chance(0.2) ? view('bins', dice.pick(['i32', 'u32']), zeros(BIN_COUNT)) : undefined;
  view('lookup', element(), (type) => `typed('${type}', ${eachLaunch((scale) => dataOf(dice, type, scale, 8))})`);
  const captures = ['m0', 'm1', 'm2'];
  for (const name of captures)
    declarations.set(
      name,
      eachLaunch((scale) => constant(dice, scale)),
    );
  return { scales, workItems, isTiled, inputs, outputs, bins, captures, declarations };
}

/** What a function of the dice writes for a seed. `checkSeed` starts from the same. */
export function sample<T extends { readonly source: string }>(write: (dice: Dice) => T, seed: number): T {
  return fc.sample(new Programs(write), { seed, numRuns: 1 })[0]!;
}

export function settingOf(seed: number): Setting {
  // A negative seed keeps these choices apart from any program's.
  return sample((dice) => ({ source: '', ...writeSetting(dice) }), -1 - Math.floor(seed / GROUP_SIZE));
}
