// Decides whether the live tier may run, and against what. Nothing has a default: a user names each part.

const REQUIRED = ['APPDEPS_LIVE_CONTEXT', 'APPDEPS_LIVE_NAMESPACE', 'APPDEPS_LIVE_ACCOUNT_ID'] as const;

export interface LiveTarget {
  readonly context: string;
  readonly namespace: string;
  readonly consumerNamespace: string;
  readonly accountId: string;
  readonly subnetGroup?: string;
  readonly stackRoleArn?: string;
}

/** The target, or why the tier does not run. Half a target is a mistake, so it throws. */
export function liveTarget(env: Record<string, string | undefined>): LiveTarget | string {
  if (env.CI) return 'it never runs in CI';
  const unset = REQUIRED.filter((name) => !env[name]);
  if (unset.length === REQUIRED.length) return `it makes billable AWS resources; to opt in, set ${REQUIRED.join(', ')}`;
  if (unset.length > 0) throw new Error(`The live tier also needs ${unset.join(' and ')}.`);

  const [context, namespace, accountId] = REQUIRED.map((name) => env[name]!) as [string, string, string];
  if (!/^\d{12}$/.test(accountId)) throw new Error('APPDEPS_LIVE_ACCOUNT_ID must be the 12 digits of an AWS account.');
  return {
    context,
    namespace,
    accountId,
    consumerNamespace: env.APPDEPS_LIVE_CONSUMER_NAMESPACE || namespace,
    subnetGroup: env.APPDEPS_LIVE_SUBNET_GROUP || undefined,
    stackRoleArn: env.APPDEPS_LIVE_STACK_ROLE_ARN || undefined,
  };
}
