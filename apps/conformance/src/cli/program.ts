// The command line: its commands, and the exit code that each outcome gives.
import { Command, CommanderError } from 'commander';
import { AmpError } from 'tessamp';
import { mathCommand } from '../math/command.js';
import { compareCommand } from './compare.js';
import { indented } from './io.js';
import { listCommand } from './list.js';
import { runCommand } from './run.js';

/** A command sets `process.exitCode` to 1 when a check fails, and throws an `AmpError` for a wrong call. */
export async function main(args: readonly string[]): Promise<void> {
  const program = new Command('tessamp-conformance')
    .description('Checks tessamp accelerators against C++ AMP and the kernel language.')
    .addHelpText(
      'after',
      '\nExit code: 0 if nothing failed, 1 on a failure, 2 for a wrong call or an unavailable accelerator.',
    )
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();
  for (const command of [listCommand(), runCommand(), compareCommand(), mathCommand()]) {
    program.addCommand(command.copyInheritedSettings(program));
  }
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    // Commander has printed its own message.
    if (!(error instanceof CommanderError))
      console.error(error instanceof AmpError ? indented(`error: ${error.message}`, 0) : error);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  }
}
