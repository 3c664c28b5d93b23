// What a program declares before its kernel: sizes, views, captured values and helpers.
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import type { ElementType } from 'tessamp';
import { literal, pinned } from './literals.js';
import { type Bins, type Dimension, elementType, inner, type Memory, type Scope, typeOf } from './scope.js';
import { functionParts } from './statements.js';

/**
 * What the program's argument has. `filled(type, seed, ...lengths)` and `given(type, values)` make a view, whose contents
 * are compared later. `table` and `typed` make a typed array in the same two ways.
 */
const PROVIDED = `filled table launch extent index kernelFunction i32 u32 f32 f64 mulHi umulHi f32ToBits f32FromBits
  f64HighBits f64LowBits f64FromBits fastMath preciseMath allMemoryFence Atomic atomicExchange atomicCompareExchange
  atomicFetchAdd atomicFetchSub atomicFetchInc atomicFetchDec atomicFetchMin atomicFetchMax atomicFetchAnd
  atomicFetchOr atomicFetchXor given typed`.split(/\s+/);

const wordsOf = (code: string): Set<string> => new Set(code.match(/(?<![.\w'])[a-z_]\w*/gi));

export class Host {
  readonly #declarations = new Map<string, string>();

  declare(name: string, value: string): string {
    this.#declarations.set(name, value);
    return name;
  }

  /** A function with its capture list. */
  listed(fn: string): string {
    const words = wordsOf(fn);
    return `() => [[${[...this.#declarations.keys(), ...PROVIDED].filter((name) => words.has(name))}], ${fn}]`;
  }

  /** A function that gives `result`, with the declarations that it needs. */
  program(result: string): string {
    const lines = [`return ${result};`];
    const words = wordsOf(result);
    for (const [name, value] of [...this.#declarations].reverse()) {
      if (!words.has(name)) continue;
      lines.unshift(`const ${name} = ${value};`);
      for (const word of wordsOf(value)) words.add(word);
    }
    return `({ ${PROVIDED.filter((name) => words.has(name))} }) => {\n${lines.join('\n')}\n}`;
  }
}

export function filled({ dice }: Scope, element: string, lengths: readonly (string | number)[]): string {
  return `filled('${element}', ${dice.below(1000)}, ${lengths})`;
}

/** A view of these lengths: a whole array, or a part of a larger one. */
function viewOf(scope: Scope, element: ElementType, dimensions: readonly Dimension[]): string {
  const { dice } = scope;
  const lengths = dimensions.map(({ length }) => length);
  const section = (): string => {
    const origin = lengths.map(() => dice.below(3));
    const whole = filled(
      scope,
      element,
      lengths.map((length, d) => `${length} + ${origin[d]! + dice.below(3)}`),
    );
    return `${whole}.section(index(${origin}), extent(${lengths}))`;
  };
  return dice.choose({
    whole: [5, () => filled(scope, element, lengths)],
    section: [2, section],
    projection: [1, () => `${filled(scope, element, [3, ...lengths])}.project(${dice.below(3)})`],
  });
}

function fixed(least: number): Dimension {
  return { length: String(least), least };
}

/** The domain's dimensions: as they are, transposed, or with channels or a row for each work-item. */
function arranged({ dice }: Scope, domain: readonly Dimension[]): Dimension[] {
  return dice.choose({
    same: [5, () => [...domain]],
    transposed: [1, () => domain.toReversed()],
    channels: [2, () => [...domain, fixed(dice.pick([1, 2, 3, 4, 4, 5, 8]))]],
    rows: [1.5, () => [...domain, fixed(dice.pick([11, 12, 14]))]],
    planes: [0.5, () => [fixed(2), ...domain]],
  });
}

export function declareInput(host: Host, scope: Scope, domain: readonly Dimension[]): void {
  const { dice, inputs } = scope;
  const [name, element] = [dice.name('in'), elementType(scope)];
  const view = (dimensions: readonly Dimension[]): Memory => {
    host.declare(name, viewOf(scope, element, dimensions));
    const twin = dice.chance(0.1) && host.declare(`${name}b`, viewOf(scope, element, dimensions));
    return { name, element, dimensions, uniform: true, ...(twin && { twin }) };
  };
  const padded = (dimension: Dimension): Dimension => {
    const slack = dice.pick([0, 0, 0, 1, 2, 3]);
    return { ...dimension, length: slack ? `(${dimension.length} + ${slack})` : dimension.length, slack };
  };
  const subscripted = (least: number, value: string): Memory => {
    host.declare(name, value);
    return { name, element, dimensions: [{ length: `${name}.length`, least }], subscripted: true };
  };
  const table = (least: number): Memory => subscripted(least, `table('${element}', ${dice.below(1000)}, ${least})`);
  const tuple = (least: number): Memory =>
    subscripted(least, `[${Array.from({ length: least }, () => literal(scope, typeOf(element)))}]`);
  inputs.push(
    dice.choose({
      domain: [6, () => view(arranged(scope, domain.map(padded)))],
      line: [1, () => view([dice.pick(domain)])],
      fixed: [2, () => view([fixed(dice.pick([1, 4, 7, 16, 300]))])],
      table: [1, () => table(dice.pick([1, 5, 16]))],
      tuple: [element === 'i32' || element === 'u32', () => tuple(dice.pick([2, 6]))],
    }),
  );
}

export function declareOutput(host: Host, scope: Scope, domain: readonly Dimension[]): void {
  const { dice, inputs, outputs } = scope;
  const [name, element] = [dice.name('to'), elementType(scope)];
  const other = `${name}b`;
  const dimensions = arranged(scope, domain);
  const lengths = dimensions.map(({ length }) => length);
  const output = (value: string, changes: Partial<Memory> = {}): void => {
    host.declare(name, value);
    outputs.push({ name, element, dimensions, ...changes });
  };
  const moved = (move: (dimension: Dimension) => Partial<Dimension>): void => {
    const changed = dimensions.map((each) => (each.coordinate && dice.chance(0.7) ? { ...each, ...move(each) } : each));
    output(viewOf(scope, element, changed), { dimensions: changed });
  };
  const aliased = (value: string, changes: Partial<Memory> = {}): void => {
    output(filled(scope, element, lengths));
    outputs.push({ name: host.declare(other, value), element, dimensions, ...changes });
  };
  const bytes = (): void => {
    const size = ELEMENT_ARRAYS[element].BYTES_PER_ELEMENT;
    const value = `${name}.reinterpretAs('u8').viewAs(extent(${lengths}, ${size}))`;
    aliased(value, { element: 'u8', dimensions: [...dimensions, fixed(size)] });
  };
  const beside = (): void => {
    host.declare(`${name}all`, filled(scope, element, [2, ...lengths]));
    inputs.push({ name: host.declare(other, `${name}all.project(0)`), element, dimensions });
    output(`${name}all.project(1)`);
  };
  dice.choose({
    plain: [6, () => output(viewOf(scope, element, dimensions))],
    mirrored: [1, () => moved(({ length, coordinate }) => ({ coordinate: `${length} - 1 - ${coordinate}` }))],
    spread: [
      1,
      () => moved(({ length, coordinate }) => ({ length: `${length} * 2`, coordinate: `${coordinate} * 2 + 1` })),
    ],
    rotated: [0.5, () => moved(({ length, coordinate }) => ({ coordinate: `(${coordinate} + 3) % ${length}` }))],
    twins: [
      0.5,
      () =>
        output(viewOf(scope, element, dimensions), { twin: host.declare(other, viewOf(scope, element, dimensions)) }),
    ],
    aliased: [1, () => aliased(`${name}.section(extent(${lengths}))`)],
    bytes: [!element.startsWith('f') && 0.7, bytes],
    beside: [1, beside],
  });
}

export function declareBins(host: Host, scope: Scope): Bins {
  const { dice } = scope;
  const family = dice.pick(['Add', 'Add', 'Add', 'Min', 'Max', 'And', 'Or', 'Xor'] as const);
  const takesFloats = family === 'Add' || family === 'Min' || family === 'Max';
  const element = takesFloats && dice.chance(0.2) ? 'f32' : dice.pick(['i32', 'u32'] as const);
  const dimensions = dice.pick([[1], [4], [13], [3, 5], [256]]).map(fixed);
  const zeros = `filled('f32', -1, ${dimensions.map(({ length }) => length)})`;
  const name = host.declare(dice.name('bins'), element === 'f32' ? zeros : viewOf(scope, element, dimensions));
  return { name, element, dimensions, family };
}

/** `varied` gives a value that differs between a program's launches. */
export function declareNumber(host: Host, scope: Scope, varied: (make: () => string | number) => string): void {
  const { dice } = scope;
  const small = dice.chance(0.3);
  const type = small ? 'i32' : dice.pick([...scope.types, 'bool'] as const);
  const value = varied(() => (small ? dice.below(9) - 2 : literal(scope, type)));
  const name = dice.name('c');
  const isMember = dice.chance(0.2);
  host.declare(name, isMember ? `{ inner: { value: ${value} } }` : value);
  scope.variables.push({ name: pinned(type, isMember ? `${name}.inner.value` : name), type, small, uniform: true });
}

export function declareHelper(host: Host, scope: Scope): void {
  const name = scope.dice.name('helper');
  const outer = inner(scope, { outputs: [], depth: 2, variables: [...scope.variables, { name: 'h', type: 'i32' }] });
  const [callee, head, body] = functionParts(outer, name, 'let h = 0;\n');
  const fn = `${head} => ${body}`;
  const listed = host.listed(fn);
  host.declare(name, listed.startsWith('() => [[],') ? fn : `kernelFunction(${listed})`);
  scope.callees.push(callee);
}
