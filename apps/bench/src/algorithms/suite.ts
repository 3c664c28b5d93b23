// Times @tessamp/algorithms beside what a program would do without it: a plain loop, or another library.
import { Accelerator, type AcceleratorName, ampUninitialize, openAccelerator } from 'tessamp';
import { worksInPlace } from '../contenders.js';
import { Inputs } from '../inputs.js';
import { BASELINE, type Session, type Suite } from '../suite.js';
import { fastest } from '../timing.js';
import type { Case, Peer } from './case.js';
import { JOBS } from './jobs.js';
import { PRIMITIVES } from './primitives.js';
import { PRODUCTS } from './products.js';

const CASES: Readonly<Record<string, Case>> = { ...PRIMITIVES, ...JOBS, ...PRODUCTS };

async function runCase(workload: string, session: Session): Promise<void> {
  const { tolerance, calls = 1, prepare } = CASES[workload]!;
  const { javascript, tessamp, peers = {} } = prepare(new Inputs());
  await javascript.run();
  const expected = await javascript.checksum();

  async function time(contender: string, make: Peer): Promise<void> {
    const entry = session.wants(contender) && (await make(session));
    if (!entry) return;
    const { run, checksum, data = [] } = entry;
    // A short call is timed many times over, since the clock and an `await` would cost as much as it does.
    const repeat = async (): Promise<void> => {
      for (let k = 0; k < calls; k++) {
        const pending = run();
        if (pending instanceof Promise) await pending;
      }
    };
    const ms = (await fastest(repeat, session.budget)) / calls;
    const found = await checksum();
    for (const held of data) held.dispose();
    session.report({ workload, contender, ms, checksum: found });
    if (Math.abs(found - expected) <= tolerance * expected) return;
    session.fail(`${workload} on ${contender}: expected the checksum ${expected}, got ${found}.`);
  }

  await time(BASELINE, () => javascript);
  for (const name of session.accelerators) {
    // Views go to the default accelerator, which can be chosen only once for each start of the runtime.
    ampUninitialize();
    const accelerator = await openAccelerator(name as AcceleratorName);
    Accelerator.setDefault(accelerator);
    const view = accelerator.defaultView;
    // In place, the call that takes typed arrays is the plain one.
    const { '-copies': onTypedArrays = tessamp[''], ...others } = tessamp;
    for (const [suffix, make] of Object.entries(worksInPlace(view) ? { ...others, '': onTypedArrays } : tessamp)) {
      if (!make || (suffix === '-sync' && !accelerator.capabilities.canBlock)) continue;
      await time(`tessamp-${name}${suffix}`, () => make(view));
    }
  }
  ampUninitialize();
  for (const [name, make] of Object.entries(peers)) if (make) await time(name, make);
}

export const algorithmsSuite: Suite = {
  name: 'algorithms',
  title: 'The algorithms library',
  workloads: /*#__PURE__*/ Object.keys(CASES),
  async run(workloads, session) {
    for (const workload of workloads) await runCase(workload, session);
  },
};
