// Gives a loop one way out where it had two. A driver keeps a mask for each, which adds a quarter to a short loop on
// SwiftShader, and the fast path of whole numbers and the check for a failure each end a loop's body with one.
import {
  type Body,
  constant,
  contains,
  effectOf,
  type If,
  type Instruction,
  type Label,
  type Region,
} from '@tessamp/ir';
import { rewrite, type Variable, walk } from '@tessamp/ir';
import { analyseLiveness, analyseLoop, definitionsOf, type Liveness, verified } from '@tessamp/ir/internal';

const isPure = (line: Instruction): boolean => effectOf(line) === 'none';

/** A branch that only assigns constants and leaves. */
function isPlainExit(line: Instruction | undefined): line is If {
  if (line?.kind !== 'if' || line.else.length > 0 || line.then.at(-1)?.kind !== 'break') return false;
  return line.then.slice(0, -1).every((set) => set.kind === 'set' && set.value.kind === 'constant');
}

/** The late exit only sets a flag, which the test at the top of the next pass sees. What it did follows the loop. */
export function mergeExits(body: Body): Body {
  const definitions = definitionsOf(body);
  const regions = new Map<Label, Region>();
  walk(body, (line) => (line.kind === 'loop' || line.kind === 'block') && regions.set(line.label, line));
  let liveness: Liveness | undefined;
  const merged = rewrite(body, (loop, b) => {
    if (loop.kind !== 'loop') return undefined;
    const { spine, exit, inductions, variableOf } = analyseLoop(loop, definitions);
    const [first, last] = [spine.findIndex((line) => !isPure(line)), spine.findLastIndex((line) => !isPure(line))];
    const late = spine[last];
    if (!exit || spine[first] !== exit.branch || exit.branch.else.length > 1 || first === last || !isPlainExit(late))
      return undefined;
    // A counted loop has a form of its own, and a barrier needs the uniform test that it has.
    const isCounted = exit.test.op === 'lt' && inductions.has(variableOf(exit.test.args[0]!)!);
    if (isCounted || contains(loop.body, (line) => effectOf(line) === 'synchronizes')) return undefined;
    // What lies between the two exits now runs once more, so nothing may read what it assigns.
    const { label: target } = late.then.at(-1) as { label: Label };
    const extra = [...spine.slice(last + 1), ...spine.slice(0, first)].filter((line) => line.kind === 'set');
    const isLive = (variable: Variable): boolean =>
      (liveness ??= analyseLiveness(body)).after.get(regions.get(target)!)!.has(variable);
    if (extra.some(({ variable }) => isLive(variable))) return undefined;

    const stays: Variable = { type: 'bool' };
    b.set(stays, constant('bool', 1));
    const inner = b.collect(() =>
      spine.forEach((line, k) => {
        if (k === first)
          b.emit({ ...exit.branch, condition: b.op('and', exit.branch.condition, b.get(stays)), then: [] });
        else if (k === last) b.set(stays, b.op('not', late.condition));
        else b.emit(line);
      }),
    );
    b.emit({ ...loop, body: inner });
    const rest = target === loop.label ? late.then.slice(0, -1) : late.then;
    if (rest.length > 0) b.emit({ kind: 'if', condition: b.get(stays), then: [], else: rest });
    return [];
  });
  return verified('mergeExits', body, merged);
}
