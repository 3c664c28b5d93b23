// Workers' own copies of buffers that a kernel only accumulates into. Each is given as its 32-bit words.
import { type AtomicUse, identityOf } from '@tessamp/simd';

export function fillCopy({ merge }: AtomicUse, copy: Int32Array): void {
  copy.fill(identityOf(merge!.combiner, merge!.type));
}

export function mergeCopy({ merge }: AtomicUse, into: Int32Array, copy: Int32Array): void {
  const { combiner, type } = merge!;
  // Flipping the top bit makes a signed comparison an unsigned one.
  const flip = type === 'i32' ? 0 : 1 << 31;
  for (let k = 0; k < into.length; k++) {
    const [a, b] = [into[k]!, copy[k]!];
    if (combiner === 'add') into[k] = a + b;
    else if (combiner === 'min' || combiner === 'max') into[k] = Math[combiner](a ^ flip, b ^ flip) ^ flip;
    else into[k] = combiner === 'and' ? a & b : combiner === 'or' ? a | b : a ^ b;
  }
}
