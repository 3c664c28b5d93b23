// The suite must bite: each back end here is a real one with one fault put in.
import { type Body, Builder, type Instruction, rewrite, temp } from '@tessamp/ir';
import { backendOf } from '@tessamp/runtime/internal';
import {
  Accelerator,
  AcceleratorViewRemovedError,
  type Backend,
  openAccelerator,
  UnsupportedFeatureError,
} from 'tessamp';
import { describe, expect, it } from 'vitest';
import { altered } from '../src/cases/devices.js';
import { requirementOf } from '../src/suite/select.js';
import { runInNode } from './harness.js';

type Fault = (real: Backend) => Partial<Backend>;

async function run(fault: Fault, patterns: string[], timeoutSeconds = 120) {
  const open = async () => {
    const real = backendOf(await openAccelerator('wasm', { threads: 1 }));
    return new Accelerator(altered(real, fault(real)));
  };
  return (await runInNode({ name: 'broken', open }, { patterns, timeoutSeconds })).accelerators[0]!.results;
}

async function failedIds(fault: Fault, patterns = ['TILE', 'ATOM', 'VIEW', 'COPY']) {
  const failed = (await run(fault, patterns)).filter(({ status }) => status === 'fail');
  return [...new Set(failed.map(({ id }) => requirementOf(id)))].join(' ');
}

function rewriting(replace: (instruction: Instruction, ir: Builder) => Instruction | Body): Fault {
  return (real) => ({
    compile: (kernel) => {
      const body = rewrite(kernel.body, (instruction) => {
        const ir = new Builder();
        const replacement = replace(instruction, ir);
        return ir.body.concat(replacement);
      });
      return real.compile({ ...kernel, body });
    },
  });
}

/** A back end that holds launches until it is flushed, or asked whether they have ended. */
function holding({ flushes = true, truthful = true }): Fault {
  return (real) => {
    const held: (() => unknown)[] = [];
    const submit = () => held.splice(0).forEach((launch) => launch());
    const end = () => (truthful && submit(), true);
    return {
      flush: () => void (flushes && submit()),
      dispatch(program, launch) {
        held.push(() => real.dispatch(program, { ...launch, background: false }));
        return { settled: async () => void end(), wait: end, cancel() {} };
      },
    };
  };
}

describe('a broken back end fails the right requirements', () => {
  it('none, when the wrapper changes nothing', async () => {
    expect(await failedIds(rewriting((instruction) => instruction))).toBe('');
  });

  it('a barrier that does not wait', async () => {
    const fault = rewriting((step) => (step.kind === 'barrier' ? [] : step));
    // Without its barriers, one kernel of TILE-08 may wait for ever for a flag.
    const patterns = [...[1, 2, 3, 4, 5, 6, 9].map((k) => `TILE-0${k}`), 'VIEW', 'COPY'];
    expect(await failedIds(fault, patterns)).toBe('TILE-01 TILE-02 TILE-03 TILE-04 TILE-05 TILE-09');
  });

  it('a lost atomic update', async () => {
    const fault = rewriting((step, ir) => {
      if (step.kind !== 'atomic' || step.op !== 'add') return step;
      const isLost = ir.op('eq', ir.builtin('global', 0), 12345);
      return { ...step, args: [ir.op('select', isLost, 0, step.args[0]!)] };
    });
    expect(await failedIds(fault)).toBe('ATOM-12');
  });

  it('a stale copy', async () => {
    const written = new Set<unknown>();
    const fault: Fault = (real) => ({
      write: (memory, offset, source) => {
        if (!written.has(memory)) real.write(memory, offset, source);
        written.add(memory);
      },
    });
    const ids = (await failedIds(fault)).split(' ');
    expect(ids).toEqual(expect.arrayContaining(['VIEW-13', 'VIEW-14', 'VIEW-17', 'VIEW-20', 'COPY-01', 'COPY-12']));
    expect(ids.filter((id) => !/^(VIEW|COPY)/.test(id))).toEqual([]);
  });

  it('an unsigned max that compares as signed', async () => {
    const fault = rewriting((step, ir) => {
      if (step.kind !== 'atomic' || step.op !== 'max' || step.access.element !== 'u32') return step;
      const seen = temp('i32');
      ir.emit({
        ...step,
        result: seen,
        access: { ...step.access, element: 'i32' },
        args: [ir.convert(step.args[0]!, 'i32')],
      });
      return step.result ? { kind: 'op', op: 'convert', result: step.result, args: [seen] } : [];
    });
    expect(await failedIds(fault)).toBe('ATOM-10');
  });

  it.each([
    ['none, when it holds work and submits it on time', {}, ''],
    ['a flush that submits nothing', { flushes: false }, 'ACC-16/flush'],
    [
      'work that is said to have ended before it has run',
      { flushes: false, truthful: false },
      'FUT-04/long-enough ACC-16/flush ACC-16/wait ACC-17/marker',
    ],
  ])('%s', async (_, options, expected) => {
    const results = await run(holding(options), ['FUT-04/long-enough', 'ACC-16', 'ACC-17'], expected ? 2 : 120);
    expect(results.flatMap(({ id, status }) => (status === 'fail' ? id : [])).join(' ')).toBe(expected);
  });

  it('accesses that are not checked', async () => {
    const fault = rewriting((step) =>
      step.kind === 'store' ? { ...step, access: { ...step.access, checked: false } } : step,
    );
    expect(await failedIds(fault, ['MEM-01', 'MEM-02', 'MEM-03/write-past-the-end', 'MEM-04'])).toBe('MEM-03');
  });
});

describe('the runner', () => {
  it('calls a case unsupported only by a declared capability', async () => {
    const patterns = ['OP-07/f32', 'OP-07/f64', 'TEXT-05'];
    const modest: Fault = ({ capabilities }) => ({
      capabilities: { ...capabilities, supportsDoublePrecision: false, maxTileSize: 256 },
    });
    expect((await run(modest, patterns)).map(({ status }) => status).join()).toBe(
      'unsupported,pass,pass,pass,unsupported',
    );

    const boastful: Fault = (real) => ({
      compile: (kernel) => {
        if (kernel.doubles) throw new UnsupportedFeatureError('No doubles after all.');
        return real.compile(kernel);
      },
    });
    expect((await run(boastful, ['OP-07/f64']))[0]).toMatchObject({
      status: 'fail',
      message: expect.stringMatching(/after all/),
    });
  });

  it('goes on with a fresh accelerator after a case hangs or loses the device', async () => {
    let opened = 0;
    const fault: Fault = (real) => {
      const hang = () => ({ settled: () => new Promise<void>(() => {}), cancel: () => {} });
      const lose = () => {
        throw new AcceleratorViewRemovedError('Gone.');
      };
      const capabilities = { ...real.capabilities, canBlock: false };
      return [{ capabilities, dispatch: hang }, { dispatch: lose }, {}][opened++]!;
    };
    const results = await run(fault, ['FIELD-03/doubling', 'FIELD-03/murmur-finaliser', 'FIELD-04/signs'], 1);
    expect(results.map(({ message }) => message)).toEqual([
      'No result after 1 s.',
      'AcceleratorViewRemovedError: Gone.',
      undefined,
    ]);
  });
});
