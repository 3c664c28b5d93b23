// Applies the number rules to a flow graph. Only what an effect depends on counts, so dead code changes no type.
import { isFloat, type ScalarType } from '@tessamp/ir';
import { forEachStatement, type List, type Node } from '../frontend/graph.js';
import type { CaptureRecorder } from '../frontend/recorder.js';
import { classOf } from './classes.js';
import { type ComputedNode, meetingOperands, Typing, widest } from './typing.js';
import { findMeantWrapping, findProducts, findRealLoops, findWideReals, reachable } from './uses.js';

export interface Numbers {
  readonly types: Typing;
  /** The type that a node is computed in. */
  typeOf(node: Node): ScalarType;
  /** The type that a comparison's operands meet in. */
  comparedAs(node: Node): ScalarType;
  /** Rule 5 applies. */
  holdsProduct(node: Node): boolean;
  /** It is `f64` only by rule 6. */
  isWidened(node: Node): boolean;
  isMeantToWrap(node: Node): boolean;
}

export function hasEffect({ op }: Node): boolean {
  return op === 'load' || op === 'store' || op === 'atomic' || op === 'barrier' || op === 'fence' || op === 'report';
}

export function inferNumbers(list: List, results: readonly Node[], recorder: CaptureRecorder): Numbers {
  const roots = [...results];
  forEachStatement(list, (statement) => {
    if (statement.kind === 'if') roots.push(statement.condition);
    else if (statement.kind === 'node' && hasEffect(statement)) roots.push(statement);
  });
  const live = [...reachable(roots, (node) => node.args)].filter(
    (node): node is ComputedNode => node.op !== 'constant',
  );
  const types = new Typing(live.sort((a, b) => a.id - b.id));
  const realLoops = findRealLoops(types);
  if (realLoops.length > 0) types.makeReal(realLoops);
  guardClasses(types, recorder);

  const [products, wide, meant] = [findProducts(types), findWideReals(types), findMeantWrapping(types)];
  const width = (node: Node): ScalarType => (wide.has(node) ? 'f64' : 'f32');
  return {
    types,
    typeOf(node) {
      const type = types.of(node);
      return type === 'real' ? width(node) : type;
    },
    comparedAs(node) {
      const type = widest(node.args.map((arg) => types.of(arg)));
      return type === 'real' ? width(node) : type;
    },
    holdsProduct: (node) => products.has(node),
    isWidened: (node) => wide.has(node),
    isMeantToWrap: (node) => meant.has(node),
  };
}

/** A captured number that meets a float is converted whatever its class, so a change of class costs it nothing. */
function guardClasses(types: Typing, recorder: CaptureRecorder): void {
  for (const node of types.nodes) {
    const operands = node.op === 'report' ? node.args : meetingOperands(node);
    const met = widest(operands.map((arg) => types.of(arg)));
    if (node.op !== 'report' && met !== 'real' && isFloat(met)) continue;
    for (const arg of operands)
      if (arg.op === 'constant' && arg.slot !== undefined) recorder.guard(arg.slot, 'class', classOf);
  }
}
