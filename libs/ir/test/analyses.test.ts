import { type Instruction, parse, walk } from '@tessamp/ir';
import { analyseDivergence, analyseLoop, definitionsOf, strideOf } from '@tessamp/ir/internal';
import { describe, expect, test } from 'vitest';

function read(text: string) {
  const head = 'tile #t i32 [8] kernel rank 1 tile [8] buffers 1';
  const { body } = parse(
    `${head} { %l:i32 = builtin local 0  %t:i32 = builtin tile 0  %some:bool = lt %l, 3  %all:bool = lt %t, 3 ${text} }`,
  );
  const lines: Instruction[] = [];
  walk(body, (line) => lines.push(line));
  return { body, find: (kind) => lines.findLast((line) => line.kind === kind) };
}

describe('divergence', () => {
  const shader = { varies: (line) => line.kind === 'load', uniform: new Set() };
  // The step of the last variable read: in a tile, across lanes, and as a shader compiler sees it.
  test.each([
    ['%a:i32 = mul %l, 4  %b:i32 = sub %t, %a  set $v, %b', [NaN, -4, NaN]],
    ['set $v, 0  if %all { set $v, %t }', [0, 0, 0]],
    ['set $v, 0  if %some { set $v, 1 }', [NaN, NaN, NaN]],
    ['if %some { set $v, 1  %in:i32 = get $v }  set $v, 2', [0, 0, NaN]],
    ['loop L { set $v, 1  if %some { break L }  set $v, 2  break L }', [NaN, NaN, NaN]],
    ['store 1, i32 #t[%l] within [8]  %a:i32 = load i32 #t[0] within [8]  set $v, %a', [NaN, 0, NaN]],
    ['store 1, i32 #t[%l] within [8]  barrier tile  %a:i32 = load i32 #t[0] within [8]  set $v, %a', [0, 0, NaN]],
    ['store 1, i32 #t[%l] within [8]  barrier global  %a:i32 = load i32 #t[0] within [8]  set $v, %a', [NaN, 0, NaN]],
    ['%a:i32 = atomic add(1) i32 global0[0] within [1]  set $v, %a', [NaN, NaN, NaN]],
  ])('%s', (text, steps) => {
    const { body, find } = read(`${text}  %v:i32 = get $v`);
    const groups = [{}, { along: 0 }, { shader }];
    expect(groups.map((group) => analyseDivergence(body, group).stepOf(find('get').result))).toEqual(steps);
  });

  test.each([
    ['if %all { barrier all }', false],
    ['if %some { barrier all }', true],
    ['block L { barrier all  if %some { break L } }', false],
    ['block L { if %some { break L }  barrier all }', true],
    ['block L { if %some { break L } }  barrier all', false],
    ['loop L { barrier all  if %some { break L } }', true],
    ['block Lout { loop L { if %all { break L }  barrier all  if %some { break Lout } } }', true],
    ['block Lout { block L { if %all { break Lout }  if %some { break L } }  barrier all }', false],
  ])('a tile is parted at the barrier in %s: %s', (text, isParted) => {
    const { body, find } = read(text);
    expect(analyseDivergence(body).divergenceAt(find('barrier')) !== undefined).toBe(isParted);
  });
});

test.each([
  ['%n:i32 = add %k, 2  set $k, %n', 2],
  ['%n:i32 = add %k, 2  if %all { set $k, %n }', undefined],
  ['%n:i32 = add %k, 2  set $k, %n  if %all { set $k, 0 }', undefined],
  ['%n:i32 = add %t, 2  set $k, %n', undefined],
  ['%n:i32 = shl %k, 2  set $k, %n', undefined],
])('the stride of a loop with %s is %s, after its test or inside it', (update, stride) => {
  for (const rest of [`{} else { break L } ${update}`, `{ ${update} } else { break L }`]) {
    const { body, find } = read(`loop L { %k:i32 = get $k  %c:bool = lt %k, 9  if %c ${rest} }`);
    const { exit, inductions, variableOf } = analyseLoop(find('loop'), definitionsOf(body));
    expect(strideOf(inductions.get(variableOf(exit.test.args[0])))).toBe(stride);
  }
});
