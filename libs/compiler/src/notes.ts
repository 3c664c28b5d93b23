// What `explain` says of a kernel's numbers: which values were widened or are checked, and why.
import { type Kernel, locate, type Position } from '@tessamp/ir';
import type { ComputedNode } from './frontend/graph.js';
import { FRACTION, magnitude, NOT_FINITE } from './numbers/intervals.js';
import type { Numbers } from './numbers/numbers.js';
import type { Guards } from './numbers/ranges.js';

export interface Note {
  readonly position: Position;
  readonly text: string;
}

const MAX_NOTES_OF_A_KIND = 8;
const MAX_EXCERPT = 48;

function whyWide(numbers: Numbers, node: ComputedNode): string {
  const range = numbers.rangeOf({ node });
  if (range.may & FRACTION) return 'it may be a quotient or a power that is not whole';
  const size = magnitude(range);
  if (size >= 2 ** 31) return size < 2 ** 64 ? `it may reach 2^${Math.ceil(Math.log2(size))}` : 'nothing bounds it';
  return range.may & NOT_FINITE ? 'it may be infinite or NaN' : 'it is computed from a wider value, or may be -0';
}

/** The first thing that needs binary64, for an accelerator that has none. */
export function whyDoubles(numbers: Numbers, doubles: ReadonlySet<ComputedNode>): Kernel['doubles'] {
  const node = numbers.graph.nodes.find((candidate) => doubles.has(candidate));
  if (!node) return undefined;
  const asker = [...numbers.widths.reasons].find(([fraction]) => doubles.has(fraction))?.[1];
  let reason = 'it computes with f64';
  if (node.op === 'call') reason = `it calls \`${node.callee.id}\`, which computes with f64`;
  else if ('place' in node) reason = `\`${node.place.name}\` holds f64 elements`;
  else if (numbers.widths.wide.has(node)) reason = `a fraction is binary64, because ${asker}`;
  else if (numbers.kinds.carries(node) && numbers.isWhole(node))
    reason = `a whole number needs it, because ${whyWide(numbers, node)}`;
  return { reason, position: node.position };
}

export function describeNumbers(
  numbers: Numbers,
  wide: ReadonlyMap<ComputedNode, 'f64' | 'pair'>,
  doubles: ReadonlySet<ComputedNode>,
  guards: Guards | undefined,
): Note[] {
  const kinds: ((node: ComputedNode) => string | false | undefined)[] = [
    (node) => {
      const form = wide.get(node) === 'f64' ? 'in binary64' : 'in two 32-bit words';
      return (
        wide.has(node) && node.op !== 'phi' && `is a whole number computed ${form}, because ${whyWide(numbers, node)}`
      );
    },
    (node) => {
      const reason = numbers.widths.reasons.get(node);
      const isQuotient = numbers.kinds.isQuotient(node) && doubles.has(node);
      if (reason && doubles.has(node)) return `is a fraction computed in binary64, because ${reason}`;
      return (
        isQuotient &&
        !numbers.widths.wide.has(node) &&
        'is computed in binary64 where it is compared or made an integer'
      );
    },
    (node) => {
      const limit = guards?.get(node);
      const subject = limit
        ? `${node.op === 'phi' ? 'has a variable that is' : 'is'} checked to be within 2^${Math.log2(limit)}`
        : 'is checked for a zero divisor';
      return (
        limit !== undefined &&
        `${subject}, so that 32 bits suffice; a work-item that fails the check is redone in binary64`
      );
    },
  ];
  return kinds.flatMap((describe) =>
    numbers.graph.nodes
      .flatMap((node) => {
        const text = describe(node);
        return text ? [{ position: node.position, text }] : [];
      })
      .slice(0, MAX_NOTES_OF_A_KIND),
  );
}

export function formatNote({ position, text }: Note): string {
  const spelling = position.source.text.slice(position.start, position.end).replace(/\s+/g, ' ');
  const excerpt = spelling.length > MAX_EXCERPT ? `${spelling.slice(0, MAX_EXCERPT)}…` : spelling;
  return `\`${excerpt}\` (line ${locate(position).line}) ${text}.`;
}
