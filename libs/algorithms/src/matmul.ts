// Matrix products: their shapes, and their operands in the form that the kernels of products.ts take.
import type { Extent } from '@tessamp/extent';
import { AmpError } from '@tessamp/lang';
import { type Call, NOTHING_TO_DO } from './call.js';
import { type AccumulationOptions, castOf, unchanged } from './combination.js';
import { batchOf, shape } from './extents.js';
import type { Job } from './job.js';
import { generate } from './map.js';
import {
  describeShape,
  type Destination,
  destination,
  numbers,
  type Operand,
  type Source,
  source,
} from './operands.js';
import { checkFlag, checkOptions, NO_OPTIONS } from './options.js';
import { type Factor, isSmallBatch, multiply, multiplySmall, type Product, type Sizes } from './products.js';

/** The options of `matmul`. */
export interface MatmulOptions extends AccumulationOptions {
  /** Multiplies by the transpose of `a`. The default is false. */
  readonly transposeA?: boolean | undefined;
  /** Multiplies by the transpose of `b`. The default is false. */
  readonly transposeB?: boolean | undefined;
}

type Turned = readonly [a: boolean, b: boolean];

export function matmul(a: Source, b: Source, c: Destination, options: MatmulOptions = NO_OPTIONS): Call<void> {
  const operands = [source('a', a), source('b', b), destination('c', c)] as const;
  const [left, right, product] = operands.map(numbers) as [Operand, Operand, Operand];
  checkOptions(options, 'type', 'transposeA', 'transposeB');
  const turned = [checkFlag('transposeA', options.transposeA), checkFlag('transposeB', options.transposeB)] as const;
  const cast = castOf(options.type) ?? unchanged;
  if (product.length === 0 && (left.length === 0 || right.length === 0)) return NOTHING_TO_DO;
  if (left.length === 0 && right.length === 0) {
    return { operands, options, queue: (job) => generate(job, job.output(product), { get: (_position) => 0 }) };
  }
  const sizes = statedSizes(left, right, product, turned) ?? inferredSizes(left, right, product, turned);
  const { batch, rows, inner, columns } = sizes;
  const open = <N extends number>(job: Job, form: (count: number, m: number, n: number) => Extent<N>): Product<N> => {
    const factor = (operand: Operand, m: number, n: number, isTurned: boolean): Factor<N> => {
      const count = operand.length / (m * n);
      const view = job.inputAs(operand, isTurned ? form(count, n, m) : form(count, m, n));
      const type = options.type ?? operand.type;
      return { view, type, order: isTurned ? 'columns' : 'rows', serves: count > 1 ? 'one' : 'all' };
    };
    // A column is also a row, and as one its elements are known to be adjacent.
    const [a, b] = [factor(left, rows, inner, turned[0]), factor(right, inner, columns, turned[1] || columns === 1)];
    return { a, b, c: job.outputAs(product, form(batch, rows, columns)), batch, rows, inner, columns, cast };
  };
  const queue = (job: Job): void =>
    isSmallBatch(job, sizes) ? multiplySmall(job, open(job, flat)) : multiply(job, open(job, batchOf));
  return { operands, options, queue };
}

function flat(count: number, rows: number, columns: number): Extent<1> {
  return shape(count * rows * columns);
}

/** The sizes, where all three operands are matrices or all are batches, and they fit. That is the usual call. */
function statedSizes(
  { shape: a }: Operand,
  { shape: b }: Operand,
  { shape: c }: Operand,
  turned: Turned,
): Sizes | undefined {
  if (!a || !b || !c || a.length !== c.length || b.length !== c.length || (c.length !== 2 && c.length !== 3))
    return undefined;
  const first = c.length - 2;
  const [rows, columns, inner] = [c[first]!, c[first + 1]!, a[first + +!turned[0]]!];
  const fits = a[first + +turned[0]] === rows && b[first + +turned[1]] === inner && b[first + +!turned[1]] === columns;
  if (!fits || (first > 0 && (a[0] !== c[0] || b[0] !== c[0]))) return undefined;
  return { batch: first > 0 ? c[0]! : 1, rows, inner, columns };
}

