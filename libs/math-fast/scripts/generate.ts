// Writes src/generated.ts: every constant and polynomial of this package. Run it with `npm run generate`.
import { writeFileSync } from 'node:fs';
import { Decimal } from 'decimal.js';
import { format, resolveConfig } from 'prettier';
import { minimax, type Point } from './minimax.js';

const D = Decimal.clone({ precision: 100 });
const Quick = Decimal.clone({ precision: 36 });
const PI = D.acos(-1);
const GRID_POINTS = 400;

/** `value` as a sum of binary32 numbers, all but the last of which have at most `bits` significant bits. */
function pieces(value: Decimal, bits: number, count: number): number[] {
  if (count === 1) return [Math.fround(value.toNumber())];
  const unit = D.pow(2, value.abs().log(2).floor().toNumber() + 1 - bits);
  const head = value.toNearest(unit);
  return [head.toNumber(), ...pieces(value.minus(head), bits, count - 1)];
}

function constant(name: string, value: Decimal): string {
  return `export const ${name}: number = ${Math.fround(value.toNumber())};`;
}

function split(name: string, value: Decimal, bits: number, suffixes = ['HIGH', 'LOW']): string {
  const parts = pieces(value, bits, suffixes.length).map((part, k) => constant(`${name}_${suffixes[k]}`, new D(part)));
  return parts.join('\n');
}

interface Approximation {
  /** The form in which the polynomial P is used. */
  readonly form: string;
  readonly terms: number;
  readonly from?: number;
  readonly to: number;
  /** P's argument, the true value, the part of it that is not P's, and the factor on P. */
  readonly parts: (x: Decimal) => [at: Decimal, whole: Decimal, head: Decimal.Value, factor: Decimal];
}

function polynomial(name: string, { form, terms, from = 0, to, parts }: Approximation): string {
  const grid = Array.from({ length: GRID_POINTS }, (_, k): Point => {
    const [at, whole, head, factor] = parts(new Quick(from + ((to - from) * (k + 0.5)) / (GRID_POINTS - 0.5)));
    const value = whole.minus(head).div(factor).toNumber();
    return { at: at.toNumber(), value, weight: factor.div(whole).abs().toNumber() };
  });
  const { coefficients, error } = minimax(grid, terms);
  const [last, ...rest] = coefficients.map(Math.fround).reverse();
  const sums = rest.map((term, k) => `mad(${k ? `sum${k}` : last}, t, ${term});`);
  const steps = sums.map((sum, k) => (k < sums.length - 1 ? `const sum${k + 1} = ${sum}` : `return ${sum}`));
  return `
/** P in ${form} for x from ${from} to ${to}, to a relative error of ${error.toExponential(1)}. */
export const ${name}: Unary = /*#__PURE__*/ kernelFunction(() => [[mad], (t: number) => {\n${steps.join('\n')}\n}]);`;
}

function odd(name: string, f: (x: Decimal) => Decimal, to: number, terms: number): string {
  const form = `${name} x = x + x³ P(x²)`;
  return polynomial(`${name}Tail`, { form, terms, to, parts: (x) => [x.pow(2), f(x), x, x.pow(3)] });
}

function twoOverPiWords(): string {
  const bits = BigInt(D.pow(2, 225).div(PI).floor().toFixed());
  const words = Array.from({ length: 8 }, (_, k) => BigInt.asIntN(32, bits >> BigInt(224 - 32 * k)));
  const choice = words.map((word, k) => (k < 7 ? `k === ${k} ? ${word} : ` : word)).join('');
  return `
/** Word \`k\` of the bits of 2/π, where word 0 is its whole part. */
// prettier-ignore
export const twoOverPiWord: Unary = (k: number) =>\n  ${choice.replace(/(k === 4)/, '\n  $1').replace(' \n', '\n')};`;
}

const source = `// Written by scripts/generate.ts. Every real is exactly a binary32 number.
// A HIGH part, and each numbered part but the last, is so short that the products it is used in are exact.
import { kernelFunction } from '@tessamp/lang';
import { mad, type Unary } from './arithmetic.js';

${constant('LN2', D.ln(2))}
${split('LN2', D.ln(2), 12)}
${constant('LOG2_E', D.div(1, D.ln(2)))}
${constant('LOG10_E', D.div(1, D.ln(10)))}
${split('LOG10_2', D.log10(2), 12)}
${constant('TWO_THIRDS_LOG2_E', D.div(2, D.ln(8)))}
${split('TWO_THIRDS_LOG2_E', D.div(2, D.ln(8)), 12)}
${constant('THIRD', D.div(1, 3))}
${constant('TWO_OVER_PI', D.div(2, PI))}
${constant('HALF_PI', PI.div(2))}
${split('HALF_PI', PI.div(2), 11, ['1', '2', '3', '4'])}
/** What HALF_PI lacks. */
${constant('HALF_PI_REST', PI.div(2).minus(Math.fround(Math.PI / 2)))}
/** What HALF_PI_1 lacks. */
${constant('HALF_PI_1_REST', PI.div(2).minus(pieces(PI.div(2), 11, 2)[0]!))}
${polynomial('expTail', {
  form: 'exp x = 1 + x + x² P(x)',
  terms: 5,
  from: -0.347,
  to: 0.347,
  parts: (x) => [x, x.exp(), x.plus(1), x.pow(2)],
})}
${odd('atanh', (x) => x.atanh(), 0.1716, 3)}
${polynomial('atanhFineTail', {
  form: '3 atanh x = 3x + x³ + x⁵ P(x²)',
  terms: 3,
  to: 0.1716,
  parts: (x) => [x.pow(2), x.atanh().times(3), x.times(3).plus(x.pow(3)), x.pow(5)],
})}
${odd('sin', (x) => x.sin(), 0.787, 3)}
${polynomial('cosTail', {
  form: 'cos x = 1 + x² P(x²)',
  terms: 4,
  to: 0.787,
  parts: (x) => [x.pow(2), x.cos(), 1, x.pow(2)],
})}
${odd('tan', (x) => x.tan(), 0.787, 6)}
${odd('asin', (x) => x.asin(), 0.5, 5)}
${odd('atan', (x) => x.atan(), 1, 8)}
${odd('sinh', (x) => x.sinh(), 1, 3)}
${odd('tanh', (x) => x.tanh(), 0.625, 5)}
${twoOverPiWords()}
`;

const target = new URL('../src/generated.ts', import.meta.url);
writeFileSync(target, await format(source, { ...(await resolveConfig(target)), parser: 'typescript' }));
