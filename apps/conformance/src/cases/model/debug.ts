// The debug functions.
import {
  arrayView,
  direct3dAbort,
  direct3dErrorf,
  direct3dPrintf,
  extent,
  KernelError,
  parallelForEach,
  parallelForEachAsync,
} from 'tessamp';
import { fails, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, floats, ints, table, UINT_MAX } from '../data.js';
import { kernelOf, refuses } from '../kernels.js';

export const debugRequirements: readonly Requirement[] = [
  {
    id: 'DBG-01',
    statement: '`direct3dPrintf` prints in the style of C, once for each call, before the kernel is seen to end.',
    cases: {
      'once-for-each-call': async ({ on, printed }) => {
        await parallelForEachAsync(on, extent(9), () => [
          [direct3dPrintf],
          ([k]) => {
            for (let n = 0; n < k % 3; n++) direct3dPrintf('%d.%d', k, n);
          },
        ]);
        same([...printed].sort(), ['1.0', '2.0', '2.1', '4.0', '5.0', '5.1', '7.0', '8.0', '8.1']);
      },
      conversions: async ({ on, printed }) => {
        const [signed, unsigned, real] = [ints([-16777217]), arrayView(Uint32Array.of(UINT_MAX)), floats([-2.75])];
        await parallelForEachAsync(on, extent(1), () => [
          [signed, unsigned, real, direct3dPrintf],
          (i) => direct3dPrintf('%d %u %x %7.3f 100%%\n', signed.get(i), unsigned.get(i), unsigned.get(i), real.get(i)),
        ]);
        same(printed, ['-16777217 4294967295 ffffffff  -2.750 100%\n']);
      },
      'format-is-only-text': async ({ on, printed }) => {
        const format = '"\'`${1}*/ }); \\ <b>é';
        await parallelForEachAsync(
          on,
          extent(1),
          kernelOf(`() => direct3dPrintf(${JSON.stringify(format)})`, { direct3dPrintf }),
        );
        same(printed, [format]);
      },
    },
  },
  {
    id: 'DBG-02',
    statement: '`direct3dErrorf` prints too, and fails the launch with the formatted text as its message.',
    cases: {
      message: async ({ on, printed }) => {
        const launch = (): unknown =>
          parallelForEachAsync(on, extent(50), () => [
            [direct3dErrorf],
            ([k]) => void (k === 41 && direct3dErrorf('bad %d', k)),
          ]);
        same([(await fails(launch, 'errorf')).message, printed], ['bad 41', ['bad 41']]);
      },
    },
  },
  {
    id: 'DBG-03',
    statement: '`direct3dAbort` ends its work-item and fails the launch with the documented message.',
    cases: {
      'ends-the-work-item': async ({ on, printed }) => {
        const launch = (): unknown =>
          parallelForEachAsync(on, extent(20), () => [
            [direct3dAbort, direct3dPrintf],
            ([k]) => {
              while (k === 13) {
                direct3dAbort();
                direct3dPrintf('still running');
              }
            },
          ]);
        same(
          [(await fails(launch, 'abort')).message, printed],
          ['Reference Rasterizer: Shader abort instruction hit', []],
        );
      },
      'before-a-barrier': async ({ on }) => {
        const launch = (): unknown =>
          parallelForEachAsync(on, extent(16).tile(8), () => [
            [direct3dAbort],
            (t) => {
              if (t.global[0] === 11) direct3dAbort();
              t.barrier.wait();
            },
          ]);
        await fails(launch, 'abort');
      },
    },
  },
  {
    id: 'DBG-04',
    statement: 'These failures surface at the launch or by the next synchronisation, and later work is unharmed.',
    cases: {
      'by-the-next-synchronisation': async ({ on }) => {
        const attempt = async (bad: number): Promise<void> => {
          const out = ints(4);
          parallelForEach(on, out.extent, () => [
            [out, bad, direct3dAbort],
            ([k]) => (k === bad ? direct3dAbort() : out.set(k, k)),
          ]);
          await contains(out, table(4));
        };
        await fails(() => attempt(2), KernelError);
        await attempt(-1);
      },
    },
  },
  {
    id: 'DBG-05',
    statement:
      'The debug functions work on the reference device in debug builds, with up to seven arguments that match the format.',
    deviation: 'They always work, on every accelerator, with any number of arguments.',
    cases: {
      'eight-values': async ({ on, printed }) => {
        await parallelForEachAsync(on, extent(1), () => [
          [direct3dPrintf],
          ([k]) => direct3dPrintf('%d%d%d%d%d%d%d%d', k, k + 1, 2, 3, 4, 5, 6, k + 7),
        ]);
        same(printed, ['01234567']);
      },
      'mismatched-format': refuses(["([k]) => direct3dPrintf('%d %d', k)", "([k]) => direct3dPrintf('%s', k)"], {
        direct3dPrintf,
      }),
    },
  },
];
