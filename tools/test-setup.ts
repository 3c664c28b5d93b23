import fc from 'fast-check';
import { verifyEveryPass } from '../libs/ir/src/verify.js';

verifyEveryPass();
fc.configureGlobal({ seed: Number(process.env['TESSAMP_SEED'] ?? 1) });
