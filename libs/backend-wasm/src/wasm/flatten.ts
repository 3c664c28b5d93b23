// Turns a function's graph into a list of stack instructions: it drops what is unused, nests what is used once, and
// gives the rest locals, which are reused since a function may have only 50,000.
import {
  constantOf,
  countUses,
  type GeneratedFunction,
  isBranch,
  isVector,
  type Local,
  type Node,
} from '@tessamp/simd';
import type { NodeType, Scope } from '@tessamp/simd';
import { type Opcode, opcode, type WasmType } from './opcodes.js';

/** This and `Usage` are classes for the reason that `Node` is. */
export class FlatInstruction {
  readonly op: Opcode;
  readonly immediates: readonly number[];

  constructor(op: string, immediates: readonly number[]) {
    this.op = opcode(op);
    this.immediates = immediates;
  }
}

export interface FlatFunction {
  readonly name: string;
  readonly parameters: readonly WasmType[];
  readonly results: readonly WasmType[];
  /** The parameters come first. */
  readonly locals: readonly WasmType[];
  readonly instructions: readonly FlatInstruction[];
}

class Usage {
  remaining = 0;
  /** Whether a use is in another list, and whether one is in a loop that the value is outside. */
  elsewhere = false;
  inLoop = false;
  /** How deep the expression is that ends in this value, once it is known to be nested. */
  height = 0;
  local = -1;
}

/** Keeps the recursion shallow on a long chain of operations. */
const MAX_NESTING = 32;

/**
 * V8 moves a pure value down to its uses, and brings it out of a loop again only if the loop has no earlier exit. A
 * store holds it outside, and the frame starts with 16 bytes that nothing reads.
 */
export function flatten({ name, code, frame: anchor }: GeneratedFunction): FlatFunction {
  const usages = new Map<Node, Usage>();
  const locals: WasmType[] = code.parameters.map(({ type }) => wasmType(type));
  const variables = new Map<Local, number>(code.parameters.map((parameter, k) => [parameter, k]));
  const spare: Record<WasmType, number[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };
  const instructions: FlatInstruction[] = [];
  const emit = (op: string, ...immediates: number[]): void =>
    void instructions.push(new FlatInstruction(op, immediates));

  function use(node: Node, scope: Scope, cold: boolean): Usage {
    let usage = usages.get(node);
    if (!usage) usages.set(node, (usage = new Usage()));
    usage.remaining++;
    usage.elsewhere ||= scope !== node.scope;
    usage.inLoop ||= !cold && scope.loopDepth > node.scope.depth;
    return usage;
  }

  function push(node: Node): void {
    const usage = usages.get(node)!;
    if (usage.local < 0) return compute(node);
    emit('local.get', usage.local);
    if (--usage.remaining === 0 && !usage.elsewhere) spare[wasmType(node.type!)].push(usage.local);
  }

  function compute(node: Node): void {
    for (const arg of node.args) push(arg);
    let { immediates } = node;
    const { name: op } = node.op;
    if (op === 'vec.shuffle') return emit('i8x16.shuffle', ...immediates.flatMap(bytesOfWord));
    if (node.op.family === 'local') immediates = [indexOf(node.locals[0]!)];
    else if (op === 'call') immediates = [immediates[0]! + 1];
    else if (isBranch(node)) immediates = [node.scope.depth - node.scopes[0]!.depth];
    instructions.push(new FlatInstruction(op, immediates));
    if (op === 'call') for (const result of node.locals.toReversed()) emit('local.set', indexOf(result));
  }

  function indexOf(local: Local): number {
    if (!variables.has(local)) variables.set(local, locals.push(wasmType(local.type)) - 1);
    return variables.get(local)!;
  }

  function write(scope: Scope): void {
    const held: Node[] = [];
    for (const node of scope.nodes) {
      const usage = usages.get(node);
      if (node.kind !== 'effect' && (!usage || constantOf(node) !== undefined)) continue;
      if (node.kind === 'pure' && usage!.remaining === 1 && !usage!.elsewhere) {
        usage!.height = 1 + Math.max(0, ...node.args.map((arg) => usages.get(arg)!.height));
        if (usage!.height < MAX_NESTING) continue;
        usage!.height = 0;
      }
      compute(node);
      if (node.scopes.length > 0 && !isBranch(node)) {
        for (const [k, inner] of node.scopes.entries()) {
          if (k > 0) emit('else');
          write(inner);
        }
        emit('end');
      } else if (node.type) {
        const type = wasmType(node.type);
        const local = spare[type].pop() ?? locals.push(type) - 1;
        emit('local.set', local);
        if (!usage) spare[type].push(local);
        else {
          usage.local = local;
          if (usage.elsewhere) held.push(node);
          if (usage.inLoop && node.kind === 'pure') {
            emit('local.get', usages.get(anchor)!.local);
            emit('local.get', local);
            emit(`${type}.store`, 0);
          }
        }
      }
    }
    for (const node of held) spare[wasmType(node.type!)].push(usages.get(node)!.local);
  }

  use(anchor, code.root, false).elsewhere = true;
  countUses(code, use);
  write(code.root);
  emit('end');
  return {
    name,
    parameters: locals.slice(0, code.parameters.length),
    results: code.results.map(wasmType),
    locals,
    instructions,
  };
}

function wasmType(type: NodeType): WasmType {
  return isVector(type) ? 'v128' : type;
}

function bytesOfWord(word: number): number[] {
  return [0, 1, 2, 3].map((byte) => 4 * word + byte);
}
