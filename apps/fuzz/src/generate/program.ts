// A whole program: a domain, its data and a kernel that is valid, ends, and has no races.
import type fc from 'fast-check';
import { type Dice, Programs } from '../dice.js';
import { expression } from './expressions.js';
import { declareBins, declareHelper, declareInput, declareNumber, declareOutput, filled, Host } from './host.js';
import { store } from './memory.js';
import { type Dimension, type Profile, PROFILES, type Refusal, type Scope, type Type } from './scope.js';
import { declaration, observed, statements } from './statements.js';
import { cooperation } from './tiles.js';

export interface Program {
  /** A function from the library to `{ domain, kernel, rounded? }`. */
  readonly source: string;
  /** How many times to call it and launch the kernel. Each launch has its own sizes and captured numbers. */
  readonly launches: number;
  /** Its `f32` data is dyadic, and GPUs may differ in the sign of a zero. */
  readonly dyadic: boolean;
  /** The number rules promise what plain JavaScript gives. */
  readonly isJavaScript: boolean;
  readonly refusals: readonly Refusal[];
}

/** Lengths for each rank: below a vector, around a few vectors, and long enough for an interior and for threads. */
const LENGTHS = [
  [1, 2, 3, 4, 5, 7, 8, 13, 16, 17, 31, 33, 37, 47, 64, 67, 101, 131],
  [1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 17, 19],
  [1, 2, 3, 3, 4, 5, 6, 9],
];
const LARGE = [[1031], [35, 37], [7, 11, 19]];
const TILES = [
  [[1], [3], [4], [7], [8], [16], [20], [64], [64]],
  [
    [1, 4],
    [2, 2],
    [3, 5],
    [4, 4],
    [4, 8],
    [8, 1],
    [2, 16],
  ],
  [
    [1, 2, 3],
    [2, 2, 4],
    [4, 1, 2],
    [2, 3, 5],
  ],
];

const ROUNDED = 'sqrt sin cos tan exp log log2 atan tanh cbrt log1p'.split(' ').map((name) => `Math.${name}(#)`);

export function programs(profile: Profile): fc.Arbitrary<Program> {
  return new Programs((dice) => writeProgram(dice, profile));
}

/** Each kernel leaves some features out, so that it uses the others densely. */
function outermostScope(dice: Dice, profile: Profile): Scope {
  const allowed = PROFILES[profile];
  const traits = { ...allowed, library: allowed.library && dice.chance(0.1) };
  const types: Type[] = ['i32', 'i32', 'u32'];
  if (dice.chance(0.6)) types.push('f32', 'f32');
  if (traits.doubles && dice.chance(traits.dyadic ? 0.08 : 0.3)) types.push('f64', 'f64');
  if (traits.loose) types.push('any', 'any', 'any', 'any');
  const notes = { refusals: new Set<Refusal>(), strays: dice.chance(0.08) ? 1 : 0, beyondJavaScript: traits.loose };
  const empty = { variables: [], inputs: [], outputs: [], bins: [], callees: [], coordinates: [], jumps: [] };
  const depth = dice.pick([0, 1, 1, 2, 2, 3]);
  return { dice, traits, notes, types, ...empty, returning: undefined, depth, sweepDepth: Math.max(depth - 1, 0) };
}

