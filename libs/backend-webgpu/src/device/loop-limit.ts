// Finds out whether a driver ends loops early. Older versions of Mesa's software driver allow all of an invocation's
// loops 65,535 passes between them, and after that run each loop's body once, with no sign that they did.
import { READBACK_USAGE, ARRAY_USAGE } from './memory.js';
import { describeDevice } from './open.js';

export const MESA_LOOP_LIMIT = 65_535;
const PASSES = MESA_LOOP_LIMIT + 2;
const MAP_MODE_READ = 1;

// The step comes from memory, so that no compiler can work the count out.
const COUNTER = `@group(0) @binding(0) var<storage, read_write> count: u32;
@compute @workgroup_size(1) fn main() {
  let zero = count;
  var passes = 0u;
  loop {
    passes = (passes + 1u) ^ zero;
    if passes >= ${PASSES}u { break; }
  }
  count = passes;
}`;

export async function cutsLoops(device: GPUDevice): Promise<boolean> {
  // A browser may hide the adapter's name. Hardware that gives its own has no such limit.
  if (device.adapterInfo.vendor && !describeDevice(device).isEmulated) return false;
  const [count, readback] = [ARRAY_USAGE, READBACK_USAGE].map((usage) => device.createBuffer({ size: 4, usage })) as [
    GPUBuffer,
    GPUBuffer,
  ];
  try {
    const compute = { module: device.createShaderModule({ code: COUNTER }) };
    const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute });
    const entries = [{ binding: 0, resource: { buffer: count } }];
    const commands = device.createCommandEncoder();
    const pass = commands.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(1);
    pass.end();
    commands.copyBufferToBuffer(count, 0, readback, 0, 4);
    device.queue.submit([commands.finish()]);
    await readback.mapAsync(MAP_MODE_READ);
    return new Uint32Array(readback.getMappedRange())[0] !== PASSES;
  } catch {
    // The first launch reports what is wrong with the device, and watching its loops is never wrong.
    return true;
  } finally {
    count.destroy();
    readback.destroy();
  }
}
