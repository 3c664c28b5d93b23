// Loads, stores and atomics that stay in range and never race, and the one access that may stray.
import { condition, expression } from './expressions.js';
import { literal, pinned } from './literals.js';
import { type Bins, type Dimension, type Memory, type Scope, type Type, typeOf } from './scope.js';

/** A small integer without side effects, as a stencil or a matrix product would compute. */
export function position(scope: Scope): string {
  const { dice } = scope;
  const small = scope.variables.filter((variable) => variable.small);
  const term = (): string => dice.among(small).name + dice.pick(['', '', '', '', '', ' * 2', ' * 3', ' * 4', ' * 64']);
  const offset = (): string => dice.pick(['', '', ' + 1', ' - 1', ' + 2', ' - 2', ' - 3', ' + 5']);
  return dice.part('position', () =>
    dice.choose({
      constant: [1, () => String(dice.below(9))],
      single: [small.length && 5, () => `(${term()}${offset()})`],
      double: [small.length && 3, () => `(${term()} ${dice.pick(['+', '+', '-'])} ${term()}${offset()})`],
    }),
  );
}

/** A position that follows the dimension's own coordinate, if it has one here. */
function near(scope: Scope, { coordinate }: Dimension): string {
  const { dice } = scope;
  if (!coordinate || !scope.coordinates.includes(coordinate) || dice.chance(0.3)) return position(scope);
  const counters = scope.variables.filter(({ name }) => name.startsWith('k') && !name.startsWith('ke'));
  const step = counters.length > 0 && dice.chance(0.6) ? dice.among(counters).name : 1 + dice.below(3);
  return `(${coordinate} ${dice.pick(['+', '-'])} ${step})`;
}

/** Any index in range. At a negative depth it has no side effects. `plainness` weighs the work-item's own. */
export function anywhere(scope: Scope, dimension: Dimension, depth: number, plainness: number = 8): string {
  const { dice, coordinates } = scope;
  const { length, least, coordinate = '', slack = 0 } = dimension;
  const hasOwn = coordinates.includes(coordinate);
  const some = (): string => (hasOwn ? coordinate : dice.pick(coordinates));
  const clamps = [`Math.min(Math.max(#, 0), ${length} - 1)`, `Math.max(0, Math.min(${length} - 1, #))`];
  const folds = [`(# < 0 ? 0 : # >= ${length} ? ${length} - 1 : #)`, `(Math.abs(#) % ${length})`];
  const shifted = [`((# + 1) % ${length})`, `((# - 1 + ${length}) % ${length})`, `((# * 3 + 1) % ${length})`];
  const derived = [`(${length} - 1 - #)`, '(# >> 1)', 'Math.floor(# / 3)', '(# & ~1)', '(# % 4)', 'Math.max(# - 1, 0)'];
  return dice.part('index', () =>
    dice.choose({
      constant: [1, () => String(dice.below(least))],
      own: [hasOwn && plainness, () => coordinate + ['', ' + 1', ' + 2', ' + 3'][dice.below(slack + 1)]],
      derived: [hasOwn && 2, () => dice.pick(derived).replace('#', coordinate)],
      clamped: [4, () => dice.pick([...clamps, ...folds]).replaceAll('#', near(scope, dimension))],
      periodic: [coordinates.length && 2, () => dice.pick(shifted).replace('#', some())],
      gathered: [depth >= 0 && 1.5, () => `(${expression(scope, 'u32', depth)} % ${length})`],
      masked: [depth >= 0 && 1, () => `(${expression(scope, 'i32', depth)} & ${2 ** (31 - Math.clz32(least)) - 1})`],
      limited: [depth >= 0 && 0.5, () => dice.pick(clamps).replace('#', expression(scope, 'i32', depth))],
    }),
  );
}

/** The indices of an element of an output that belongs to this work-item. */
function ownIndices(scope: Scope, { dimensions }: Memory, depth: number): string[] {
  return dimensions.map((dimension) => dimension.coordinate ?? anywhere(scope, dimension, depth));
}

/** A call of `get`, `set` or `ref`, in one of the ways to reach an element. */
function access(scope: Scope, memory: Memory, method: string, indices: readonly string[], value?: string): string {
  const { dice } = scope;
  if (memory.subscripted) return `${memory.name}[${indices}]${value ? ` = ${value}` : ''}`;
  const view =
    memory.twin && dice.chance(0.5) ? `(${condition(scope, 0)} ? ${memory.name} : ${memory.twin})` : memory.name;
  const call = (target: string, ...args: (string | number)[]): string =>
    `${target}.${method}(${value ? [...args, value] : args})`;
  const [first, ...rest] = indices;
  return dice.choose({
    plain: [12, () => call(view, ...indices)],
    whole: [
      `${indices}` === `${['x0', 'x1', 'x2'].filter((name) => scope.coordinates.includes(name))}` && 12,
      () => call(view, 'at'),
    ],
    index: [1, () => call(view, `index(${indices})`)],
    added: [0.3, () => call(view, `index(${indices}).add(2).sub(index(${indices.map(() => 2)}))`)],
    projected: [rest.length && 2, () => call(`${view}.project(${first})`, ...rest)],
    section: [0.4, () => call(`${view}.section(index(${indices}))`, ...indices.map(() => 0))],
  });
}

