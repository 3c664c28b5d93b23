// Control flow. Neighbouring work-items take different paths, and the same function run as JavaScript is the oracle.
import { parallelForEach } from 'tessamp';
import type { Requirement } from '../../suite/requirement.js';
import { contains, counting, ints, table } from '../data.js';
import { maps, mapsVerbatim } from '../kernels.js';

export const controlRequirements: readonly Requirement[] = [
  {
    id: 'LANG-01',
    statement: '`let`, `const` and `var` have their JavaScript scopes, and an inner name may shadow an outer one.',
    cases: {
      shadowing: maps(counting(), 'i32', (a, b) => {
        let x = a;
        {
          const x = b * 2;
          a += x;
        }
        for (let x = 0; x < 3; x++) a += x;
        x += 100;
        return a * 1000 + x;
      }),
      'var-outlives-its-block': mapsVerbatim(
        counting(),
        'i32',
        '(a, b) => { if (a & 1) { var x = 5; } else x = 7; for (var k = 0; k < b; k++); var x; return x * 100 + k; }',
      ),
      'assigned-after-declaration': maps(counting(), 'i32', (a, b) => {
        let x: number;
        if (a > b) x = a - b;
        else x = b - a;
        return x;
      }),
      'fresh-in-each-iteration': maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        for (let k = 0; k < b; k++) {
          let step = 1;
          if ((a + k) % 3 === 0) step += 10;
          sum += step;
        }
        return sum;
      }),
    },
  },
  {
    id: 'LANG-02',
    statement: 'Each work-item takes its own way through `if`, `else` and `?:`, and only that way has effects.',
    cases: {
      nested: maps(counting(), 'i32', (a, b) => {
        let x = 1;
        if (a % 2 === 0) {
          if (b > 7) x = a + b;
          else if (b > 3) x = a - b;
          x *= 3;
        } else if (a % 3 === 0) x = -a;
        return x;
      }),
      'effects-in-conditional-arms': maps(counting(), 'i32', (a, b) => {
        let [x, y] = [0, 0];
        const z = a % 3 === 0 ? x++ : b > 8 ? (y += 5) : (x -= 2);
        return x * 10000 + y * 100 + z;
      }),
      'condition-changed-in-its-branch': maps(counting(), 'i32', (a, b) => {
        let odd = a % 2 === 1;
        if (odd) {
          odd = false;
          b += 100;
        } else b += 1000;
        return odd ? -1 : b;
      }),
      'uniform-inside-divergent': async ({ on }) => {
        for (const mode of [0, 1]) {
          const out = ints(37);
          parallelForEach(on, out.extent, () => [
            [out, mode],
            ([k]) => {
              let x = 1;
              if (k % 3 === 0) {
                if (mode === 1) x = 2;
                else x = 3;
              }
              out.set(k, x);
            },
          ]);
          await contains(
            out,
            table(37, (k) => (k % 3 === 0 ? 3 - mode : 1)),
          );
        }
      },
    },
  },
  {
    id: 'LANG-03',
    statement: '`for`, `while` and `do` loops run as many times as each work-item needs, which may be none.',
    cases: {
      for: maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        for (let k = b; k < a; k += 3) sum += k;
        return sum;
      }),
      while: maps(counting(), 'i32', (a) => {
        let steps = 0;
        while (a > 1) {
          a = a & 1 ? 3 * a + 1 : a >> 1;
          steps++;
        }
        return steps;
      }),
      do: maps(counting(), 'i32', (a, b) => {
        do {
          b = b * 2 + 1;
          a -= 20;
        } while (a > 0);
        return b;
      }),
      'counter-read-after-the-loop': maps(counting(), 'i32', (a) => {
        let k = 0;
        for (; k * k < a;) k++;
        return k;
      }),
      nested: maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        for (let i = 0; i < a % 5; i++) for (let j = b; j > i; j -= 2) for (let k = 0; k < 2; k++) sum += i * j + k;
        return sum;
      }),
      'rotating-variables': maps(counting(), 'i32', (a, b) => {
        let c = 1;
        for (let k = a % 7; k > 0; k--) {
          const first = a;
          a = b;
          b = c;
          c = first;
        }
        return a * 65536 + b * 256 + c;
      }),
      'effects-in-the-test': maps(counting(), 'i32', (a, b) => {
        while (b-- > 0 && (a += 3) < 100);
        return a * 100 + b;
      }),
    },
  },
  {
    id: 'LANG-04',
    statement: '`break` and `continue` act on the nearest loop, for the work-item that reaches them.',
    cases: {
      for: maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        for (let k = 0; k < 20; k++) {
          if ((k + a) % 3 === 0) continue;
          if (k > b) break;
          sum += k;
        }
        return sum;
      }),
      'continue-in-do': maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        do {
          if ((a + b) & 1) continue;
          sum += b;
        } while (--b > 0);
        return sum;
      }),
      'endless-loop-with-two-exits': maps(counting(), 'i32', (a, b) => {
        let k = 0;
        for (;;) {
          if (++k > b) {
            k += 100;
            break;
          }
          if ((a + k) % 7 === 0) break;
        }
        return k;
      }),
      'inner-loop-only': maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        for (let i = 0; i < 4; i++) {
          for (let j = 0; j < 8; j++) {
            if (j + i > b) break;
            if ((a >> j) & 1) continue;
            sum += j;
          }
          sum += 100;
        }
        return sum;
      }),
    },
  },
  {
    id: 'LANG-05',
    statement: 'A labelled `break` or `continue` reaches the loop or block that it names.',
    cases: {
      loops: maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        outer: for (let i = 0; i < 6; i++) {
          middle: for (let j = 0; j < 5; j++) {
            for (let k = 0; k < 3; k++) {
              if (i * j + k > b + 3) break outer;
              if ((a + j + k) % 7 === 0) continue outer;
              if ((a + k) % 5 === 0) continue middle;
              sum += 1;
            }
            sum += 100;
          }
          sum += 10000;
        }
        return sum;
      }),
      block: maps(counting(), 'i32', (a, b) => {
        found: {
          for (let k = 2; k < b; k++) if (a % k === 0) break found;
          a = -a;
        }
        return a;
      }),
    },
  },
  {
    id: 'LANG-06',
    statement: '`switch` compares strictly, falls through, and takes `default` wherever it stands.',
    cases: {
      'fall-through': mapsVerbatim(
        counting(),
        'i32',
        `(a, b) => {
          let x = 0;
          switch (a % 7) {
            case 0: x += 1;
            case 1: case 2: x += 10; break;
            default: x += 100;
            case 5: x += 1000; if (b > 7) break;
            case 6: x += 10000;
          }
          return x;
        }`,
      ),
      'inside-a-loop': maps(counting(), 'i32', (a, b) => {
        let sum = 0;
        for (let k = 0; k < b; k++) {
          switch ((a + k) % 9) {
            case 0:
              continue;
            case 1:
              break;
            case 8:
              return -sum;
            default:
              sum += k;
          }
          sum += 100;
        }
        return sum;
      }),
      'computed-labels': maps(counting(), 'i32', (a, b) => {
        let tested = 0;
        switch (a % 16) {
          case b + tested++:
            return 10 + tested;
          case 2 * ++tested:
            return 20 + tested;
        }
        return tested;
      }),
    },
  },
  {
    id: 'LANG-07',
    statement: '`return` ends the helper or the work-item that reaches it, from any depth, and nothing else.',
    cases: {
      'from-nested-loops': maps(counting(), 'i32', (a) => {
        for (let i = 2; i < 12; i++) for (let j = i; j < 12; j++) if (i * j === a) return i * 100 + j;
        return -1;
      }),
      'helper-called-in-a-loop': maps(counting(), 'i32', (a, b) => {
        const firstFactor = (n: number): number => {
          for (let k = 2; k * k <= n; k++) if (n % k === 0) return k;
          return n;
        };
        let sum = 0;
        for (let k = 0; k < b; k++) sum += firstFactor(a + k);
        return sum;
      }),
      'from-the-kernel': async ({ on }) => {
        const out = ints(table(45, () => -1));
        parallelForEach(on, out.extent, () => [
          [out],
          ([k]) => {
            if (k % 5 === 0) return;
            for (let step = 0; step < 3; step++) {
              out.set(k, step);
              if (k % 4 === step) return;
            }
            out.set(k, 9);
          },
        ]);
        await contains(
          out,
          table(45, (k) => (k % 5 === 0 ? -1 : k % 4 === 3 ? 9 : k % 4)),
        );
      },
    },
  },
  {
    id: 'LANG-08',
    statement:
      'Operands and arguments are evaluated left to right, and `&&`, `||` and `??` skip what they do not need.',
    cases: {
      order: maps(counting(), 'i32', (a, b) => {
        const digits = (x: number, y: number, z: number): number => x * 10000 + y * 100 + z;
        a += a++ + (a = 3) * a;
        return a + digits(b++, b, (b *= 2)) * 200 + b;
      }),
      'short-circuit': maps(counting(), 'i32', (a, b) => {
        let seen = 0;
        const note = (bit: number, value: boolean): boolean => {
          seen |= bit;
          return value;
        };
        const result = (note(2, a % 2 === 0) && note(4, b > 5)) || (note(8, a % 3 === 0) && !note(16, b > 10));
        return seen + (result ? 1 : 0);
      }),
      'values-of-logical-operators': mapsVerbatim(
        counting(),
        'i32',
        '(a, b) => { let x = a % 3, y = b & 1; const z = (x && b) || 7; x ||= 5; y &&= a; return z + x * 16 + y * 128 + (x ?? 9); }',
      ),
      'booleans-as-numbers': mapsVerbatim(
        counting(),
        'i32',
        '(a, b) => (a > b) + (a < 9) * 2 + ((a == b) << 2) - !b + +(a != 3)',
      ),
    },
  },
];
