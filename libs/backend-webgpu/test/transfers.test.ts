// The back end's own interface against a plain array: bytes at any offset, in the order that they were asked for.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { WebgpuBackend } from '../src/backend.js';
import { openDevice } from '../src/device/open.js';
import { describeOnDevice } from './support.js';

const step = fc.record({
  kind: fc.constantFrom('write', 'read', 'copy', 'renew', 'flush', 'pause'),
  target: fc.nat(1),
  source: fc.nat(1),
  marks: fc.noBias(fc.tuple(fc.nat(), fc.nat(), fc.nat())),
});

describeOnDevice('transfers', () => {
  it('move any range of bytes, in order', async () => {
    const backend = new WebgpuBackend(await openDevice(), false);
    const sizes = fc.oneof(fc.integer({ min: 1, max: 40 }), fc.constant(200_003));
    const property = fc.asyncProperty(sizes, fc.array(step, { minLength: 10, maxLength: 30 }), async (size, steps) => {
      const models = [new Uint8Array(size), new Uint8Array(size)];
      const fresh = (k: number) => {
        const memory = backend.allocate(size);
        backend.write(memory, 0, models[k]!.fill(k));
        return memory;
      };
      const memories = [fresh(0), fresh(1)];
      const checks: Promise<boolean>[] = [];
      const read = (k: number, offset: number, length: number) => {
        const [actual, expected] = [new Uint8Array(length), models[k]!.slice(offset, offset + length)];
        checks.push(backend.read(memories[k]!, offset, actual).then(() => Buffer.compare(actual, expected) === 0));
      };
      for (const { kind, target, source, marks } of steps) {
        const length = marks[0] % (size + 1);
        const [to, from] = [marks[1] % (size - length + 1), marks[2] % (size - length + 1)];
        if (kind === 'write') {
          const data = new Uint8Array(length).map((_, k) => k * 7 + marks[2]);
          models[target]!.set(data, to);
          backend.write(memories[target]!, to, data);
          data.fill(0);
        } else if (kind === 'copy' && (source !== target || Math.abs(to - from) >= length)) {
          models[target]!.set(models[source]!.slice(from, from + length), to);
          backend.copy(memories[source]!, from, memories[target]!, to, length);
        } else if (kind === 'renew') {
          backend.free(memories[target]!);
          memories[target] = fresh(target);
        } else if (kind === 'read') read(target, to, length);
        else if (kind === 'flush') backend.flush();
        else await checks.at(-1);
      }
      memories.forEach((memory, k) => (read(k, 0, size), backend.free(memory)));
      expect(await Promise.all(checks)).not.toContain(false);
    });
    await fc.assert(property, { numRuns: 100 });
  });
});
