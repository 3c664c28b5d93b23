import { parse, validate } from '@tessamp/ir';
import { verified } from '@tessamp/ir/internal';
import { AmpError } from '@tessamp/lang';
import { expect, test } from 'vitest';

test.each([
  ['{ %0:i32 = add 1, 1:u32 }', 'there is no add(i32, u32): i32'],
  ['{ set $0, 0.1:f32 }', '0.1 is no f32'],
  ['{ set $0, 1  set $0, true }', 'a set changes type'],
  ['{ if true { %0:i32 = neg 1 }  set $0, %0 }', 'a temp is used outside its scope'],
  ['{ block L {}  break L }', 'a break is outside its region'],
  ['{ block L { break L  set $0, 1 } }', 'a break does not end its list'],
  ['{ if 1 {} }', 'a condition is no bool'],
  ['{ barrier all }', 'a barrier is outside a tiled kernel'],
  ['{ %0:i32 = builtin local 0 }', 'the kernel has no tiles'],
  ['{ %0:i32 = builtin global 1 }', 'bad built-in'],
  ['parameter 0 f32 { %0:i32 = parameter 0 }', 'bad parameter'],
  ['{ store 1, i32 global0[0] within [1] }', 'a buffer is not bound'],
  ['buffers 1 { %0:f32 = load i32 global0[0] within [1] }', 'a load changes type'],
  ['buffers 1 { store 1, i32 global0[0, 0] within [1] }', 'an access mixes ranks'],
  ['buffers 1 { atomic xor(1:f32) f32 global0[0] within [1] }', 'there is no atomic xor on f32'],
])('refuses %s', (text, problem) => {
  expect(() => validate(parse(`kernel rank 1 ${text}`))).toThrow(problem);
});

test('refuses a function that reports, and a call that does not fit', () => {
  const calling = (body, args) => parse(`function @f(%0:i32) { ${body} } return () kernel rank 1 { call @f(${args}) }`);
  expect(() => validate(calling('report abort ""()', '1'))).toThrow('a function reports');
  expect(() => validate(calling('', 'true'))).toThrow('bad call to f');
});

test('in tests, a pass that leaves invalid IR is named', () => {
  const { body } = parse('kernel rank 1 { %0:i32 = neg 1  set $0, %0 }');
  expect(() => verified('dropFirst', body, body.slice(1))).toThrow(/outside its scope.*`dropFirst`/);
  // A fragment may use what its input did.
  expect(verified('identity', body.slice(1), body.slice(1))).toHaveLength(1);
});

test('throws an AmpError, also for what is no kernel', () => {
  expect(() => validate(parse('kernel rank 1 { if 1 {} }'))).toThrow(AmpError);
  for (const given of [undefined, 'kernel rank 1 {}', {}]) expect(() => validate(given)).toThrow(/Expected a kernel/);
});
