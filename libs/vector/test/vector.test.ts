// Vectors on the host. The conformance suite and the fuzzer check their arithmetic, there and in kernels.
import { expect, it } from 'vitest';
import { dot, float2, float3, float4, int2, uint2, unorm2 } from '../src/index.js';

it('has exactly the swizzles of distinct letters from one alphabet', () => {
  const letters = [...'xyzwrgba'];
  const words = (length) =>
    length === 0 ? [''] : words(length - 1).flatMap((word) => letters.map((one) => word + one));
  for (const v of [float2(1, 2), float3(1, 2, 3), float4(1, 2, 3, 4)]) {
    for (const word of [1, 2, 3].flatMap(words)) {
      const values = [...word].map((letter) => (letters.indexOf(letter) % 4) + 1);
      const exists =
        /^([xyzw]+|[rgba]+)$/.test(word) && new Set(word).size === word.length && Math.max(...values) <= v.length;
      if (exists) expect([v[word]].flat()).toEqual(values);
      else expect(() => v[word]).toThrow(`\`${word}\` is no swizzle of a float${v.length}`);
    }
  }
});

it('is a frozen array to the rest of JavaScript', async () => {
  const v = int2(1, -2);
  expect([Array.isArray(v), Object.isFrozen(v), JSON.stringify(v), `${v}`]).toEqual([
    true,
    true,
    '[1,-2]',
    'int2(1, -2)',
  ]);
  expect(v.map((x) => x / 2)).toStrictEqual([0.5, -1]);
  expect(await v).toBe(v);
});

it('wraps products exactly past 2^53', () => {
  const [a, b] = [4294967291, 2654435761];
  const wrapped = (value) => Number(BigInt.asUintN(32, value));
  expect(uint2(a).mul(b).x).toBe(wrapped(BigInt(a) * BigInt(b)));
  expect(dot(uint2(a), uint2(b))).toBe(wrapped(2n * BigInt(a) * BigInt(b)));
});

it('names what it was given in the place of a number or a vector', () => {
  expect(() => float2('1', 2)).toThrow('`float2` expected numbers or vectors, got "1"');
  expect(() => float2(undefined)).toThrow('got undefined');
  expect(() => unorm2().add([1, 2])).toThrow('Expected a unorm2 or a number as the operand of `add`, got (1, 2)');
  expect(() => float2() * 2).toThrow('Expected a number, got a float2');
  expect(() => float2().add()).toThrow('`add` takes 1 argument(s), got 0');
});