export function writeProgram(dice: Dice, profile: Profile): Program {
  const host = new Host();
  const outer = outermostScope(dice, profile);
  const launches = dice.chance(0.2) ? 2 : 1;
  const varied = (make: () => string | number): string =>
    launches > 1 ? `[${make()}, ${make()}][launch]` : `${make()}`;
  const rank = dice.pick([1, 1, 1, 2, 2, 3]);
  const tile = dice.part('tile', () => (dice.chance(0.25) ? dice.pick(TILES[rank - 1]!) : undefined));
  const isLarge = outer.depth < 3 && dice.chance(0.04);
  const domain = Array.from({ length: rank }, (_, d): Dimension => {
    const [unit, large] = [tile?.[d], LARGE[rank - 1]![d]!];
    const lengths = unit
      ? [1, 2, rank === 1 ? (unit < 64 ? 7 : 3) : 1].map((count) => count * unit)
      : LENGTHS[rank - 1]!;
    let least = Infinity;
    const draw = (): number => {
      const length = isLarge ? Math.ceil(large / (unit ?? 1)) * (unit ?? 1) : dice.pick(lengths);
      least = Math.min(least, length);
      return length;
    };
    const length = host.declare(
      `n${d}`,
      dice.part('length', () => varied(draw)),
    );
    outer.variables.push({ name: length, type: 'i32', small: true, uniform: true });
    return { length, least, coordinate: `x${d}` };
  });
  dice.list('number', 0, 3, () => declareNumber(host, outer, varied));
  dice.list('input', 1, 4, () => declareInput(host, outer, domain));
  dice.list('output', 1, 2, () => declareOutput(host, outer, domain));
  const bins = dice.list('bins', 0, dice.chance(0.25) ? 2 : 0, () => declareBins(host, outer));
  dice.list('helper', 0, dice.chance(0.25) ? 2 : 0, () => declareHelper(host, outer));

  const lengths = domain.map(({ length }) => length);
  const kernel = host.listed(writeKernel(host, { ...outer, bins }, lengths, tile));
  const whole = `extent(${lengths})${tile ? `.tile(${tile})` : ''}`;
  const { refusals, beyondJavaScript } = outer.notes;
  return {
    source: host.program(`{ domain: ${whole}, ${/\brounded\b/.test(kernel) ? 'rounded, ' : ''}kernel: ${kernel} }`),
    launches,
    dyadic: outer.traits.dyadic,
    isJavaScript: !beyondJavaScript,
    refusals: [...refusals],
  };
}

function writeKernel(
  host: Host,
  outer: Scope,
  lengths: readonly string[],
  tile: readonly number[] | undefined,
): string {
  const { dice, variables, traits } = outer;
  const names = (prefix: string): string[] => lengths.map((_, d) => prefix + d);
  const coordinates = [...names('x'), ...(tile ? names('l') : [])];
  variables.push(...coordinates.map((name) => ({ name, type: 'i32', small: true }) as const));
  variables.push(
    ...(tile ? names('t') : []).map((name) => ({ name, type: 'i32', small: true, uniform: true }) as const),
  );
  variables.push({ name: 'h', type: 'i32' });
  host.declare('hashes', `filled('i32', 0, ${lengths})`);
  const finish = 'hashes.set(at, h);';
  const scope: Scope = { ...outer, coordinates, returning: () => `{ ${finish} return; }` };
  const scratch = (element: string): string => host.declare(dice.name('scratch'), filled(scope, element, lengths));
  const rounded = (): string => {
    host.declare('rounded', `filled('f32', -1, ${lengths})`);
    const form = dice.pick([...ROUNDED, '# / 3', '7 / (Math.abs(#) + 1)', '# * 0.1 + 0.7', 'Math.abs(#) ** 1.5']);
    return `rounded.set(at, ${form.replace('#', expression(scope, 'f32', 1))});`;
  };
  const tickets = (): string => {
    const [counter, total] = ['counter', 'total'].map((name) => host.declare(name, `filled('i32', 1, 2)`));
    // Whoever draws which ticket, their sum is the same.
    return `if (${expression(scope, 'bool', 1)}) atomicFetchAdd(${total}.ref(0), atomicFetchInc(${counter}.ref(x0 & 1)));`;
  };
  const body = observed(scope, () =>
    [
      ...dice.list('declaration', 0, 2, () => declaration(scope)),
      tile ? dice.part('cooperation', () => cooperation(scope, tile, scratch)) : '',
      statements(scope, 1, tile ? 2 : 4),
      ...dice.list('store', 0, Math.sign(scope.outputs.length), () => store(scope, dice.among(scope.outputs))),
      dice.part('tickets', () => (dice.chance(0.03) ? tickets() : '')),
      dice.part('rounded', () => (traits.dyadic && dice.chance(0.3) ? rounded() : '')),
    ].join('\n'),
  );
  const unpack = tile
    ? `[${names('x')}] = at.global, [${names('l')}] = at.local, [${names('t')}] = at.tile`
    : `[${names('x')}] = at`;
  return `(at) => {\nconst ${unpack};\nlet h = 0;\n${body}\n${finish}\n}`;
}
