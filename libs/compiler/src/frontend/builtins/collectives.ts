// The tiled index's collectives: `reduce`, the scans and `broadcast`. A value is taken apart into numbers and booleans,
// and the operation is compiled once, over two sets of them.
import type { CollectiveOp } from '@tessamp/ir';
import { arithmetic, ensure } from '../arithmetic.js';
import { toNumber, withinBounds } from '../coercions.js';
import type { Context } from '../context.js';
import { constantNode, forEachStatement, type Node } from '../graph.js';
import { partsOf, sameSignature, withParts } from '../shapes.js';
import { describe, isScalar, number, type Scalar, type Term } from '../terms.js';
import { componentsOf } from './arguments.js';

/** A last argument for `@tessamp/algorithms`, which tries operations on the real data and words its own errors. */
const TRIED = 'tried';

const USAGES: Readonly<Record<CollectiveOp, { parameters: readonly string[]; remedy: string }>> = {
  reduce: {
    parameters: ['value', 'op'],
    remedy: 'Write `t.reduce(x, (a, b) => a + b)`. A tile is never empty, so there is no initial value.',
  },
  inclusiveScan: {
    parameters: ['value', 'op'],
    remedy: 'Write `t.inclusiveScan(x, (a, b) => a + b)`. Only `exclusiveScan` has an initial value.',
  },
  exclusiveScan: {
    parameters: ['value', 'op', 'initial'],
    remedy: 'The first work-item gets `initial`, so a sum is `t.exclusiveScan(x, (a, b) => a + b, 0)`.',
  },
  broadcast: {
    parameters: ['value', 'localIndex'],
    remedy: "Write `t.broadcast(x, 0)` for the first work-item's value.",
  },
};

/** The method of this name, for a tile of these lengths in which the work-item is at `local`. */
export function collectiveNamed(
  cx: Context,
  name: string,
  local: readonly Node[],
  lengths: readonly number[],
): Term | undefined {
  const limits = lengths.map(constantNode);
  const size = lengths.reduce((all, length) => all * length);
  const positionOf = (components: readonly Node[]): Node =>
    components.reduce((outer, inner, d) => arithmetic(cx, 'add', arithmetic(cx, 'mul', outer, limits[d]!), inner));
  const method = (call: (args: readonly Term[], tried: boolean) => Term): Term =>
    cx.builtin(`the method \`${name}\``, (given) => {
      const last = given.at(-1);
      const tried = last?.kind === 'string' && last.text === TRIED;
      const args = tried ? given.slice(0, -1) : given;
      const { parameters, remedy } = USAGES[name as CollectiveOp];
      if (args.length !== parameters.length)
        cx.fail(`\`${name}\` takes (${parameters.join(', ')}), got ${args.length} argument(s).`, remedy);
      return call(args, tried);
    });
  switch (name) {
    case 'reduce':
    case 'inclusiveScan':
      return method(([value, op], tried) => combineAcross(cx, name, size, value!, op!, tried));
    case 'exclusiveScan':
      return method((args, tried) => {
        const [value, op, initial] = args as [Term, Term, Term];
        const before = combineAcross(cx, name, size, value, op, tried);
        const isFirst = arithmetic(cx, 'eq', positionOf(local), constantNode(0));
        return cx.branch(
          isFirst,
          () => copyLike(cx, before, initial),
          () => cx.invoke(op, [copyLike(cx, before, initial), before]),
        );
      });
    case 'broadcast':
      return method((args) => {
        const [value, from] = args as [Term, Term];
        // One number counts in row-major order, whatever the tile's rank.
        const within = isScalar(from) ? [constantNode(size)] : limits;
        const indices = componentsOf(cx, [from], name, within.length);
        const format = `\`broadcast\` was asked for the work-item (${indices.map(() => '%d').join(', ')}) of a tile of (${lengths.join(', ')}).`;
        ensure(cx, withinBounds(cx, indices, within), format, ...indices);
        const source = isScalar(from) ? indices[0]! : positionOf(indices);
        const leaves = leavesOf(cx, name, value);
        return rebuild(
          cx,
          value,
          cx.collective({ name, source, depth: 0 }, leaves, (left) => left)!,
        );
      });
    default:
      return undefined;
  }
}

