// Runs IR on a back end, with no front end or runtime in between.
import type { Kernel } from '@tessamp/ir';
import { setDebugSink } from '@tessamp/lang';
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import type { Backend } from '@tessamp/runtime';

export const LENGTH = 256;

export interface Setup {
  domain: number[];
  parameters: number[];
  /** The contents of each buffer, as elements of one type. */
  buffers: number[][];
  element: 'i32' | 'f32' | 'f64';
}

/** What the launch leaves in its buffers and prints, or the message that it fails with. */
export async function run(backend: Backend, kernel: Kernel, { domain, parameters, buffers, element }: Setup) {
  const data = kernel.buffers.map((_, k) => new ELEMENT_ARRAYS[element](buffers[k]!));
  const memories = data.map(({ buffer }) => backend.allocate(buffer.byteLength));
  data.forEach(({ buffer }, k) => backend.write(memories[k], 0, new Uint8Array(buffer)));
  const printed: string[] = [];
  const outer = setDebugSink((text) => printed.push(text));
  try {
    const program = backend.compile(kernel);
    await backend.dispatch(program, { domain, parameters, buffers: memories, background: false })?.settled();
    for (const [k, { buffer }] of data.entries()) await backend.read(memories[k], 0, new Uint8Array(buffer));
    return { buffers: data.map((elements) => [...elements]), printed: printed.sort() };
  } catch (error) {
    if ((error as Error).name !== 'KernelError') throw error;
    // The reference accelerator adds which work-item it was.
    return { failure: (error as Error).message.replace(/\nWork-item .*$/, '') };
  } finally {
    setDebugSink(outer);
    memories.forEach((memory) => backend.free(memory));
  }
}
