// `struct`: an element type with named fields, laid out as C lays them out. Its values are plain objects.
import { AmpError, type CompositeType, type DataType, type ValueOf } from '@tessamp/lang';
import { COMPOSITE, type Composite, describeValue, elementSize, type Field, hostOnly } from '@tessamp/lang/internal';
import { compositeFor, resolveType } from './element-types.js';

/** A kernel takes a struct apart into its scalars, so this bounds its code. */
const MAX_SCALARS = 1024;

/** What `struct` gives. `ValueOf<typeof Body>` is the type of its values. */
export interface StructType<Fields extends Readonly<Record<string, DataType>>> extends CompositeType<
  { -readonly [K in keyof Fields]: ValueOf<Fields[K]> },
  Fields
> {
  /** The fields' types. */
  readonly fields: Fields;
  /** Where each field starts in an element, in bytes. */
  readonly offsets: { readonly [K in keyof Fields]: number };
}

function alignUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

function entriesOf(given: unknown): [string, unknown][] {
  const entries = typeof given === 'object' && given !== null && !Array.isArray(given) ? Object.entries(given) : [];
  if (entries.length === 0) {
    throw new AmpError(
      `\`struct\` expected one or more fields, such as \`{ mass: 'f32' }\`, got ${describeValue(given)}.`,
    );
  }
  // JavaScript moves keys that are numbers to the front, which would change the layout unseen.
  const [odd] = entries.find(([name]) => /^\d+$|^__proto__$/.test(name)) ?? [];
  if (odd !== undefined) throw new AmpError(`A struct cannot have a field named \`${odd}\`. Give it another name.`);
  return entries;
}

function makeStruct<Fields extends Readonly<Record<string, DataType>>>(given: Fields): StructType<Fields> {
  const members: (Field & { readonly as: Composite })[] = [];
  const scalars: Composite['scalars'][number][] = [];
  let end = 0;
  for (const [name, fieldType] of entriesOf(given)) {
    const type = resolveType(fieldType, ` for the field \`${name}\``);
    const as = compositeFor(type);
    const offset = alignUp(end, as.alignment);
    members.push({ name, type, offset, as });
    for (const [scalar, at] of as.scalars) scalars.push([scalar, offset + at]);
    if (scalars.length > MAX_SCALARS)
      throw new AmpError(`A struct can hold at most ${MAX_SCALARS} numbers. Keep long rows in a view of their own.`);
    end = offset + as.size;
  }
  const alignment = Math.max(...members.map(({ as }) => as.alignment));
  const type = {
    fields: Object.freeze({ ...given }),
    offsets: Object.freeze(Object.fromEntries(members.map(({ name, offset }) => [name, offset]))),
    byteLength: alignUp(end, alignment),
  };
  const spelt = (name: string): string => (/^[\w$]+$/.test(name) ? name : JSON.stringify(name));
  const composite: Composite = {
    name: `{ ${members.map(({ name, as }) => `${spelt(name)}: ${as.name}`).join(', ')} }`,
    type: type as StructType<Fields>,
    size: type.byteLength,
    alignment,
    unit: scalars.map(([scalar]) => scalar).reduce((a, b) => (elementSize(b) > elementSize(a) ? b : a)),
    scalars,
    fields: members,
    field: (key) => members.find(({ name }) => name === key),
    load: (stage, read) =>
      stage.object(
        members.map(({ name, offset, as }) => [name, as.load(stage, (scalar, at) => read(scalar, offset + at))]),
      ),
    store(stage, value, write, path) {
      for (const { name, offset, as } of members) {
        const field =
          stage.member(value, name) ??
          stage.fail(
            `Expected an object with the field \`${name}\` as ${path}, got ${stage.describe(value)} without it.`,
            `Give every field of \`${composite.name}\`.`,
          );
        as.store(stage, field, (scalar, at, number) => write(scalar, offset + at, number), `\`${name}\` of ${path}`);
      }
    },
  };
  return Object.freeze(Object.defineProperty(type, COMPOSITE, { value: composite })) as never;
}

/**
 * Makes an element type from the types of its fields: scalar types, vector types or other structs. Fields lie in the
 * order given, each at a multiple of its alignment, and the size is a multiple of the largest alignment.
 */
export const struct: <const Fields extends Readonly<Record<string, DataType>>>(fields: Fields) => StructType<Fields> =
  /*#__PURE__*/ hostOnly('struct', makeStruct);
