// Programs on vectors and structs: random expressions of every vector type, carried through branches and loops, and
// stored in a struct of random layout that goes through a view, tile memory and views of its fields.
import type fc from 'fast-check';
import { type Dice, Programs } from '../dice.js';
import type { Program } from '../generate/program.js';

interface VectorType {
  readonly component: string;
  readonly length: number;
}

interface Variable extends VectorType {
  readonly name: string;
}

type FieldType = string | VectorType | { readonly fields: readonly (readonly [string, FieldType])[] };

const STORAGE: Readonly<Record<string, string>> = {
  int: 'i32',
  uint: 'u32',
  float: 'f32',
  double: 'f64',
  norm: 'f32',
  unorm: 'f32',
};
const LITERALS = [
  '1',
  '0',
  '2',
  '-1',
  '7',
  '0.5',
  '-0.3',
  '31',
  '33',
  '65537',
  '2147483647',
  '-2147483648',
  '4294967295',
  '1e20',
  'Infinity',
  'NaN',
];
const GEOMETRY = ['dot', 'cross', 'length', 'distance', 'normalize', 'mix'];
const TILE = 4;

const nameOf = ({ component, length }: VectorType): string => component + length;
const isInteger = ({ component }: VectorType): boolean => component.endsWith('int');

class Writer {
  readonly #dice: Dice;
  readonly #components: readonly string[];
  readonly #inputs: readonly string[];
  readonly #variables: Variable[] = [];
  /** A GPU may round fractions in its own way. */
  readonly #hasFractions: boolean;

  constructor(dice: Dice, hasFractions: boolean) {
    this.#dice = dice;
    this.#hasFractions = hasFractions;
    this.#components = Object.keys(STORAGE).slice(0, hasFractions ? undefined : 2);
    this.#inputs = ['i32', 'u32', ...(hasFractions ? ['f32', 'f64'] : [])];
  }

