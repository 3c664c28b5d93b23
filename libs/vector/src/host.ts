// Vectors on the host. Like indices, they are frozen arrays, so that they destructure into plain numbers.
import { describeVector, HOST_STAGE, VECTOR, type VectorKind } from '@tessamp/lang/internal';

export function prototypeFor(kind: VectorKind): object {
  // A vector has up to 128 swizzles and thousands of wrong ones, which must throw. So a proxy at the end of the chain
  // answers for those. It also makes each method at its first use.
  const finder = new Proxy(Object.create(Array.prototype) as object, {
    get(arrays, key, self: unknown) {
      if (typeof key !== 'string' || !Array.isArray(self)) return Reflect.get(arrays, key, self) as unknown;
      const method = kind.method(key);
      if (method) {
        Object.defineProperty(prototype, key, {
          value(this: unknown, ...args: unknown[]): unknown {
            return method(HOST_STAGE, args, this);
          },
        });
        return prototype[key];
      }
      return kind.swizzle(HOST_STAGE, self, key) ?? (Reflect.get(arrays, key, self) as unknown);
    },
  });
  const prototype = Object.create(finder, {
    [VECTOR]: { value: kind },
    [Symbol.iterator]: { value: Array.prototype.values },
    [Symbol.toStringTag]: { value: kind.name },
    [Symbol.toPrimitive]: {
      value(this: number[], hint: string): string {
        // `v * 2` would be NaN.
        if (hint === 'number')
          HOST_STAGE.fail(`Expected a number, got ${describeVector(kind)}.`, 'Use its methods, as in `v.mul(2)`.');
        return this.toString();
      },
    },
    toString: {
      value(this: number[]): string {
        return `${kind.name}(${this.join(', ')})`;
      },
    },
  }) as Record<string, unknown>;
  for (let k = 0; k < kind.length; k++) {
    const component = {
      get(this: number[]): number {
        return this[k]!;
      },
    };
    Object.defineProperties(prototype, { ['xyzw'[k]!]: component, ['rgba'[k]!]: component });
  }
  return prototype;
}
