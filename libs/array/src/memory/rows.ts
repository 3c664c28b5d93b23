// Host data in rows: nested plain arrays, whose innermost arrays hold numbers or are typed arrays. Its bytes are those
// of the rows laid end to end. Rows are looked up at each access, so replacing one is a direct edit like any other.
import { AmpError, type ElementType, type TypedArray } from '@tessamp/lang';
import { describeValue, ELEMENT_ARRAYS, elementSize, elementTypeOf } from '@tessamp/lang/internal';
import { allocateElements, bytesOf, checkNumbers, type Elements, Host, readNumbers } from './host.js';

/** Past the largest rank, so that an array which holds itself ends the search. */
const MAX_DEPTH = 129;

function isRow(value: unknown): value is Elements {
  return Array.isArray(value) || elementTypeOf(value) !== undefined;
}

export function hasRows(value: unknown): value is unknown[] {
  return Array.isArray(value) && isRow(value[0]);
}

export class RowsHost extends Host {
  /** The first row at each depth decides these, and the type. */
  readonly lengths: readonly number[];
  readonly elementType: ElementType;
  readonly rowCount: number;
  readonly rowBytes: number;
  private readonly root: unknown[];
  private readonly rowLength: number;
  /** Absent for plain arrays. */
  private readonly rowType: ElementType | undefined;
  private readonly firstBufferBytes: number;

  constructor(root: unknown[]) {
    super();
    const lengths = [root.length];
    let first: unknown = root;
    while (hasRows(first) && lengths.length < MAX_DEPTH) lengths.push((first = first[0] as Elements).length);
    this.root = root;
    this.lengths = lengths;
    this.rowType = elementTypeOf(first);
    this.elementType = this.rowType ?? 'f64';
    this.rowLength = lengths.at(-1)!;
    this.rowCount = lengths.slice(0, -1).reduce((count, length) => count * length);
    this.rowBytes = this.rowLength * elementSize(this.elementType);
    this.firstBufferBytes = this.rowType ? (first as TypedArray).buffer.byteLength : 0;
  }

  get byteLength(): number {
    return this.rowCount * this.rowBytes;
  }

  /** Rows that are subarrays usually share one buffer. */
  override get retainedBytes(): number {
    return Math.max(this.byteLength, this.firstBufferBytes);
  }

  hasShapeOf(other: RowsHost): boolean {
    return this.rowType === other.rowType && this.lengths.join() === other.lengths.join();
  }

  /** Throws unless every row has the first one's length and type, and with `numbers`, holds only numbers. */
  checkRows(numbers: boolean): void {
    for (let number = 0; number < this.rowCount; number++) {
      const row = this.row(number);
      if (numbers && Array.isArray(row)) checkNumbers(row, 0, row.length, () => this.pathTo(number));
    }
  }

  check(): void {
    if (this.root.length !== this.lengths[0]) throw this.ragged(this.root, 0, 0);
  }

  /** The innermost array with this number, counting in row-major order. */
  row(number: number): Elements {
    const { lengths } = this;
    let level: unknown = this.root;
    for (let depth = 0, below = this.rowCount; depth < lengths.length - 1; depth++) {
      if (!Array.isArray(level) || level.length !== lengths[depth]) throw this.ragged(level, number, depth);
      below /= level.length;
      level = level[Math.floor(number / below) % level.length];
    }
    const isSameType = this.rowType ? elementTypeOf(level) === this.rowType : Array.isArray(level);
    if (isSameType && (level as Elements).length === this.rowLength) return level as Elements;
    throw this.ragged(level, number, lengths.length - 1);
  }

  peek(offset: number, length: number): Uint8Array {
    this.forEachPiece(offset, length, (row, from, _before, count, number) => {
      if (Array.isArray(row)) checkNumbers(row, from, from + count, () => this.pathTo(number));
    });
    return this.inspect(offset, length);
  }

  override inspect(offset: number, length: number): Uint8Array {
    const values = allocateElements(this.elementType, length / elementSize(this.elementType));
    this.forEachPiece(offset, length, (row, from, before, count) => {
      if (Array.isArray(row)) readNumbers(row, from, values, before, count);
      else values.set(count === row.length ? row : row.subarray(from, from + count), before);
    });
    return bytesOf(values);
  }

  write(offset: number, source: Uint8Array): void {
    const Values = ELEMENT_ARRAYS[this.elementType];
    const values = new Values(source.buffer, source.byteOffset, source.length / Values.BYTES_PER_ELEMENT);
    this.forEachPiece(offset, source.length, (row, from, before, count) => {
      if (Array.isArray(row)) for (let k = 0; k < count; k++) row[from + k] = values[before + k]!;
      else row.set(values.subarray(before, before + count), from);
    });
  }

  /** The row that holds the element at a row-major position, and its place in that row. */
  locate(position: number): [row: Elements, column: number] {
    return [this.row(Math.floor(position / this.rowLength)), position % this.rowLength];
  }

  /** Indexes like one flat array, so that `get` and `set` need no test for rows on their fast path. */
  elements(): Elements {
    return new Proxy([], {
      get: (_, key) => {
        if (key === 'length') return this.rowCount * this.rowLength;
        const [row, column] = this.locate(Number(key));
        return row[column];
      },
      set: (_, key, value: number) => {
        const [row, column] = this.locate(Number(key));
        row[column] = value;
        return true;
      },
    });
  }

  /** Visits the part of each row that lies in a range of bytes. `from`, `before` and `count` are in elements. */
  private forEachPiece(
    offset: number,
    length: number,
    visit: (row: Elements, from: number, before: number, count: number, number: number) => void,
  ): void {
    const size = elementSize(this.elementType);
    const [start, total] = [offset / size, length / size];
    for (let before = 0; before < total;) {
      const number = Math.floor((start + before) / this.rowLength);
      const from = start + before - number * this.rowLength;
      const count = Math.min(this.rowLength - from, total - before);
      visit(this.row(number), from, before, count, number);
      before += count;
    }
  }

  /** As in `[2][0]`: the way to a row, or its first `depth` steps. */
  pathTo(number: number, depth: number = this.lengths.length - 1): string {
    let below = this.rowCount;
    const step = (length: number): string => `[${Math.floor(number / (below /= length)) % length}]`;
    return this.lengths.slice(0, depth).map(step).join('');
  }

  private ragged(found: unknown, number: number, depth: number): AmpError {
    const type = depth === this.lengths.length - 1 ? this.rowType : undefined;
    const describe = (elements: ElementType | undefined, length: number): string =>
      `${elements ? `a typed array of '${elements}'` : 'a plain array'} of length ${length}`;
    const got = isRow(found) ? describe(elementTypeOf(found), found.length) : describeValue(found);
    return new AmpError(
      `The rows are ragged: expected ${describe(type, this.lengths[depth]!)} at ${this.pathTo(number, depth) || 'the top'}, ` +
        `got ${got}. Give all rows one length and type, and make a new view after changing their shape.`,
    );
  }
}