  program(): string {
    const dice = this.#dice;
    const count = TILE * dice.pick([1, 2, 5, 9]);
    const captured = { ...this.#type(), name: 'given' };
    const given = `${nameOf(captured)}(${Array.from({ length: captured.length }, () => dice.pick(LITERALS)).join(', ')})`;
    this.#variables.push(captured);
    const statements = dice.list('statement', 1, 6, () => this.#statement());
    const type = dice.part('type', () => this.#struct(2));
    const leaves = leavesOf(type);
    const reads = leaves.map(({ path }, k) => {
      const dots = path.map((key) => `.${key}`).join('');
      const fields = path.map((key) => `.field('${key}')`).join('');
      const from = dice.pick([
        `items.get(at)${dots}`,
        `items${fields}.get(at)`,
        `shared${fields}.get(other)`,
        `shared.get(other)${dots}`,
      ]);
      return `out${k}.set(at, ${from});`;
    });
    const patch = dice.pick(leaves).path.map((key) => `.field('${key}')`);
    const library = [
      ...this.#components.flatMap((component) => [2, 3, 4].map((length) => component + length)),
      ...GEOMETRY,
      'unorm',
    ];
    const inputs = this.#inputs.map((input) => `in_${input}`);
    const body = `
      const [k, other] = [at.global[0], ${TILE - 1} - at.local[0]];
      ${statements.join('\n')}
      items.set(at, ${dice.part('value', () => this.#value(type))});
      if (k % 3 === 1) items${patch.join('')}.set(at, ${this.#number(1)});
      const shared = at.tileStatic(Item, ${TILE});
      shared.set(at.local, items.get(at));
      at.barrier.wait();
      ${reads.join('\n')}`;
    return `({ filled, extent, arrayView, struct, ${library.join(', ')} }) => {
      const [given, Item] = [${given}, ${spell(type)}];
      ${this.#inputs.map((input) => `const in_${input} = filled('${input}', ${dice.below(1000)}, 4, ${count});`).join('\n')}
      ${leaves.map(({ element }, k) => `const out${k} = filled('${element}', -1, ${count});`).join('\n')}
      const items = arrayView(extent(${count + 1}), Item).section([1]);
      const kernel = () => [[${['given', 'Item', 'items', ...library, ...inputs, ...leaves.map((_, k) => `out${k}`)].join(', ')}], (at) => {${body}}];
      return { domain: extent(${count}).tile(${TILE}), kernel };
    }`;
  }

  #type(): VectorType {
    return { component: this.#dice.pick(this.#components), length: this.#dice.pick([2, 3, 4]) };
  }

  #struct(depth: number): FieldType {
    const dice = this.#dice;
    const field = (): FieldType =>
      dice.choose<FieldType>({
        scalar: [
          3,
          () => dice.pick([...this.#inputs, 'i8', 'u8', 'u8c', 'i16', 'u16', ...(this.#hasFractions ? ['unorm'] : [])]),
        ],
        vector: [4, () => this.#type()],
        struct: [depth > 1, () => this.#struct(depth - 1)],
      });
    return { fields: dice.list('field', 1, 4, () => [dice.name('f'), field()] as const) };
  }

  #value(type: FieldType): string {
    if (typeof type === 'string') return this.#number(2);
    if (!('fields' in type)) return this.#vector(type, 2);
    return `{ ${type.fields
      .map(([name, field]) => `${name}: ${this.#value(field)}`)
      .reverse()
      .join(', ')} }`;
  }

  #statement(): string {
    const dice = this.#dice;
    const assignment = (): string => {
      const variable = dice.among(this.#variables.slice(1));
      return `${variable.name} = ${this.#vector(variable, 2)};`;
    };
    const canAssign = this.#variables.length > 1;
    return dice.choose({
      declare: [
        2,
        () => {
          const variable = { ...this.#type(), name: dice.name('v') };
          const text = `let ${variable.name} = ${this.#vector(variable, 3)};`;
          this.#variables.push(variable);
          return text;
        },
      ],
      branch: [canAssign, () => `if (${this.#test()}) ${assignment()} else ${assignment()}`],
      loop: [
        canAssign,
        () => `for (let n = 0; n < k % 4; n++) { ${assignment()} if (${this.#test()}) break; ${assignment()} }`,
      ],
    });
  }

  #test(): string {
    const type = this.#type();
    return this.#dice.choose({
      index: [2, () => `k % ${2 + this.#dice.below(3)} === 1`],
      order: [2, () => `${this.#number(1)} < ${this.#number(1)}`],
      equals: [1, () => `${this.#vector(type, 1)}.equals(${this.#operand(type, 1)})`],
    });
  }

  /** Distinct letters of a vector of some length. */
  #letters(from: number, count: number): string {
    const unused = [...this.#dice.pick(['xyzw', 'rgba']).slice(0, from)];
    return Array.from({ length: count }, () => unused.splice(this.#dice.below(unused.length), 1)[0]).join('');
  }

  #number(depth: number): string {
    const dice = this.#dice;
    return dice.part('number', () => {
      const type = this.#type();
      const vector = (): string => this.#vector(type, depth - 1);
      return dice.choose({
        load: [4, () => `in_${dice.pick(this.#inputs)}.get(${dice.below(4)}, k)`],
        literal: [1, () => dice.pick(LITERALS)],
        component: [depth > 0 && 4, () => `${vector()}.${this.#letters(type.length, 1)}`],
        subscript: [depth > 0, () => `${vector()}[k % ${type.length}]`],
        dot: [depth > 0, () => `dot(${vector()}, ${vector()})`],
        length: [depth > 0 && this.#hasFractions, () => `length(${vector()})`],
        distance: [depth > 0 && this.#hasFractions, () => `distance(${vector()}, ${vector()})`],
      });
    });
  }

  #operand(type: VectorType, depth: number): string {
    return this.#dice.chance(0.3) ? this.#number(depth) : this.#vector(type, depth);
  }

  #vector(type: VectorType, depth: number): string {
    const dice = this.#dice;
    const { component, length } = type;
    const name = nameOf(type);
    const inner = (other: VectorType = type): string => this.#vector(other, depth - 1);
    const known = this.#variables.filter((variable) => variable.length === length);
    const binary = ['add', 'sub', 'mul', 'div', ...(isInteger(type) ? ['mod', 'and', 'or', 'xor', 'shl', 'shr'] : [])];
    const variable = (): string => {
      const found = dice.among(known);
      return found.component === component ? found.name : `${name}(${found.name})`;
    };
    const changed = (count: number): string =>
      `${inner()}.with('${this.#letters(length, count)}', ${count > 1 ? inner({ component, length: count }) : this.#number(0)})`;
    const deep = +(depth > 0);
    return dice.part('vector', () =>
      dice.choose({
        components: [2, () => `${name}(${Array.from({ length }, () => this.#number(Math.min(depth, 1))).join(', ')})`],
        repeated: [1, () => `${name}(${this.#number(depth)})`],
        variable: [known.length > 0 && 4, variable],
        binary: [10 * deep, () => `${inner()}.${dice.pick(binary)}(${this.#operand(type, depth - 1)})`],
        unary: [deep, () => `${inner()}.${dice.pick(isInteger(type) ? ['neg', 'not'] : ['neg'])}()`],
        converted: [2 * deep, () => `${name}(${inner({ ...this.#type(), length })})`],
        joined: [
          length > 2 && deep,
          () => `${name}(${this.#number(0)}, ${inner({ ...this.#type(), length: length - 1 })})`,
        ],
        swizzle: [2 * deep, () => `${inner({ component, length: 4 })}.${this.#letters(4, length)}`],
        changed: [deep, () => changed(1 + dice.below(length))],
        chosen: [deep, () => `(k % 3 ? ${inner()} : ${inner()})`],
        cross: [length === 3 && deep, () => `cross(${inner()}, ${inner()})`],
        normalize: [!isInteger(type) && deep, () => `normalize(${inner()})`],
        mix: [!isInteger(type) && deep, () => `mix(${inner()}, ${inner()}, ${this.#operand(type, 0)})`],
      }),
    );
  }
}

function spell(type: FieldType): string {
  if (typeof type === 'string') return type === 'unorm' ? type : `'${type}'`;
  if (!('fields' in type)) return nameOf(type);
  return `struct({ ${type.fields.map(([name, field]) => `${name}: ${spell(field)}`).join(', ')} })`;
}

function leavesOf(type: FieldType, path: readonly string[] = []): { path: readonly string[]; element: string }[] {
  if (typeof type === 'string') return [{ path, element: STORAGE[type] ?? type }];
  if ('fields' in type) return type.fields.flatMap(([name, field]) => leavesOf(field, [...path, name]));
  return [...'xyzw'.slice(0, type.length)].map((letter) => ({
    path: [...path, letter],
    element: STORAGE[type.component]!,
  }));
}

export function valuePrograms(hasFractions: boolean): fc.Arbitrary<Program> {
  return new Programs((dice) => ({
    source: new Writer(dice, hasFractions).program(),
    launches: 1,
    dyadic: false,
    isJavaScript: true,
    refusals: [],
  }));
}
