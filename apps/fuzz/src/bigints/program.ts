// Writes a function of bigints. Each result that a kernel may fail to keep is in « », for the oracle to watch.
import type { Dice } from '../dice.js';

export const RESULTS = 4;

export interface Formula {
  /** A function from `a` (signed), `b` (unsigned) and the numbers `n` and `h` to a list of bigints. It captures `c` and `d`. */
  readonly source: string;
  readonly captured: readonly [bigint, bigint];
  readonly seed: number;
}

const POWERS = [0n, 1n, 2n, 8n, 16n, 31n, 32n, 33n, 53n, 63n];
export const EDGES: readonly bigint[] = [
  ...[2n ** 64n - 1n, 1n - 2n ** 64n, 3n, 10n, 1000003n, 0x9e3779b97f4a7c15n, 0x100000001b3n, 0x8000ffff0001n],
  ...POWERS.flatMap((power) => [1n << power, (1n << power) - 1n, -(1n << power), 1n - (1n << power)]),
];
const WIDTHS = [64, 64, 32, 0, 1, 8, 31, 33, 63];

export function writeFormula(dice: Dice): Formula {
  const names = ['a', 'b', 'c', 'd'];
  const literal = (): string => `(${dice.pick(EDGES)}n)`;
  const leaf = (): string =>
    dice.choose({
      name: [6, () => dice.pick(names)],
      literal: [2, literal],
      huge: [0.1, () => `«${dice.pick(['1n << 64n', '-1n << 64n', '10n ** 30n'])}»`],
      converted: [
        1,
        () => `«BigInt(${dice.pick(['n', 'n >>> 0', 'n * n * 7', 'Math.floor(h)', 'n < 0', 'n % 9', 'n / 2'])})»`,
      ],
    });
  const count = (depth: number): string => (dice.chance(0.6) ? `${dice.below(70)}n` : `(${value(depth)} % 70n)`);

  /** Its low 64 bits depend only on its operands', so it may be of any size. */
  const wrapping = (depth: number): string =>
    dice.part('wrapping', () =>
      dice.choose({
        value: [1, () => value(depth - 1)],
        binary: [depth > 0 && 3, () => `(${wrapping(depth - 1)} ${dice.pick([...'+-**&|^'])} ${wrapping(depth - 1)})`],
        unary: [depth > 0 && 0.5, () => `(${dice.pick([...'-~'])}${wrapping(depth - 1)})`],
        shifted: [depth > 0 && 0.5, () => `(${wrapping(depth - 1)} << ${dice.below(70)}n)`],
      }),
    );

  const condition = (depth: number): string => {
    const relation = dice.pick(['<', '<=', '>', '>=', '==', '!=', '===', '!==']);
    const number = (): string =>
      dice.pick(['n', 'h', '0', '-2.5', '2 ** 64', '-1e30', 'NaN', 'Infinity', 'n * 2 ** 40']);
    return dice.choose({
      truth: [1, () => `!${value(depth)}`],
      bigints: [3, () => `${value(depth)} ${relation} ${value(depth)}`],
      numberLast: [1, () => `${value(depth)} ${relation} ${number()}`],
      numberFirst: [1, () => `${number()} ${relation} ${value(depth)}`],
    });
  };

  const value = (depth: number): string =>
    dice.part('value', () => {
      const [deep, inner] = [+(depth > 0), (): string => value(depth - 1)];
      return dice.choose({
        leaf: [1.5, leaf],
        binary: [deep * 4, () => `«${inner()} ${dice.pick([...'+-*&|^/%/%'])} ${inner()}»`],
        unary: [deep * 0.5, () => `«${dice.pick([...'-~'])}${inner()}»`],
        shift: [deep * 2, () => `«${inner()} ${dice.pick(['<<', '>>', '>>'])} ${count(depth - 1)}»`],
        power: [deep * 0.3, () => `«${inner()} ** (${inner()} % 7n)»`],
        wrap: [deep * 2, () => `BigInt.${dice.pick(['asIntN', 'asUintN'])}(${dice.pick(WIDTHS)}, ${wrapping(depth)})`],
        wider: [deep * 0.2, () => `«BigInt.${dice.pick(['asIntN', 'asUintN'])}(${dice.pick([65, 128])}, ${inner()})»`],
        masked: [deep, () => `(${wrapping(depth)} & ((1n << ${dice.pick(WIDTHS)}n) - 1n))`],
        middle: [deep * 0.5, () => `((${wrapping(depth)} >> 32n) & 0xffffffffn)`],
        rounded: [deep * 0.5, () => `«BigInt(Number(${inner()})${dice.pick(['', ' | 0', ' % 1000'])})»`],
        chosen: [deep, () => `(${condition(depth - 1)} ? ${inner()} : ${inner()})`],
        listed: [deep * 0.3, () => `[${inner()}, ${inner()}][${inner()} & 1n]`],
      });
    });

  const statement = (depth: number): string => {
    const target = dice.pick(['x', 'y']);
    const block = (): string => dice.list('statement', 1, 2, () => statement(depth - 1)).join('\n');
    return dice.choose({
      assign: [2, () => `${target} = ${value(2)};`],
      wrapped: [
        2,
        () => `${target} = BigInt.${dice.pick(['asIntN', 'asUintN'])}(${dice.pick([64, 20])}, ${wrapping(2)});`,
      ],
      compound: [2, () => `«${target} ${dice.pick([...'+-*&|^%'])}= ${value(1)}»;`],
      step: [0.5, () => `«${dice.pick(['++', '--'])}${target}»;`],
      branch: [depth, () => `if (${condition(1)}) { ${block()} } else { ${block()} }`],
      loop: [depth, () => `for (let k = 0n; k < (n & 3); k++) { ${block()} «${target} += k»; }`],
      local: [
        0.5,
        () => `${target} = ${dice.pick(['BigInt64Array', 'BigUint64Array'])}.of(${value(1)}, ${value(1)})[n & 1];`,
      ],
    });
  };

  const start = `let x = ${value(1)}, y = ${value(1)};`;
  names.push('x', 'y', 'x', 'y');
  const statements = dice.list('statement', 0, 3, () => statement(1));
  const results = ['x', 'y', value(3), `BigInt(${condition(1)})`];
  return {
    source: `(a, b, n, h) => { ${start}\n${statements.join('\n')}\nreturn [${results.join(', ')}]; }`,
    captured: [dice.pick(EDGES), dice.pick(EDGES)],
    seed: dice.below(2 ** 30),
  };
}
