// Host data as a plain array of values of one element type, such as objects for a struct. Its bytes are those that the
// values would have in a typed array. They are worked out at each access, so any change to a value is a direct edit.
import { AmpError, type ElementType } from '@tessamp/lang';
import { type Composite, ELEMENT_ARRAYS, elementSize } from '@tessamp/lang/internal';
import { compositeFor, dataViewOf, readValue, writeValue } from '../element-types.js';
import { allocateBytes, bytesOf, type Elements, Host } from './host.js';

type Fields = Record<string, unknown>;

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** It keeps the class, and the members that the struct does not name. */
function copyOf(object: Fields): Fields {
  return Object.assign(Object.create(Object.getPrototypeOf(object) as object) as Fields, object);
}

export class ValuesHost extends Host {
  private readonly list: unknown[];
  private readonly type: Composite;
  /** Where each object was last seen, and those that were seen in two places, as after `fill`. */
  private readonly places = new WeakMap<object, number>();
  private readonly repeated = new WeakSet<object>();

  constructor(list: unknown[], type: Composite) {
    super();
    this.list = list;
    this.type = type;
  }

  get byteLength(): number {
    return this.list.length * this.type.size;
  }

  check(end: number): void {
    if (end <= this.byteLength) return;
    throw new AmpError(
      `The array under this view was shrunk to ${this.list.length} elements. Make a new view.`,
      'invalid-operation',
    );
  }

  peek(offset: number, length: number): Uint8Array {
    return this.encode(offset, length, undefined);
  }

  override inspect(offset: number, length: number): Uint8Array {
    return this.encode(offset, length, new Set());
  }

  /** Only what differs is written, so a field that no kernel changed keeps the digits that its type cannot hold. */
  write(offset: number, source: Uint8Array): void {
    const { list, type } = this;
    const first = Math.floor(offset / type.size);
    const start = first * type.size;
    const length = Math.ceil((offset + source.length) / type.size) * type.size - start;
    const invalid = new Set<number>();
    const before = this.encode(start, length, invalid);
    const after = before.slice();
    after.set(source, offset - start);
    const bytes = dataViewOf(after);
    const differs = (at: number, size: number): boolean => {
      for (let k = at; k < at + size; k++) if (before[k] !== after[k]) return true;
      return false;
    };
    /** A struct inside another may be shared with anything, so a changed copy takes its place. */
    const changed = (old: unknown, as: Composite, at: number, inPlace: boolean): unknown => {
      if (!as.fields) return readValue(as, bytes, at);
      const object = inPlace ? (old as Fields) : copyOf(old as Fields);
      for (const { name, type: fieldType, offset: within } of as.fields) {
        const field = compositeFor(fieldType);
        if (differs(at + within, field.size)) object[name] = changed(object[name], field, at + within, false);
      }
      return object;
    };
    for (let at = 0, k = first; at < length; at += type.size, k++) {
      const old = list[k];
      const isOwn = isObject(old) && !this.repeated.has(old) && !Object.isFrozen(old);
      if (invalid.has(k)) list[k] = readValue(type, bytes, at);
      else if (differs(at, type.size)) {
        const value = changed(old, type, at, isOwn);
        // The list itself may be frozen.
        if (value !== old) list[k] = value;
      }
    }
  }

  /** Indexes like a typed array over the bytes, for views of one field and for `reinterpretAs`. */
  elements(type: ElementType): Elements {
    const size = elementSize(type);
    const one = new ELEMENT_ARRAYS[type](1);
    return new Proxy([], {
      get: (_, key) => {
        if (key === 'length') return this.byteLength / size;
        this.read(Number(key) * size, bytesOf(one));
        return one[0];
      },
      set: (_, key, value: number) => {
        one[0] = value;
        this.write(Number(key) * size, bytesOf(one));
        return true;
      },
    });
  }

  /** A value of the wrong type throws, or with `invalid`, has its position put there and gives bytes of all ones. */
  private encode(offset: number, length: number, invalid: Set<number> | undefined): Uint8Array {
    this.check(offset + length);
    const { list, type } = this;
    const [first, end] = [Math.floor(offset / type.size), Math.ceil((offset + length) / type.size)];
    const bytes = allocateBytes((end - first) * type.size);
    const view = dataViewOf(bytes);
    for (let k = first, at = 0; k < end; k++, at += type.size) {
      const value = list[k];
      if (isObject(value)) this.notePlace(value, k);
      try {
        // An error is slow to make, and the destination of a copy may be all holes.
        if (value !== undefined || !invalid) {
          writeValue(type, value, view, at, 'the value');
          continue;
        }
      } catch (error) {
        if (!(error instanceof AmpError)) throw error;
        // Again, now that it is worth naming the position.
        if (!invalid) writeValue(type, value, view, at, `the item at [${k}]`);
      }
      bytes.fill(255, at, at + type.size);
      invalid?.add(k);
    }
    return bytes.subarray(offset - first * type.size).subarray(0, length);
  }

  private notePlace(object: object, position: number): void {
    const known = this.places.get(object);
    if (known === position) return;
    if (known !== undefined && this.list[known] === object) this.repeated.add(object);
    else this.places.set(object, position);
  }
}
