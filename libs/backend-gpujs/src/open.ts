// Chooses a mode, by trying it: gpu.js says that a mode is supported where it would only fall back to another.
import { AmpError } from '@tessamp/lang';
import { Device, gpuClass, modeOf, plainCode } from './device.js';
import { type Dialect, type GpujsMode, MODES } from './dialect.js';

export interface Opened {
  readonly device: Device;
  readonly dialect: Dialect;
  readonly description: string;
  readonly isEmulated: boolean;
}

/** Mesa's software renderer ends a thread's loops after this many iterations, and so may any WebGL 1 driver. */
const LOOP_LIMIT = 65535;
/** A little below it leaves room for the loops that stand for blocks. */
const SAFE_LOOP_LIMIT = 65000;

const SOFTWARE_RENDERERS = /swiftshader|llvmpipe|softpipe|lavapipe|software|basic render/i;

const REMEDIES: Readonly<Record<GpujsMode, string>> = {
  webgl2: 'It needs a browser with WebGL 2 and float textures.',
  webgl: 'It needs a browser with WebGL and float textures.',
  headlessgl: 'It needs the `gl` package built, and a display such as `xvfb-run` gives.',
  webasm: 'It needs WebAssembly.',
  cpu: 'It needs `new Function` to be allowed.',
};

export function openBest(mode: string | undefined, gpu: object | undefined): Opened {
  const own = gpu === undefined ? undefined : modeOf(Object(gpu) as object);
  if (gpu !== undefined && own === undefined)
    throw new AmpError("Expected `gpu` to be an instance of gpu.js's `GPU`, in a mode other than dev or async.");
  if ((own ?? mode) === 'webgpu') {
    throw new AmpError(
      "gpu.js's webgpu mode is not supported. Use the `webgpu` accelerator for that device.",
      'accelerator-unavailable',
    );
  }
  const wanted = MODES.filter((one) => mode === undefined || mode === one || (mode === 'gpu' && one.includes('gl')));
  if (wanted.length === 0)
    throw new AmpError(`Expected \`mode\` to be one of gpu, ${MODES.join(', ')}, but got ${String(mode)}.`);
  const candidates = wanted.filter((one) => own === undefined || one === own);
  if (candidates.length === 0)
    throw new AmpError(`The mode ${mode} was asked for, but the given \`GPU\` instance is in mode ${own}.`);
  // No mode can work without the library.
  if (!gpu) gpuClass();
  const failures: unknown[] = [];
  for (const candidate of candidates) {
    try {
      return open(candidate, gpu);
    } catch (error) {
      failures.push(error);
    }
  }
  const lines = candidates.map(
    (one, k) => `gpu.js's ${one} mode does not work here. ${REMEDIES[one]} (${String(failures[k])})`,
  );
  const cause = failures.length === 1 ? failures[0] : new AggregateError(failures);
  if (mode !== undefined) lines.push('Leave `mode` out to take the best one that works.');
  throw new AmpError(lines.join('\n'), 'accelerator-unavailable', { cause });
}

function open(mode: GpujsMode, gpu: object | undefined): Opened {
  const device = new Device(mode, gpu);
  try {
    const { gl } = device;
    const isGl = gl !== undefined;
    const probe = device.upload(Float32Array.of(2 ** 24 - 2));
    const [sum] = device.compute(plainCode('function (cells) { return cells[0] + 1; }'), [probe], [1]);
    if ('release' in probe) probe.release();
    if (sum !== 2 ** 24 - 1) throw new Error(`Its floats have fewer than 24 bits: 16777214 + 1 gave ${sum}.`);
    const isMesa = isGl && cutsLoops(device);
    const loopLimit = isMesa || (isGl && mode !== 'webgl2') ? SAFE_LOOP_LIMIT : Infinity;
    // gpu.js itself uses two of the first sixteen texture units.
    const maxArrays = gl ? Math.min(16, gl.getParameter(gl.MAX_TEXTURE_IMAGE_UNITS) as number) - 2 : Infinity;
    const renderer = gl ? rendererOf(gl) : 'the CPU';
    return {
      device,
      dialect: { mode, isGl, loopLimit, maxArrays },
      description: `gpu.js in ${mode} mode, on ${renderer}`,
      // The `gl` package hides the driver's name.
      isEmulated: !isGl || SOFTWARE_RENDERERS.test(renderer) || (mode === 'headlessgl' && isMesa),
    };
  } catch (error) {
    device.close();
    throw error;
  }
}

function cutsLoops(device: Device): boolean {
  const count = plainCode('function (limit) { let n = 0; while (n < limit) { n = n + 1; } return n; }');
  return device.compute(count, [LOOP_LIMIT + 2], [1])[0] !== LOOP_LIMIT + 2;
}

function rendererOf(gl: WebGLRenderingContext): string {
  return String(gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
}
