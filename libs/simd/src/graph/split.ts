// Makes a function of each piece of a large one. Values and locals pass between pieces through the thread's frame. A
// piece returns 0 when it comes to its end, and otherwise the number of the list that it branches to.
import { Code, isBranch, type Local, type Node, type Scope } from './code.js';
import { isConstant, type Item, partition, type Piece } from './pieces.js';
import { bytesOf } from './types.js';

export interface FramedCode {
  readonly code: Code;
  /** The value of its parameter for the thread's frame. */
  readonly frame: Node;
}

export interface Room {
  /** The offset in the frame of bytes that nothing else uses, aligned to their number. */
  reserve(bytes: number): number;
  /** Adds a function, and gives the number that it is called by. */
  define(piece: FramedCode): number;
}

/** Where a branch goes, or else out of the whole function. */
type Exit = Scope | 'return';

/** Gives a function that does the same with calls of its pieces, or this one if it is small. It has no results. */
export function split(whole: FramedCode, room: Room): FramedCode {
  const found = partition(whole.code);
  if (!found) return whole;
  const { lists, shared } = found;
  const slots = new Map<Node | Local, number>();
  const slotOf = (name: Node | Local): number =>
    slots.get(name) ?? slots.set(name, room.reserve(bytesOf(name.type!))).get(name)!;
  const numbers = new Map<Exit, number>();
  const numberOf = (exit: Exit): number => numbers.get(exit) ?? numbers.set(exit, numbers.size + 1).get(exit)!;

  /** Writes items into a new function, and gives the exits that lie outside it. */
  function write(items: readonly Item[], { code, frame }: FramedCode, isPiece: boolean): Set<Exit> {
    const values = new Map<Node, Node>([[whole.frame, frame]]);
    const scopes = new Map<Scope, Scope>();
    const locals = new Map<Local, Local>(
      isPiece ? [] : whole.code.parameters.map((own, k) => [own, code.parameters[k]!]),
    );
    const exits = new Set<Exit>();
    const store = (name: Node | Local, value: Node): void =>
      void code.effect(`${name.type}.store`, [slotOf(name)], frame, value);

    // Another piece's value is final before this one starts.
    const valueOf = (node: Node): Node =>
      isConstant(node)
        ? code.pure(node.op.name, node.immediates)
        : (values.get(node) ?? code.invariant(`${node.type}.load`, slotOf(node), frame));

    function leave(exit: Exit, condition: Node | undefined): void {
      if (exit !== 'return' && scopes.has(exit)) return code.branch(scopes.get(exit)!, condition);
      exits.add(exit);
      const back = (): void => void code.effect('return', [], ...(isPiece ? [numberOf(exit)] : []));
      if (condition) code.if(condition, back);
      else back();
    }

    function call(piece: Piece): void {
      const inner = new Code([whole.frame.type!], ['i32']);
      const own = { code: inner, frame: inner.get(inner.parameters[0]!) };
      const taken = write(piece.items, own, true);
      inner.effect('return', [], 0);
      const [outcome] = code.call(room.define(own), [frame], ['i32']);
      code.forgetMemory();
      for (const exit of taken) leave(exit, code.op('i32.eq', outcome!, numberOf(exit)));
    }

    function copy(node: Node): Node | undefined {
      const [{ name }, args, [local]] = [node.op, node.args.map(valueOf), node.locals];
      if (isBranch(node) || name === 'return') return void leave(node.scopes[0] ?? 'return', args[0]);
      if (name === 'local.get' && shared.has(local!)) return code.load(`${local!.type}.load`, [slotOf(local!)], frame);
      if (name === 'local.set' && shared.has(local!)) return void store(local!, args[0]!);
      const own = node.locals.map((each) => locals.get(each) ?? each);
      const made = code.copy(node, args, own, (original, scope) => {
        scopes.set(original, scope);
        list(lists.get(original)!);
      });
      if (name === 'call') for (const result of own) if (shared.has(result)) store(result, code.get(result));
      return made;
    }

    function list(members: readonly Item[]): void {
      for (const item of members) {
        if (!('op' in item)) call(item);
        else if (item !== whole.frame) {
          const value = copy(item);
          if (value) values.set(item, value);
          if (shared.has(item)) store(item, value!);
        }
      }
    }

    list(items);
    return exits;
  }

  const { parameters, root } = whole.code;
  const code = new Code(
    parameters.map(({ type }) => type),
    [],
  );
  const entry = { code, frame: code.get(code.parameters[parameters.indexOf(whole.frame.locals[0]!)]!) };
  write(lists.get(root)!, entry, false);
  return entry;
}