function combineAcross(cx: Context, name: CollectiveOp, size: number, value: Term, op: Term, tried: boolean): Term {
  const [position, depth] = [cx.at, Math.ceil(Math.log2(size))];
  if (op.kind === 'closure' && op.node.params.filter(({ type }) => type !== 'AssignmentPattern').length > 2) {
    cx.fail(
      `The operation of \`${name}\` takes two values, and gets no index.`,
      'Either may be the total of many work-items. Put the index in the value, as in `[x, t.local[0]]`.',
    );
  }
  for (let leaves = leavesOf(cx, name, value); ;) {
    const results = cx.collective({ name, depth, tried }, leaves, (left, right) => {
      const [born, mark] = [cx.state.tick(), cx.state.mark()];
      const result = cx.invoke(op, [rebuild(cx, value, left), rebuild(cx, value, right)]);
      cx.at = position;
      if (!cx.reachable) return left;
      refuseEffects(cx, name, born, mark);
      const given = leavesOf(cx, name, result, value);
      return given.map((leaf, k) => (left[k]!.kind === 'number' ? number(toNumber(cx, leaf)) : leaf));
    });
    if (results) return rebuild(cx, value, results);
    // The operation makes numbers of booleans, as `a + b` does.
    leaves = leaves.map((leaf) => number(toNumber(cx, leaf)));
  }
}

/** Any work-item may run the operation, any number of times. */
function refuseEffects(cx: Context, name: string, born: number, mark: number): void {
  let hasEffect = [...cx.state.changesSince(mark).keys()].some((cell) => cell.born < born);
  forEachStatement(cx.list, (node) => {
    if (node.kind !== 'node') return;
    hasEffect ||= 'memory' in node || ('place' in node && node.op !== 'load' && node.place.root.born < born);
  });
  if (!hasEffect) return;
  cx.fail(
    `The operation of \`${name}\` assigns to something outside itself, or waits for the tile.`,
    'It may only read, and return the combination of its two arguments.',
  );
}

function partsIn(cx: Context, term: Term): Term[] | undefined {
  if (term.kind === 'view' || term.kind === 'reference') return undefined;
  return partsOf({ term, read: (cell) => cx.read(cell) })?.map((part) => part.term);
}

/** The numbers and booleans in a value, which must be built as `like` is. */
function leavesOf(cx: Context, name: string, given: Term, like: Term = given): Scalar[] {
  const term = given.kind === 'captured' && given !== like ? copyLike(cx, like, given) : given;
  if (isScalar(term) && isScalar(like)) return [term];
  if (term.kind === 'choice' && term.options.every(isScalar)) return [number(toNumber(cx, term))];
  const [parts, model] = [partsIn(cx, term), partsIn(cx, like)];
  if (parts && model && sameSignature(term, like))
    return parts.flatMap((part, k) => leavesOf(cx, name, part, model[k]));
  return given === like
    ? cx.fail(
        `\`${name}\` takes numbers, booleans, vectors, and tuples and objects of those, got ${describe(term)}.`,
        'Build the value in the kernel, with the same fields in every work-item.',
      )
    : cx.fail(
        `The operation of \`${name}\` takes ${describe(like)} and gives ${describe(term)} that is built differently.`,
        'Return a value with the same fields as its arguments.',
      );
}

/** A value that is built as `like` is, from the front of `leaves`. */
function rebuild(cx: Context, like: Term, leaves: readonly Scalar[]): Term {
  let next = 0;
  const build = (model: Term): Term => {
    const parts = partsIn(cx, model);
    if (!parts) return leaves[next++]!;
    return withParts(model, parts.map(build), (fields) =>
      cx.state.object(model.kind === 'object' && model.isArray, fields),
    );
  };
  return build(like);
}

/** A captured object as a local one with the fields of `like`, so that the two can meet. */
function copyLike(cx: Context, like: Term, term: Term): Term {
  if (like.kind !== 'object' || term.kind !== 'captured') return term;
  const fields = [...like.fields].map(([key, cell]): [string, Term] => [
    key,
    copyLike(cx, cx.read(cell), cx.member(term, key)),
  ]);
  return cx.state.object(like.isArray, fields);
}
