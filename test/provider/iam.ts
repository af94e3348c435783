// Judges the policies in package/iam by the calls in moto's journal. moto itself enforces no IAM.

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { runSimulation, type Simulation } from '@cloud-copilot/iam-simulate';
import type { AwsCall, CalledResource } from '../support/moto.ts';
import { type IamRequest, iamRequests, requestContext } from './iam-requests.ts';

const FOLDER = new URL('../../package/iam/', import.meta.url);
const JUDGED_CALLERS = ['provider', 'reader'];

/** Anybody may ask who they are, and the right to assume a role is the installer's to give. */
const OUTSIDE_THE_POLICIES = /^sts:(GetCallerIdentity|AssumeRole)$/;

/** A missing role has no path, so the path is no part of what it is known by. */
const identityOf = ({ arn }: CalledResource): string => arn.replace(/:role\/.*\//, ':role/');

/**
 * A resource and its children are deleted side by side, so the provider's write for a child can come after the resource
 * has gone. AWS denies that, since what is missing has no path or tags, and no permission would let it succeed. The
 * provider's next read settles it.
 */
const isTooLate = ({ caller, write, status, resources }: AwsCall, existed: ReadonlySet<string>): boolean =>
  caller === 'provider' &&
  write &&
  status >= 400 &&
  resources.some((one) => !one.exists && existed.has(identityOf(one)));

/** The caller's policies with the account written in, as docs/install-without-helm.md does it. */
function shippedPolicies({ caller, accountId }: AwsCall) {
  const hash = createHash('sha256').update(accountId).digest('hex').slice(0, 8);
  return readdirSync(FOLDER)
    .filter((name) => name.startsWith(`${caller}-`))
    .map((name) => {
      const text = readFileSync(new URL(name, FOLDER), 'utf8');
      return { name, policy: JSON.parse(text.replaceAll('111122223333', accountId).replaceAll('aeb22166', hash)) };
    });
}

/**
 * A key's policy decides whether IAM policies count at all, and is the default one unless the journal has it.
 * Any other resource's policy may deny, but is never let off with allowing what the shipped policies do not. A call
 * from another account needs both.
 */
function resourcePolicy({ arn, policy }: CalledResource, accountId: string, fromOutside: boolean) {
  const statements = [JSON.parse(policy ?? '{}').Statement ?? []].flat();
  const root = {
    Effect: 'Allow',
    Principal: { AWS: `arn:aws:iam::${accountId}:root` },
    Action: 'kms:*',
    Resource: '*',
  };
  const ofKey = policy ? statements : [root];
  const Statement = arn.includes(':key/') ? ofKey : statements.filter(({ Effect }) => fromOutside || Effect === 'Deny');
  return Statement.length > 0 ? { Version: '2012-10-17', Statement } : undefined;
}

function simulationOf(call: AwsCall, { action, resource, context }: IamRequest): Omit<Simulation, 'identityPolicies'> {
  const principal = `arn:aws:iam::${call.accountId}:role/appdeps-${call.caller}`;
  // S3 answers NoSuchBucket before it authorizes, so a missing bucket may as well be the caller's.
  const accountId = resource.accountId || resource.arn.split(':')[4] || call.accountId;
  const tags = Object.entries(resource.tags).map(([key, value]) => [`aws:ResourceTag/${key}`, value]);
  return {
    request: {
      principal,
      action,
      // The simulator would allow an ARN with a wildcard if it allowed any resource that matches.
      resource: { resource: resource.arn.replace(/(?<=.)\*/g, 'new'), accountId },
      contextVariables: {
        'aws:PrincipalAccount': call.accountId,
        'aws:PrincipalArn': principal,
        'aws:RequestedRegion': call.region,
        'aws:SecureTransport': 'true',
        's3:ResourceAccount': accountId,
        ...Object.fromEntries(tags),
        ...requestContext(call),
        ...context,
      },
    },
    resourcePolicy: resourcePolicy(resource, accountId, accountId !== call.accountId),
    serviceControlPolicies: [],
    resourceControlPolicies: [],
  };
}

interface Role {
  readonly arn: string;
  readonly tags: Record<string, string>;
  readonly policies: { name: string; policy: any }[];
}

/** The actions that the calls need, and that the role's policies, its boundary or a resource's policy deny. */
export async function deniedTo(role: Role, boundary: object, calls: readonly AwsCall[]): Promise<string[]> {
  const denied = new Set<string>();
  const tags = Object.entries(role.tags).map(([key, value]) => [`aws:PrincipalTag/${key}`, value]);
  for (const call of calls) {
    const requests = await iamRequests(call);
    if (!requests?.length) denied.add(`${call.operation} is not mapped to IAM actions`);
    for (const asked of requests ?? []) {
      const context = { ...asked.context, 'aws:PrincipalArn': role.arn, ...Object.fromEntries(tags) };
      const { request, ...policies } = simulationOf(call, { ...asked, context });
      const bounded = {
        identityPolicies: role.policies,
        permissionBoundaryPolicies: [{ name: 'boundary', policy: JSON.parse(JSON.stringify(boundary)) }],
      };
      const result = await runSimulation({ ...policies, ...bounded, request: { ...request, principal: role.arn } }, {});
      if (result.resultType === 'error')
        denied.add(`${asked.action} cannot be simulated: ${JSON.stringify(result.errors)}`);
      else if (result.overallResult !== 'Allowed') denied.add(asked.action);
    }
  }
  return [...denied].sort();
}

/**
 * One line for each distinct request of the provider or the reader that the shipped policies deny. A call that cannot
 * be put to the simulator gets a line too. Calls that a fault refused are judged like the others.
 */
export async function deniedCalls(calls: readonly AwsCall[]): Promise<string[]> {
  const firstCallOf = new Map<string, AwsCall>();
  const simulated = new Set<string>();
  const existed = new Set<string>();
  const report = (call: AwsCall, problem: string) => {
    const line = `${call.caller}: ${problem}`;
    if (!firstCallOf.has(line)) firstCallOf.set(line, call);
  };

  for (const call of calls) {
    const operation = `${call.service}:${call.operation}`;
    for (const resource of call.resources) if (resource.exists) existed.add(identityOf(resource));
    if (call.caller === 'test' || OUTSIDE_THE_POLICIES.test(operation) || isTooLate(call, existed)) continue;
    // Terraform does without this list when the topic's account refuses it, as moto is mended to.
    if (operation === 'sns:ListSubscriptionsByTopic' && !call.params.TopicArn.includes(`:${call.accountId}:`)) continue;
    if (!JUDGED_CALLERS.includes(call.caller)) {
      report(call, 'no policy is shipped for this access key');
      continue;
    }
    const requests = await iamRequests(call);
    if (!requests?.length) report(call, `${operation} is not mapped to IAM actions`);

    for (const request of requests ?? []) {
      const simulation = simulationOf(call, request);
      const key = JSON.stringify(simulation);
      if (simulated.has(key)) continue;
      simulated.add(key);

      const result = await runSimulation({ ...simulation, identityPolicies: shippedPolicies(call) }, {});
      const asked = `${request.action} on ${request.resource.arn}`;
      if (result.resultType === 'error') report(call, `${asked} cannot be simulated: ${JSON.stringify(result.errors)}`);
      else if (result.overallResult !== 'Allowed') report(call, `${asked} is denied`);
    }
  }
  return [...firstCallOf].map(([line, { operation, index }]) => `${line} (${operation}, call ${index})`);
}
