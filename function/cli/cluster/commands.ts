// The commands that talk to a cluster. Each loads its code only when it runs.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { ClusterError } from './errors.ts';
import { DEFAULT_REQUEST_TIMEOUT } from './flags.ts';

const INTERRUPTED = 130;

async function run(command: (onInterrupt: (lines: string[]) => void) => Promise<number>): Promise<void> {
  const { note } = await import('./output.ts');
  let lastWords: string[] = [];
  const interrupted = () => {
    note('', ...lastWords);
    process.exit(INTERRUPTED);
  };
  process.prependListener('SIGINT', interrupted);
  try {
    process.exitCode = await command((lines) => {
      lastWords = lines;
    });
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    note(`error: ${error.message}`, ...lastWords);
    process.exitCode = error.exitCode;
  } finally {
    process.off('SIGINT', interrupted);
  }
}

function clusterCommand(program: Command, usage: string, description: string, examples: readonly string[]): Command {
  return program
    .command(usage)
    .description(description)
    .option('-n, --namespace <name>', "the app's namespace (default: that of the context)")
    .option('--kubeconfig <file>', 'the kubeconfig (default: KUBECONFIG, or ~/.kube/config)')
    .option('--context <name>', 'the context of the kubeconfig (default: the current one)')
    .option('--request-timeout <duration>', 'how long one request may take; 0 for no limit', DEFAULT_REQUEST_TIMEOUT)
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  kubectl appdeps ${example}`).join('\n')}`);
}

function withOutput(command: Command, ...extra: readonly string[]): Command {
  const formats = ['table', ...extra, 'json', 'yaml'];
  return command
    .addOption(new Option('-o, --output <format>', 'the output format').choices(formats).default('table'))
    .option('--no-headers', 'leave the headings out of tables');
}

function matching(pattern: RegExp, example: string): (value: string) => string {
  return (value) => {
    if (pattern.test(value)) return value;
    throw new InvalidArgumentError(`Write one such as ${example}.`);
  };
}

export function registerClusterCommands(program: Command): void {
  const add = (usage: string, description: string, ...examples: string[]) =>
    clusterCommand(program, usage, description, examples);

  withOutput(
    add(
      'status <app>',
      'say whether an app in the cluster is Ready, and what to do if not',
      'status checkout-service -n checkout',
      'status checkout-service --events -o json',
    ),
  )
    .alias('explain')
    .option('--show-source', 'also list the managed resources that the status comes from')
    .option('--events', "also list the app's events")
    .action((name, flags) => run(async () => (await import('./status.ts')).status(name, flags)));

  withOutput(
    add(
      'resources <app>',
      "list an app's resources in AWS, and what deleting the app would do to each",
      'resources checkout-service -n checkout -o wide',
      'resources checkout-service --type sqs,s3 --on-delete retain',
    ),
    'wide',
  )
    .alias('ledger')
    .option('--type <types>', 'only these types, such as sqs,kms')
    .option('--state <states>', 'only these states, such as PendingDeletion')
    .option('--on-delete <fates>', 'only Retain, Delete, DeleteEvenIfNotEmpty or ManualDeletion')
    .action((name, flags) => run(async () => (await import('./resources.ts')).resources(name, flags)));

  withOutput(add('retained', 'list what stays in AWS after its entry or its app has gone', 'retained -A'))
    .option('-A, --all-namespaces', 'in every namespace')
    .action((flags) => run(async () => (await import('./retained.ts')).retained(flags)));

  add(
    'delete <app>',
    'show what will go and what will stay, ask, tear the app down, then delete it',
    'delete checkout-service -n checkout --dry-run',
    'delete checkout-service -n checkout',
  )
    .option('--dry-run', 'only show what would go and what would stay')
    .option('-y, --yes', 'do not ask')
    .option('--force', 'delete what has deletionPolicy: Delete at once, even if it holds data')
    .option('--timeout <duration>', 'how long to follow the teardown; 0 for no limit', '1h')
    .action((name, flags) =>
      run(async (onInterrupt) => (await import('./delete.ts')).deleteApp(name, flags, onInterrupt)),
    );

  const region = matching(/^[a-z]+(-[a-z]+)+-\d+$/, 'eu-west-1');
  withOutput(
    add(
      'orphans',
      'list what deleted apps left in AWS, in every namespace unless -n is given (read-only)',
      'orphans',
      'orphans -n checkout -o wide',
    ),
    'wide',
  )
    .addOption(new Option('-A, --all-namespaces', 'in every namespace, which is the default').conflicts('namespace'))
    .option(
      '--account <id>',
      'the account to search (default: that of the settings)',
      matching(/^\d{12}$/, '111122223333'),
    )
    .option(
      '--region <region>',
      'a region to search; repeatable (default: those of the settings)',
      (value, all: string[] = []) => [...all, region(value)],
    )
    .option(
      '--role-arn <arn>',
      'a role to assume first',
      matching(/^arn:[a-z-]+:iam::\d{12}:role\/.+$/, 'arn:aws:iam::111122223333:role/audit'),
    )
    .action((flags) => run(async () => (await import('./orphans.ts')).orphans(flags)));

  withOutput(add('version', 'print the versions of this program and its API', 'version', 'version --server'))
    .option('--server', "also the cluster's")
    .action((flags) => run(async () => (await import('./version.ts')).version(flags)));
}