export function readable({ inputs, outputs }: Scope, type: Type): Memory[] {
  return [...inputs, ...outputs].filter(({ element }) => typeOf(element) === type);
}

export function load(scope: Scope, type: Type, depth: number): string {
  const { dice } = scope;
  const memory = dice.among(readable(scope, type));
  const { name, dimensions, subscripted } = memory;
  if (scope.outputs.includes(memory)) return access(scope, memory, 'get', ownIndices(scope, memory, depth));
  if (subscripted || !dice.chance(0.2)) {
    return access(
      scope,
      memory,
      'get',
      dimensions.map((dimension) => anywhere(scope, dimension, depth)),
    );
  }
  const indices = dimensions.map((dimension) => near(scope, dimension));
  const inside = dice.pick([
    indices.map((at, d) => `${at} >= 0 && ${at} < ${dimensions[d]!.length}`).join(' && '),
    `!(${indices.map((at, d) => `${at} < 0 || ${at} > ${name}.extent[${d}] - 1`).join(' || ')})`,
    indices.map((at, d) => `${at} >>> 0 < ${dimensions[d]!.length}`).join(' && '),
    `${name}.extent.contains(index(${indices}))`,
  ]);
  return `(${inside} ? ${name}.get(${indices}) : ${pinned(type, literal(scope, type))})`;
}

export function store(scope: Scope, memory: Memory): string {
  const { dice, traits, types } = scope;
  const own = typeOf(memory.element);
  const converts = !(traits.dyadic && (own === 'f32' || own === 'f64')) && dice.chance(0.4);
  const indices = ownIndices(scope, memory, 0);
  const type = converts ? dice.pick(types) : own;
  // A whole number need not keep the sign of a zero.
  return `${access(scope, memory, 'set', indices, expression(scope, type) + (type === 'any' ? ' + 0' : ''))};`;
}

/** An access that may be out of range, for all work-items or only a few. It races with nothing if it is not. */
export function stray(scope: Scope): string {
  const { dice } = scope;
  scope.notes.strays--;
  const memory = dice.among([...scope.outputs, ...scope.inputs]);
  const { name, dimensions, subscripted } = memory;
  const isOutput = scope.outputs.includes(memory);
  const indices = isOutput ? ownIndices(scope, memory, 0) : dimensions.map((each) => anywhere(scope, each, 0));
  const d = dice.below(dimensions.length);
  const outside = dice.pick([dimensions[d]!.length, -1, 2 ** 30, 2 ** 31 - 1, -(2 ** 31), 2 ** 32 - 1]);
  const sometimes = (): string => `(${condition(scope)} ? ${outside} : ${indices[d]})`;
  indices[d] = isOutput || dice.chance(0.3) ? sometimes() : near(scope, dimensions[d]!);
  if (!subscripted) return isOutput ? `${name}.set(${indices}, 1);` : `h ^= ${name}.get(${indices});`;
  scope.notes.beyondJavaScript = true;
  scope.notes.refusals.add('a constant index');
  return isOutput ? `${name}[${indices}] = 1;` : `h ^= ${name}[${indices}];`;
}

/** An update whose result nothing reads. */
export function accumulate(scope: Scope, bins: Bins): string {
  const { dice } = scope;
  const { family, element } = bins;
  const ref = access(
    scope,
    bins,
    'ref',
    bins.dimensions.map((dimension) => anywhere(scope, dimension, 1)),
  );
  const isInteger = element !== 'f32';
  // Whole floats this small add up exactly in any order.
  const value = (): string =>
    isInteger ? expression(scope, typeOf(element), 1) : `f32(${expression(scope, 'i32', 1)} % 4 | 0)`;
  const adds = family === 'Add';
  return dice.choose({
    call: [6, () => `atomicFetch${family}(${ref}, ${value()});`],
    subtract: [adds && 1, () => `atomicFetchSub(${ref}, ${value()});`],
    step: [adds && isInteger && 3, () => `atomicFetch${dice.pick(['Inc', 'Dec'])}(${ref});`],
    method: [family !== 'Min' && family !== 'Max' && 1, () => `new Atomic(${ref}).fetch${family}(${value()});`],
    retry: [
      adds && isInteger && 0.5,
      () => `{ const cell = ${ref}, step = ${value()}, seen = { value: 0 };
        while (!atomicCompareExchange(cell, seen, seen.value + step)); }`,
    ],
  });
}

/** An atomic operation on an element that no other work-item touches, so its result is certain. */
export function privateAtomic(scope: Scope, memory: Memory): string {
  const { dice } = scope;
  if (memory.uniform) scope.notes.refusals.add('contended memory');
  const ref = access(scope, memory, 'ref', ownIndices(scope, memory, 0));
  const value = (): string => expression(scope, typeOf(memory.element), 1);
  const name = dice.pick([
    'Exchange',
    'CompareExchange',
    ...'Add Sub Min Max And Or Xor'.split(' ').map((op) => `Fetch${op}`),
  ]);
  const expected = name === 'CompareExchange' ? `{ value: ${value()} }, ` : '';
  return `h ^= atomic${name}(${ref}, ${expected}${value()});`;
}
