// Indices and extents inside a kernel.
import { arithmetic, bitwise, every, product, wholeNumber } from '../arithmetic.js';
import { toNumber, withinBounds } from '../coercions.js';
import type { Context } from '../context.js';
import { constantNode, type Node } from '../graph.js';
import { boolean, type Coordinates, coordinates, isScalar, number, type Term } from '../terms.js';
import { componentsOf, expectCount } from './arguments.js';

const OPERATIONS = { add: 'add', sub: 'sub', mul: 'mul', div: 'div', mod: 'rem' } as const;

export function coordinatesMember(cx: Context, self: Coordinates, key: string): Term | undefined {
  const { type, components, tile } = self;
  const rank = components.length;
  const method = (call: (args: readonly Term[]) => Term): Term => cx.builtin(`the method \`${key}\``, call);
  const integer = (node: Node): Node => bitwise(cx, '|', node, constantNode(0));
  switch (key) {
    case 'rank':
    case 'length':
      return number(rank);
    case 'equals':
      return method((args) => {
        const other = componentsOf(cx, args, key, rank);
        return boolean(
          every(
            cx,
            components.map((component, d) => arithmetic(cx, 'eq', component, other[d]!)),
          ),
        );
      });
    case 'add':
    case 'sub':
    case 'mul':
    case 'div':
    case 'mod':
      return method((args) => {
        expectCount(cx, key, args, 1);
        const byComponent = (key === 'add' || key === 'sub') && !isScalar(args[0]!);
        const operands = byComponent
          ? componentsOf(cx, args, key, rank)
          : [wholeNumber(cx, toNumber(cx, args[0]!), key)];
        const results = components.map((own, d) =>
          integer(arithmetic(cx, OPERATIONS[key], own, operands[d] ?? operands[0]!)),
        );
        return coordinates(type === 'index' ? type : 'extent', results);
      });
  }
  if (type === 'index') return undefined;
  switch (key) {
    case 'size':
      return number(product(cx, components));
    case 'origin':
      return coordinates(
        'index',
        components.map(() => constantNode(0)),
      );
    case 'contains':
      return method((args) => boolean(withinBounds(cx, componentsOf(cx, args, key, rank), components)));
    case 'tile':
      return method((args) => coordinates('tiledExtent', components, componentsOf(cx, args, key, rank)));
  }
  if (type === 'extent') return undefined;
  if (key === 'tileExtent') return coordinates('extent', tile);
  if (key !== 'pad' && key !== 'truncate') return undefined;
  return method(() => {
    const tiles = (d: number): Node =>
      arithmetic(cx, key === 'pad' ? 'ceil' : 'trunc', arithmetic(cx, 'div', components[d]!, tile[d]!));
    return coordinates(
      type,
      tile.map((length, d) => integer(arithmetic(cx, 'mul', tiles(d), length))),
      tile,
    );
  });
}
