// `parallelForEach`: its forms, its domains, and where it runs.
import fc from 'fast-check';
import {
  Accelerator,
  array,
  arrayView,
  atomicFetchInc,
  extent,
  f64,
  InvalidComputeDomainError,
  parallelForEach,
  parallelForEachAsync,
  UnsupportedFeatureError,
} from 'tessamp';
import { fails, holds, illTyped, same } from '../../suite/expect.js';
import type { Requirement } from '../../suite/requirement.js';
import { contains, floats, ints, table } from '../data.js';
import { add, anotherView, cpuView, fromTheStart, withAltered } from '../devices.js';
import { refuses } from '../kernels.js';
import { runsTiles } from './coordinates.js';

export const launchRequirements: readonly Requirement[] = [
  {
    id: 'PFE-01',
    statement: 'A launch takes an extent of any rank or a tiled extent of rank 1 to 3, with or without a view first.',
    cases: {
      'eight-forms': async ({ on }) => {
        // A captured array takes the forms without a view to this accelerator.
        const count = array(ints(1), on);
        const kernel = () => [[count, atomicFetchInc], () => atomicFetchInc(count.ref(0))] as const;
        for (const domain of [
          extent(2, 3),
          extent(6).tile(3),
          extent(2, 3).tile(1, 3),
          extent(1, 2, 3).tile(1, 2, 1),
        ]) {
          parallelForEach(on, illTyped(domain), kernel);
          parallelForEach(illTyped(domain), kernel);
        }
        await contains(count, [48]);
      },
      'high-ranks': async ({ on }) => {
        for (const lengths of [[2, 3, 1, 5], [2, 1, 3, 2, 2, 3], table(128, (d) => (d % 60 === 7 ? 2 : 1))]) {
          const out = arrayView(extent(lengths), Int32Array.from(table(extent(lengths).size)));
          add(on, out, 1);
          await contains(
            out,
            table(out.extent.size, (k) => k + 1),
          );
        }
      },
    },
  },
  {
    id: 'PFE-02',
    statement: 'The kernel runs exactly once for each index, in any order, and what it returns is ignored.',
    cases: {
      law: (context) =>
        holds(
          context,
          fc.tuple(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 40 })),
          async (lengths) => {
            const visits = arrayView(extent(lengths), new Int32Array(extent(lengths).size));
            parallelForEach(context.on, visits.extent, () => [
              [visits, atomicFetchInc],
              (i) => atomicFetchInc(visits.ref(i)),
            ]);
            await contains(
              visits,
              table(visits.extent.size, () => 1),
            );
          },
          15,
        ),
    },
  },
  {
    id: 'PFE-03',
    statement: 'The kernel’s argument is an index of the domain’s rank, or a tiled index for a tiled domain.',
    cases: {
      'rank-4': async ({ on }) => {
        const out = arrayView(extent(2, 3, 4, 5), 'i32');
        parallelForEach(on, out.extent, () => [
          [out],
          ([a, b, c, d]) => out.set(a, b, c, d, ((a * 3 + b) * 4 + c) * 5 + d),
        ]);
        await contains(out, table(120));
      },
      mismatched: refuses(['([row, column]) => out.set(row, column)', '(t) => out.set(t.global, 1)']),
    },
  },
  {
    id: 'PFE-04',
    statement: 'A negative length is an `InvalidComputeDomainError` that names the dimension and the length.',
    deviation: 'With a length of zero nothing runs, where C++ AMP throws.',
    cases: {
      lengths: async ({ on }) => {
        const view = ints([1]);
        parallelForEach(on, extent(4, 0), () => [[view], ([row]) => view.set(0, row)]);
        await parallelForEachAsync(on, extent(0).tile(4).pad(), () => [[view], (t) => view.set(t.global, 2)]);
        await contains(view, [1]);
        await fails(
          () => parallelForEach(on, extent(0, -3), () => {}),
          InvalidComputeDomainError,
          /dimension 1\b/,
          /-3/,
        );
        await fails(
          () => parallelForEachAsync(on, extent(-7, -7), () => {}),
          InvalidComputeDomainError,
          /dimension 0\b/,
          /-7/,
        );
      },
    },
  },
  {
    id: 'PFE-05',
    statement:
      'A domain may have 2^32 - 1 work-items. With more, by the true product, it is an `InvalidComputeDomainError`.',
    cases: {
      // Running that many would take minutes on a software device, so the launch is compiled and stopped at dispatch.
      'at-the-limit-is-dispatched': async (context) => {
        const domains: (readonly number[])[] = [];
        await withAltered(
          context,
          () => ({ dispatch: (_, { domain }) => void domains.push(domain) }),
          (on) => parallelForEach(on, extent(65535, 65537), () => {}),
        );
        same(domains, [[65535, 65537]]);
      },
      'over-the-limit': async ({ on }) => {
        for (const domain of [extent(65536, 65536), extent(65537, 65537)]) {
          await fails(() => parallelForEach(on, domain, () => {}), InvalidComputeDomainError);
        }
      },
    },
  },
  {
    id: 'PFE-06',
    statement: 'A tiled length must be a multiple of the tile’s. The error names the first dimension that is not.',
    cases: {
      indivisible: async ({ on }) => {
        const launch = (): void => parallelForEach(on, extent(4, 17, 9).tile(2, 5, 2), () => {});
        await fails(launch, InvalidComputeDomainError, /dimension 1\b/, /\b17\b/, /\b5\b/);
      },
    },
  },
  {
    id: 'PFE-07',
    statement: 'More than 65,535 tiles along a dimension is a launch failure.',
    deviation: 'More tiles work.',
    cases: {
      'first-dimension': (context) => runsTiles(context, 0, 65536),
      'last-dimension': (context) => runsTiles(context, 2, 65537),
    },
  },
  {
    id: 'PFE-08',
    statement: 'A domain is independent of the data’s shape. The work-items that `pad` adds really run.',
    cases: {
      padded: async ({ on }) => {
        const [data, extra] = [arrayView(extent(3, 5), new Int32Array(15)), ints(1)];
        parallelForEach(on, data.extent.tile(2, 4).pad(), () => [
          [data, extra, atomicFetchInc],
          (t) => (data.extent.contains(t) ? data.set(t, 1) : atomicFetchInc(extra.ref(0))),
        ]);
        await contains(
          data,
          table(15, () => 1),
        );
        await contains(extra, [17]);
      },
    },
  },
  {
    id: 'PFE-09',
    statement: 'A launch acts as if it were synchronous: whatever follows it sees all its effects.',
    cases: {
      'ping-pong': async ({ on }) => {
        let [from, to] = [ints(table(9)), ints(9)];
        for (let step = 0; step < 40; step++) {
          parallelForEach(on, to.extent, () => [[from, to], ([k]) => to.set(k, from.get((k + 1) % 9) + 1)]);
          [from, to] = [to, from];
        }
        await contains(
          from,
          table(9, (k) => ((k + 40) % 9) + 40),
        );
      },
    },
  },
  {
    id: 'PFE-10',
    statement: 'Captured values are read at the launch, and a kernel cannot change them.',
    cases: {
      'read-before-the-call-returns': async ({ on }) => {
        const [out, config, lookup] = [ints(1), { step: 1 }, Int32Array.of(100)];
        const launches = table(3).map(() => {
          const launch = parallelForEachAsync(on, out.extent, () => [
            [out, config, lookup],
            (i) => out.set(i, out.get(i) + config.step + lookup[0]!),
          ]);
          config.step *= 2;
          lookup[0]! *= 2;
          return launch;
        });
        await Promise.all(launches);
        await contains(out, [707]);
      },
      'read-only': refuses(['() => { step = 2; }'], { step: 1 }),
    },
  },
  {
    id: 'PFE-11',
    statement:
      'A launch runs on the view that it names, or else on that of its arrays, or else on the default accelerator.',
    cases: {
      precedence: fromTheStart(async (accelerator) => {
        const [on, other] = [accelerator.defaultView, anotherView(accelerator.defaultView)];
        const [view, elsewhere] = [ints(1), array(ints(1), other)];
        Accelerator.setDefault(accelerator);
        const counts = (): number[] => [on, other].map((one) => one.accelerator.statistics.launches);
        add(other, view, 1);
        same(counts(), [0, 1], 'The launches after naming a view');
        parallelForEach(extent(1), () => [[elsewhere], (i) => elsewhere.set(i, 1)]);
        same(counts(), [0, 2], 'The launches after capturing an array');
        await parallelForEachAsync(extent(1), () => [[view], (i) => view.set(i, view.get(i) + 1)]);
        same(counts(), [1, 2], 'The launches after doing neither');
        await contains(view, [2]);
      }),
    },
  },
  {
    id: 'PFE-12',
    statement: 'Capturing an array that lives on another view throws. A view of that array moves instead.',
    cases: {
      'array-or-view': async ({ on }) => {
        const elsewhere = array(ints([1]), anotherView(on));
        await fails(() => add(on, elsewhere, 1), 'invalid-operation');
        add(on, arrayView(elsewhere), 10);
        await contains(elsewhere, [11]);
      },
    },
  },
  {
    id: 'PFE-13',
    statement: 'A launch on the `cpu` accelerator throws, whether it is named or chosen by a captured array.',
    cases: {
      refused: async () => {
        const onCpu = array(ints(1), cpuView());
        await fails(() => parallelForEach(cpuView(), extent(1), () => {}), 'invalid-operation');
        await fails(() => parallelForEach(extent(1), () => [[onCpu], (i) => onCpu.set(i, 1)]), 'invalid-operation');
      },
    },
  },
  {
    id: 'PFE-14',
    statement: 'A kernel that needs what the accelerator lacks, such as `f64`, throws at the launch.',
    cases: {
      'doubles-as-declared': async (context) => {
        const data = floats([1]);
        const launch = (on = context.on): void =>
          parallelForEach(on, data.extent, () => [[data, f64], (i) => data.set(i, f64(data.get(i)) + 2 ** -30 - 1)]);
        await withAltered(
          context,
          ({ capabilities }) => ({ capabilities: { ...capabilities, supportsDoublePrecision: false } }),
          async (on) => {
            await fails(() => launch(on), UnsupportedFeatureError, /double precision/);
          },
        );
        await contains(data, [1]);
        if (!context.capabilities.supportsDoublePrecision) return void (await fails(launch, UnsupportedFeatureError));
        launch();
        await contains(data, [2 ** -30]);
      },
    },
  },
];
