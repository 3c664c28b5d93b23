// The shapes of real kernels, which back ends recognise and treat specially, and which chance alone seldom makes.
import { anywhere, expression } from './expressions.js';
import { literal, pinned } from './literals.js';
import { type Memory, type Scope, type Type, typeOf } from './scope.js';

/** The longest loop over a dimension, which bounds the reference accelerator's time. */
const MAX_SWEEP = 40;

function combine({ dice, traits }: Scope, type: Type, total: string, a: string, b: string): string {
  if (type === 'f32' && traits.dyadic) return `Math.max(${total}, Math.min(${a}, ${b}))`;
  const product = type === 'i32' || type === 'u32' ? `Math.imul(${a}, ${b})` : `${type}(${a} * ${b})`;
  return `${type}(${dice.pick([`${total} + ${product}`, `${total} + ${product}`, `${total} - ${a}`, `Math.max(${total}, ${a})`])})`;
}

export function views({ inputs }: Scope): Memory[] {
  return inputs.filter(({ subscripted }) => !subscripted);
}

/** A loop along one dimension of an input: a dot product, a running sum or a loop in strides of a tile. */
export function sweep(scope: Scope): string {
  const { dice, coordinates } = scope;
  const first = dice.among(views(scope));
  const type = typeOf(first.element);
  const second = dice.among(views(scope).filter(({ element }) => typeOf(element) === type));
  const [total, k] = [dice.name('v'), dice.name('k')];
  const element = ({ name, dimensions }: Memory, at: string): readonly [string, string] => {
    const swept = dice.below(dimensions.length);
    const own = coordinates.length > 0 && dice.chance(0.4) ? dice.pick(coordinates) : undefined;
    const indices = dimensions.map((dimension, d) => {
      if (d === swept) return at;
      return own ? `Math.min(${own}, ${dimension.length} - 1)` : anywhere(scope, dimension, -1, 30);
    });
    return [`${name}.get(${indices})`, dimensions[swept]!.length];
  };
  const lane = coordinates.at(-1) ?? '0';
  const isStrided = dice.chance(coordinates.includes('l0') ? 0.5 : 0.1);
  const at = isStrided ? `${k} + ${lane}` : k;
  const [[a, one], [b, other]] = [element(first, at), element(second, at)];
  const length = `Math.min(${one}, ${other}${isStrided ? '' : `, ${MAX_SWEEP}`})`;
  const start = dice.pick(['0', '0', '0', '1', lane]);
  const head = isStrided
    ? `for (let ${k} = 0; ${k} < ${length}; ${k} += 64) if (${at} < ${length})`
    : `for (let ${k} = ${start}; ${k} < ${length}; ${k} += ${dice.pick([1, 1, 1, 2, 4])})`;
  const text = `let ${total} = ${pinned(type, literal(scope, type))};\n${head} ${total} = ${combine(scope, type, total, a, b)};`;
  scope.variables.push({ name: total, type, mutable: true });
  return text;
}

/** Those in which each work-item has a row of its own, too long for a loop over it to be unrolled. */
export function rows(memories: readonly Memory[]): Memory[] {
  return memories.filter(({ dimensions }) => {
    const { coordinate, least } = dimensions.at(-1)!;
    return (
      dimensions.length > 1 && !coordinate && least > 9 && dimensions.slice(0, -1).every((each) => each.coordinate)
    );
  });
}

/** A loop along the work-item's row: a search, or a running total that may be stored in a row of an output. */
export function walk(scope: Scope, input: Memory): string {
  const { dice } = scope;
  const type = typeOf(input.element);
  const alike = (memories: readonly Memory[]): Memory[] =>
    rows(memories).filter(({ element }) => typeOf(element) === type);
  const rowOf = ({ dimensions }: Memory): string =>
    dimensions
      .slice(0, -1)
      .map(({ coordinate }) => coordinate)
      .join();
  const [total, k, end] = [dice.name('v'), dice.name('k'), dice.pick([10, 11])];
  const own = `${input.name}.get(${rowOf(input)}, ${k})`;
  if (dice.chance(0.3)) {
    const search = `let ${k} = 0;\nwhile (${k} < ${end} && ${own} ${dice.pick(['<', '>', '!=='])} ${expression(scope, type, 0)}) ${k}++;`;
    scope.variables.push({ name: k, type: 'i32', small: true });
    return search;
  }
  const second = dice.among(alike(scope.inputs));
  const other = `${second.name}.get(${rowOf(second)}, ${dice.pick([k, `${end} - 1 - ${k}`, '3'])})`;
  const output = alike(scope.outputs).length > 0 && dice.among(alike(scope.outputs));
  const step = `${total} = ${combine(scope, type, total, own, other)};`;
  const store = output ? `${output.name}.set(${rowOf(output)}, ${k}, ${total});` : '';
  const start = `let ${total} = ${pinned(type, literal(scope, type))};`;
  scope.variables.push({ name: total, type, mutable: true });
  return `${start}\nfor (let ${k} = 0; ${k} < ${end}; ${k}++) { ${step} ${store} }`;
}

export function records(memories: readonly Memory[]): Memory[] {
  return memories.filter(({ subscripted, dimensions }) => {
    const { coordinate, least } = dimensions.at(-1)!;
    return !subscripted && dimensions.length > 1 && !coordinate && least <= 8;
  });
}

/** Reads or writes neighbouring fields of one record, such as a pixel's channels. */
export function fields(scope: Scope, memory: Memory): string {
  const { dice } = scope;
  const { name, dimensions, element } = memory;
  const [type, { least }, writes] = [typeOf(element), dimensions.at(-1)!, scope.outputs.includes(memory)];
  const record = dimensions.slice(0, -1).map((each) => (writes && each.coordinate) || anywhere(scope, each, -1, 30));
  const order = Array.from({ length: least }, (_, k) => k);
  const chosen = dice.chance(0.6) ? order : order.map(() => dice.below(least));
  const lines = chosen.map((field) => {
    if (writes) return `${name}.set(${record}, ${field}, ${expression(scope, type, dice.below(2) - 1)});`;
    const variable = dice.name('v');
    scope.variables.push({ name: variable, type });
    return `const ${variable} = ${name}.get(${record}, ${field});`;
  });
  return lines.join('\n');
}
