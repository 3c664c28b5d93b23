// Atomics on 64 bits, for a target that has only 32-bit ones. A sum whose old value nobody reads is two sums and a
// carry. Anything else would need a lock, which a GPU's work-items cannot wait for, so it is refused.
import { UnsupportedFeatureError } from '@tessamp/lang';
import { temp } from '../builder.js';
import { rewrite } from '../rewrite.js';
import { describePosition } from '../source.js';
import type { Atomic, Body, Instruction, Value } from '../types.js';
import { verified } from '../verify.js';
import { contains } from '../walk.js';
import { removeDeadCode } from './dead-code.js';

function isWide(instruction: Instruction): instruction is Atomic {
  return instruction.kind === 'atomic' && (!!instruction.wide || instruction.access.element === 'f64');
}

function refusal({ op, wide, access }: Atomic): UnsupportedFeatureError {
  const what =
    wide && (op === 'add' || op === 'sub') ? `give the previous value of an atomic ${op}` : `do an atomic ${op}`;
  const other = wide
    ? "use 'i32' or 'u32' elements"
    : "use 'f32' elements, add scaled whole numbers to an 'i64' element";
  return new UnsupportedFeatureError(
    `This accelerator has only 32-bit atomics, so it cannot ${what} on the '${wide ?? 'f64'}' elements of \`${access.name}\`.\n` +
      `${describePosition(access.position)}\n` +
      `Launch on 'wasm', ${other}, or store one value for each work-item or tile and reduce those.`,
  );
}

export function splitWideAtomics(body: Body): Body {
  if (!contains(body, isWide)) return body;
  const split = rewrite(removeDeadCode(body), (atomic, b) => {
    if (!isWide(atomic)) return undefined;
    const { op, access, wide, result } = atomic;
    if (!wide || result || (op !== 'add' && op !== 'sub')) throw refusal(atomic);
    const [low, high] = atomic.args as [Value, Value];
    const old = temp('u32');
    b.emit({ kind: 'atomic', op, access, args: [low], result: old });
    const carries = op === 'add' ? b.op('lt', b.op('add', old, low), low) : b.op('lt', old, low);
    const rest = b.op('add', high, b.convert(carries, 'u32'));
    const next = { ...access, offset: b.op('add', access.offset, 1) };
    // Most sums of small numbers leave the high word alone.
    b.if(b.op('ne', rest, 0), () => b.emit({ kind: 'atomic', op, access: next, args: [rest], result: undefined }));
    return [];
  });
  return verified('splitWideAtomics', body, split);
}
