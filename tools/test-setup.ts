import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env['TESSAMP_SEED'] ?? 1) });
