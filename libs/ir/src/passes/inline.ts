// Replaces calls by copies of their callees.
import { cloneBody, type Code, Rewriter, type Rule } from '../rewrite.js';
import type { Body, Buffer, IrFunction, Value, Variable } from '../types.js';
import { verified } from '../verify.js';

/** Calls inside an inlined callee are inlined in turn. Callees that stay are left as they are. */
export function inlineCalls(body: Body, shouldInline: (callee: IrFunction) => boolean = () => true): Body {
  return inlineCallsInFunction({ body, results: [] }, shouldInline).body;
}

export function inlineCallsInFunction<F extends Code>(fn: F, shouldInline: (callee: IrFunction) => boolean): F {
  const inline: Rule = (call, b) => {
    if (call.kind !== 'call' || !shouldInline(call.callee)) return undefined;
    const { callee, args, results } = call;
    const values = new Map<Value, Value>(callee.parameters.map((parameter, k) => [parameter, args[k]!]));
    // Each copy gets its own variables and private arrays.
    const copies = new Map<object, object>();
    const own = <T extends Variable | Buffer>(original: T): T => {
      if ('space' in original && original.space !== 'private') return original;
      return (copies.get(original) ?? copies.set(original, { ...original }).get(original)) as T;
    };
    b.append(cloneBody(callee.body, values, own));
    callee.results.forEach((result, k) => b.replace(results[k]!, values.get(result) ?? result));
    return [];
  };
  return verified('inlineCalls', fn, new Rewriter(inline).function(fn));
}
