// The geometric functions. Every step is rounded or wrapped as the component type has it, in the order written here,
// so all accelerators and the host give the same bits. Only a result that is a `norm` or `unorm` vector is clamped.
import { describeVector, type Stage, type Staged, staged } from '@tessamp/lang/internal';
import { compute, convert, isInteger } from './components.js';
import { type Kind, kindOf } from './kind.js';
import type { Component, Fractional, Length, Typed, Vector } from './types.js';

interface Operands<V> {
  readonly kind: Kind;
  readonly first: readonly V[];
  readonly second: readonly V[];
}

/** Defines a function whose first `count` arguments are vectors of one type. */
function geometric<F>(
  name: string,
  count: 1 | 2,
  body: <V>(stage: Stage<V>, operands: Operands<V>, third: V | undefined) => V,
  ofNumbers?: Staged,
): F {
  return staged(name, (stage, args) => {
    const [a, b, third] = args;
    if (ofNumbers && args.length === 3 && args.every((arg) => stage.isNumber(arg))) return ofNumbers(stage, args, a);
    const found =
      stage.vectorKindOf(a) ??
      stage.fail(`\`${name}\` expected a vector, got ${stage.describe(a)}.`, 'Make one with `float3(…)` or its like.');
    // The vector may come from another copy of this package.
    const kind = kindOf(found.name.slice(0, -1) as Component, found.length);
    const second = count === 2 ? [...kind.componentsOf(stage, b, `the second argument of \`${name}\``)] : [];
    return body(stage, { kind, first: [...stage.itemsOf(a)!], second }, third);
  });
}

/** What lengths are computed in. */
function realOf({ component }: Kind): Component {
  return component === 'double' ? component : 'float';
}

/** What products are computed in. */
function unclamped(kind: Kind): Component {
  return isInteger(kind.component) ? kind.component : realOf(kind);
}

function sumOfProducts<V>(stage: Stage<V>, type: Component, a: readonly V[], b: readonly V[]): V {
  return a.map((x, k) => compute(stage, type, 'mul', x, b[k])).reduce((sum, x) => compute(stage, type, 'add', sum, x));
}

function lengthOf<V>(stage: Stage<V>, type: Component, components: readonly V[]): V {
  const reals = components.map((x) => convert(stage, type, x));
  return compute(stage, type, 'sqrt', sumOfProducts(stage, type, reals, reals));
}

function vectorOf<V>(stage: Stage<V>, kind: Kind, components: readonly V[]): V {
  return stage.vector(
    kind,
    components.map((x) => convert(stage, kind.component, x)),
  );
}

function expectFractional<V>(stage: Stage<V>, name: string, kind: Kind): void {
  if (!isInteger(kind.component)) return;
  stage.fail(
    `\`${name}\` gives fractions, which ${describeVector(kind)} cannot hold.`,
    `Convert it with \`float${kind.length}(…)\`.`,
  );
}

type Measure = <C extends Component, N extends Length>(a: Typed<C, N>, b: NoInfer<Typed<C, N>>) => number;

/** The sum of the components' products. For integer vectors it wraps. */
export const dot: Measure = /*#__PURE__*/ geometric('dot', 2, (stage, { kind, first, second }) =>
  sumOfProducts(stage, unclamped(kind), first, second),
);

/** The cross product of two vectors of three components. */
export const cross: <C extends Component>(a: Typed<C, 3>, b: NoInfer<Typed<C, 3>>) => Vector<C, 3> =
  /*#__PURE__*/ geometric('cross', 2, (stage, { kind, first, second }) => {
    if (kind.length !== 3)
      stage.fail(`\`cross\` expected three components, got ${describeVector(kind)}.`, 'Pass vectors of three.');
    const type = unclamped(kind);
    const product = (j: number, k: number): (typeof first)[number] =>
      compute(stage, type, 'mul', first[j % 3]!, second[k % 3]);
    const components = first.map((_, k) => compute(stage, type, 'sub', product(k + 1, k + 2), product(k + 2, k + 1)));
    return vectorOf(stage, kind, components);
  });

/** The Euclidean length: binary64 for a `double` vector, and otherwise binary32. */
export const length: (v: Typed<Component, Length>) => number = /*#__PURE__*/ geometric(
  'length',
  1,
  (stage, { kind, first }) => lengthOf(stage, realOf(kind), first),
);

/** The length of the difference, which neither wraps nor clamps. */
export const distance: Measure = /*#__PURE__*/ geometric('distance', 2, (stage, { kind, first, second }) => {
  const type = realOf(kind);
  return lengthOf(
    stage,
    type,
    first.map((x, k) => compute(stage, type, 'sub', x, second[k])),
  );
});

/** A vector divided by its length. A zero vector gives NaNs, which `norm` and `unorm` make 0. */
export const normalize: <C extends Fractional, N extends Length>(v: Typed<C, N>) => Vector<C, N> =
  /*#__PURE__*/ geometric('normalize', 1, (stage, { kind, first }) => {
    expectFractional(stage, 'normalize', kind);
    const divisor = lengthOf(stage, realOf(kind), first);
    return vectorOf(
      stage,
      kind,
      first.map((x) => stage.apply('div', x, divisor)),
    );
  });

/** `a * (1 - t) + b * t`, which is exactly `a` at 0 and `b` at 1. */
export const mix: {
  (a: number, b: number, t: number): number;
  <C extends Fractional, N extends Length>(
    a: Typed<C, N>,
    b: NoInfer<Typed<C, N>>,
    t: number | NoInfer<Typed<C, N>>,
  ): Vector<C, N>;
} = /*#__PURE__*/ geometric(
  'mix',
  2,
  (stage, { kind, first, second }, t) => {
    expectFractional(stage, 'mix', kind);
    const type = realOf(kind);
    const weights = kind.componentsOf(stage, t, 'the third argument of `mix`', true);
    const components = first.map((x, k) => {
      const rest = compute(stage, type, 'sub', 1, weights[k]);
      return sumOfProducts(stage, type, [x, second[k]!], [rest, weights[k]!]);
    });
    return vectorOf(stage, kind, components);
  },
  (stage, [a, b, t]) => stage.apply('add', stage.apply('mul', a!, stage.apply('sub', 1, t)), stage.apply('mul', b!, t)),
);
