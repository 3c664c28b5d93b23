// Every narrow code, on the host. The conformance suite checks that kernels agree.
import { extent } from '@tessamp/extent';
import { norm, unorm } from '@tessamp/vector';
import { expect, it } from 'vitest';
import { texture } from '../src/index.js';

function binary16(code) {
  const [exponent, fraction] = [(code >> 10) & 31, code & 1023];
  const magnitude =
    exponent === 31
      ? fraction
        ? NaN
        : Infinity
      : exponent
        ? (1024 + fraction) * 2 ** (exponent - 25)
        : fraction * 2 ** -24;
  return code >> 15 ? -magnitude : magnitude;
}

it.each([
  ['unorm', unorm, Uint16Array, (code) => Math.fround(code / 65535), (code) => code],
  ['norm', norm, Int16Array, (code) => Math.fround(Math.max(code / 32767, -1)), (code) => Math.max(code, -32767)],
  ['float', 'f32', Uint16Array, binary16, (code) => (Number.isNaN(binary16(code)) ? 0x7e00 : code)],
])('loads each 16-bit %s code exactly, and stores it back', (_name, type, Codes, valueOf, canonical) => {
  const codes = Codes.from({ length: 65536 }, (_, k) => k);
  const [from, to] = [
    texture(extent(256, 256), type, { bits: 16, data: codes }),
    texture(extent(256, 256), type, { bits: 16 }),
  ];
  const wrong = codes.filter((code, k) => {
    to.set(k >> 8, k & 255, valueOf(code));
    return !Object.is(from.get(k >> 8, k & 255), valueOf(code));
  });
  expect([...wrong]).toEqual([]);
  const stored = to.toArray();
  expect([
    ...codes.filter((code, k) => (Number.isNaN(valueOf(code)) ? stored[k] & 0x7fff : stored[k]) !== canonical(code)),
  ]).toEqual([]);
});