/** Views of rank 2 and 3 state their shapes, and the others' follow from the sizes. A factor without a batch is shared. */
function inferredSizes(a: Operand, b: Operand, c: Operand, [turnsA, turnsB]: Turned): Sizes {
  const batch = [c, a, b].reduce((most, { shape }) => Math.max(most, shape?.length === 3 ? shape[0]! : 1), 1);
  const counts = ({ shape }: Operand): number[] =>
    shape?.length === 3 ? [shape[0] === 1 ? 1 : batch] : shape?.length === 2 ? [1, batch] : [batch, 1];
  const side = ({ shape, length }: Operand, count: number, dimension: number): number | undefined =>
    shape && shape.length > 1 && shape.at(-1)! * shape.at(-2)! * count === length ? shape.at(dimension - 2) : undefined;
  for (const [countA, countB] of counts(a).flatMap((first) => counts(b).map((second) => [first, second] as const))) {
    const [sizeA, sizeB, sizeC] = [a.length / countA, b.length / countB, c.length / batch];
    const inner =
      side(a, countA, +!turnsA) ??
      side(b, countB, +turnsB) ??
      sizeA / (side(c, batch, 0) ?? Math.sqrt((sizeA * sizeC) / sizeB));
    const [rows, columns] = [sizeA / inner, side(b, countB, +!turnsB) ?? sizeB / inner];
    if (![rows, inner, columns].every((length) => Number.isInteger(length) && length > 0)) continue;
    const expected: [Operand, number, number, number][] = [
      turnsA ? [a, countA, inner, rows] : [a, countA, rows, inner],
      turnsB ? [b, countB, columns, inner] : [b, countB, inner, columns],
      [c, batch, rows, columns],
    ];
    // In a batch, a vector for each matrix has rank 2.
    const fits = ([{ shape, length }, count, m, n]: (typeof expected)[number]): boolean =>
      length === count * m * n &&
      (!shape ||
        shape.length === 1 ||
        [`${count},${m},${n}`, count === 1 ? `${m},${n}` : `${count},${Math.min(m, n) === 1 && m * n}`].includes(
          shape.join(),
        ));
    if (expected.every(fits)) return { batch, rows, inner, columns };
  }
  throw new AmpError(misfit(a, b, c, [turnsA, turnsB]));
}

/** Names the first two sizes that disagree. */
function misfit(a: Operand, b: Operand, c: Operand, turned: Turned): string {
  const deep = [a, b, c].find(({ shape }) => shape && shape.length > 3);
  if (deep)
    return `\`${deep.name}\` has ${describeShape(deep)}, and a batch has rank 3. Join the leading dimensions with \`viewAs\`.`;
  const [left, right] = [a, b].map(({ shape }, k) => {
    const sides = shape && shape.length > 1 ? shape.slice(-2) : undefined;
    return turned[k] ? sides?.reverse() : sides;
  });
  const [nameA, nameB] = ['`a`', '`b`'].map((name, k) => (turned[k] ? `the transpose of ${name}` : name));
  if (left && right && left[1] !== right[0]) {
    return (
      `Cannot multiply ${left.join(' × ')} by ${right.join(' × ')}: ${nameA} has ${left[1]} columns, and ${nameB} has ` +
      `${right[0]} rows. They must be equally many. \`{ transposeA }\` or \`{ transposeB }\` turns a factor.`
    );
  }
  if (left && !right && b.length % left[1]! !== 0)
    return `\`b\` has ${b.length} elements, and needs ${left[1]} for each of its columns, since ${nameA} is ${left.join(' × ')}.`;
  const counts = [a, b].map(({ shape }) => (shape?.length === 3 ? shape[0]! : 1));
  if (Math.min(...counts) > 1 && counts[0] !== counts[1])
    return `\`a\` is a batch of ${counts[0]} matrices, and \`b\` of ${counts[1]}. They must be equally many, or one must be a single matrix.`;
  if (left && (right || counts[0] === 1)) {
    const batch = Math.max(...counts);
    const sides = [...(batch > 1 ? [batch] : []), left[0], right?.[1] ?? b.length / left[1]!];
    return `The product is ${sides.join(' × ')}, and \`c\` has ${describeShape(c)}. Pass a \`c\` of the product's size.`;
  }
  return (
    `No matrices of m × k, k × n and m × n fit \`a\`, \`b\` and \`c\`, which have ${[a, b, c].map(describeShape).join(', ')}. ` +
    'Check the sizes, and give a matrix its shape with `arrayView(extent(rows, columns), data)`.'
  );
}
