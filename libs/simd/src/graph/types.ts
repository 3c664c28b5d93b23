// The names and types of the graph's operations.
//
// An operation is named `family.member`, and means what WebAssembly's of that name means, for vectors of any width:
// `i32.add`, `f32x8.sqrt`, `i32x16.lt_u`. So none has undefined behaviour. The family `vec` works on the bits of any
// vector: `const`, `and`, `or`, `xor`, `not`, `andnot`, `bitselect`, `any_true`, and `shuffle`, which picks 32-bit
// words. A target may add operations of its own, which only its own code makes.

export type NumberType = 'i32' | 'i64' | 'f32' | 'f64';

/** The type of a lane, and how many there are. */
export type VectorType = `${string}x${number}`;

export type NodeType = NumberType | VectorType;

export interface Op {
  readonly id: number;
  readonly name: string;
  readonly family: string;
  readonly member: string;
  /** `operand` is the type of what it works on. */
  readonly result: NodeType | 'operand' | undefined;
}

const ops = /*#__PURE__*/ new Map<string, Op>();

export function isVector(type: string | undefined): type is VectorType {
  return !!type?.includes('x');
}

/** The size of a number or a vector. */
export function bytesOf(type: string): number {
  const [bits, count = 1] = type.slice(1).split('x').map(Number);
  return (bits! / 8) * count;
}

export function opNamed(name: string): Op {
  let op = ops.get(name);
  if (!op) {
    const dot = name.indexOf('.');
    const [family, member] = [name.slice(0, Math.max(dot, 0)), name.slice(dot + 1)];
    ops.set(name, (op = { id: ops.size, name, family, member, result: resultOf(family, member) }));
  }
  return op;
}

function resultOf(family: string, member: string): Op['result'] {
  if (member === 'select') return 'operand';
  if (family === '' || family === 'local' || /store|scatter|prefetch/.test(member)) return undefined;
  if (member.endsWith('_true') || member === 'bitmask') return 'i32';
  if (family === 'vec') return 'operand';
  const [lane, count] = family.split('x') as [NumberType, string?];
  if (member === 'extract_lane') return lane;
  if (!/^(eqz?|ne|[lg][te])(_|$)/.test(member)) return family as NodeType;
  return count ? `i32x${(Number(count) * Number(lane.slice(1))) / 32}` : 'i32';
}
