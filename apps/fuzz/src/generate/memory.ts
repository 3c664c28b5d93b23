// Stores and atomics that stay in range and never race, and the one access that may stray.
import { access, anywhere, condition, expression, near, ownIndices } from './expressions.js';
import { type Bins, type Memory, type Scope, typeOf } from './scope.js';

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
