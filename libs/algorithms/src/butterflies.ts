// Short Fourier transforms, written out in the kernel language. Each reads all of its inputs before it gives an output.
import type { Readable } from '@tessamp/array';
import { type ElementType, kernelFunction } from '@tessamp/lang';

export type Complex = readonly [re: number, im: number];

type Input = (k: number) => Complex;
type Output = (k: number, value: Complex) => void;
type Butterfly = (x: Input, y: Output) => void;

function plus([a, b]: Complex, [c, d]: Complex): Complex {
  return [a + c, b + d];
}

function minus([a, b]: Complex, [c, d]: Complex): Complex {
  return [a - c, b - d];
}

export function times([a, b]: Complex, [c, d]: Complex): Complex {
  return [a * c - b * d, a * d + b * c];
}

function scaled([a, b]: Complex, factor: number): Complex {
  return [a * factor, b * factor];
}

/** `x - i z` and `x + i z`. */
function turned([a, b]: Complex, [c, d]: Complex): readonly [Complex, Complex] {
  return [
    [a + d, b - c],
    [a - d, b + c],
  ];
}

const two: Butterfly = /*#__PURE__*/ kernelFunction(() => [
  [plus, minus],
  (x: Input, y: Output) => {
    const [a, b] = [x(0), x(1)];
    y(0, plus(a, b));
    y(1, minus(a, b));
  },
]);

const three: Butterfly = /*#__PURE__*/ kernelFunction(() => [
  [plus, minus, scaled, turned],
  (x: Input, y: Output) => {
    const [a, b, c] = [x(0), x(1), x(2)];
    const sum = plus(b, c);
    const [first, second] = turned(minus(a, scaled(sum, 0.5)), scaled(minus(b, c), Math.sqrt(0.75)));
    y(0, plus(a, sum));
    y(1, first);
    y(2, second);
  },
]);

const ofFour = /*#__PURE__*/ kernelFunction(() => [
  [plus, minus, turned],
  (a: Complex, b: Complex, c: Complex, d: Complex, y: Output, first: number, step: number): void => {
    const [even, odd] = [plus(a, c), plus(b, d)];
    const [down, up] = turned(minus(a, c), minus(b, d));
    y(first, plus(even, odd));
    y(first + step, down);
    y(first + 2 * step, minus(even, odd));
    y(first + 3 * step, up);
  },
]);

const four: Butterfly = /*#__PURE__*/ kernelFunction(() => [
  [ofFour],
  (x: Input, y: Output) => ofFour(x(0), x(1), x(2), x(3), y, 0, 1),
]);

const five: Butterfly = /*#__PURE__*/ kernelFunction(() => [
  [plus, minus, scaled, turned],
  (x: Input, y: Output) => {
    // The cosines and sines of a fifth and two fifths of a turn.
    const [cos1, cos2] = [(Math.sqrt(5) - 1) / 4, -(Math.sqrt(5) + 1) / 4];
    const [sin1, sin2] = [Math.sqrt(1 - cos1 * cos1), Math.sqrt(1 - cos2 * cos2)];
    const [a, b, c, d, e] = [x(0), x(1), x(2), x(3), x(4)];
    const [outer, inner, across, within] = [plus(b, e), plus(c, d), minus(b, e), minus(c, d)];
    const mix = (p: Complex, u: number, q: Complex, v: number): Complex => plus(scaled(p, u), scaled(q, v));
    const [first, fourth] = turned(plus(a, mix(outer, cos1, inner, cos2)), mix(across, sin1, within, sin2));
    const [second, third] = turned(plus(a, mix(outer, cos2, inner, cos1)), mix(across, sin2, within, -sin1));
    y(0, plus(a, plus(outer, inner)));
    y(1, first);
    y(2, second);
    y(3, third);
    y(4, fourth);
  },
]);

const eight: Butterfly = /*#__PURE__*/ kernelFunction(() => [
  [plus, minus, scaled, ofFour],
  (x: Input, y: Output) => {
    const halves = (k: number): readonly [Complex, Complex] => {
      const [a, b] = [x(k), x(k + 4)];
      return [plus(a, b), minus(a, b)];
    };
    const [[a, e], [b, f], [c, g], [d, h]] = [halves(0), halves(1), halves(2), halves(3)];
    ofFour(a, b, c, d, y, 0, 2);
    ofFour(
      e,
      scaled([f[0] + f[1], f[1] - f[0]], Math.SQRT1_2),
      [g[1], -g[0]],
      scaled([h[1] - h[0], -h[0] - h[1]], Math.SQRT1_2),
      y,
      1,
      2,
    );
  },
]);

/** By radix. A function gives the radix to kernels as a literal. */
export const BUTTERFLIES: Readonly<Record<number, { readonly butterfly: Butterfly; size(): number }>> = {
  2: { butterfly: two, size: () => 2 },
  3: { butterfly: three, size: () => 3 },
  4: { butterfly: four, size: () => 4 },
  5: { butterfly: five, size: () => 5 },
  8: { butterfly: eight, size: () => 8 },
};

/** Multiplies output `k` by the `k`th power of a root, of which `roots` has the first, second and fourth powers. */
export const twiddled: (roots: Readable<ElementType, 2>, p: number, y: Output) => Output = /*#__PURE__*/ kernelFunction(
  () => [
    [times],
    (roots: Readable<ElementType, 2>, p: number, y: Output): Output =>
      (k, value) => {
        const root = (bit: number): Complex => [roots.get(2 * bit, p), roots.get(2 * bit + 1, p)];
        const low = (): Complex => ((k & 3) === 3 ? times(root(0), root(1)) : root((k & 3) - 1));
        y(k, k === 0 ? value : times(value, k < 4 ? low() : k === 4 ? root(2) : times(low(), root(2))));
      },
  ],
);
