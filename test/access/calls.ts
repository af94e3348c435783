// Which of the SDK calls in the conformance fixtures an app can make. Nothing here reads our own tables.

import { hash } from 'node:crypto';
import { principalBetween } from '../../function/simulator/scope.ts';
import { type Call, ENCRYPT } from '../conformance/fixture.ts';
import { fixture as dynamodb } from '../conformance/fixtures/dynamodb.ts';
import { fixture as s3 } from '../conformance/fixtures/s3.ts';
import { fixture as sns } from '../conformance/fixtures/sns.ts';
import { fixture as sqs } from '../conformance/fixtures/sqs.ts';
import type { World } from '../preview/world.ts';
import { entry } from '../support/fleet.ts';
import { appMay, identityPolicies, outsiderMay, roleOf, serviceMay } from '../support/iam.ts';

export const CALLS: Record<string, Record<string, Call>> = {
  sqs: sqs.calls,
  sns: sns.calls,
  dynamodb: dynamodb.calls,
  s3: s3.calls,
};

const MEANS = {
  Owner: ['owner', 'any', 'read', 'write', 'both'],
  ReadWrite: ['grantee', 'grantedBoth', 'any', 'read', 'write', 'both'],
  ReadOnly: ['grantee', 'any', 'read'],
  WriteOnly: ['grantee', 'any', 'write'],
};

export const levelAllows = (level: string, { needs }: Call): boolean => MEANS[level].includes(needs);

/** The names of the calls that a level is meant to allow. */
export const callsAt = (type: string, level: string): string[] =>
  Object.keys(CALLS[type]).filter((name) => levelAllows(level, CALLS[type][name]));

/** The ARN of a ledger entry. */
export function arnOf(world: World, app: string, id: string): string {
  const arn = entry(world, app, id)?.arn;
  if (!arn) throw new Error(`${app} has no ${id}`);
  return arn;
}

/** The key that AWS has the resource under. */
export function keyOf(world: World, arn: string): string | undefined {
  const { attributes, parts } = world.cloud.get(arn) ?? {};
  return JSON.stringify([attributes, parts]).match(/arn:aws:kms:[^"]+/)?.[0];
}

const answers = new Map<string, Promise<boolean>>();

/** The simulator is slow, so a question is asked again only when something that decides it has changed. */
function remembered(facts: unknown[], ask: () => Promise<boolean>): Promise<boolean> {
  const key = hash('sha1', JSON.stringify(facts));
  if (!answers.has(key)) answers.set(key, ask());
  return answers.get(key)!;
}

/** `app` may also be the ARN of an outsider, followed by a space and the owner tag that it has given itself. */
export async function may(world: World, app: string, action: string, arn: string, context = {}, holder = arn) {
  const { policy, tags, accountId } = world.cloud.get(holder) ?? {};
  const question = [app, action, arn, context, policy, tags, accountId];
  if (app.startsWith('arn:')) {
    const [principal, tag] = app.split(' ');
    const tagged = { ...context, ...(tag && { 'aws:PrincipalTag/cloudctl.io/owner': tag }) };
    return remembered(question, () => outsiderMay(world, principal, action, arn, tagged));
  }
  const role = roleOf(world, app);
  if (!role) return false;
  const facts = [...question, role.arn, role.tags, identityPolicies(world, role)];
  return remembered(facts, () => appMay(world, app, action, arn, context));
}

/** Whether the whole call would succeed, the use of the key included. */
export async function mayCall(world: World, app: string, arn: string, call: Call, more = {}): Promise<boolean> {
  const context = { ...(call.path !== undefined && !call.on && { 's3:prefix': call.path }), ...more };
  if (call.reaches?.(world, app, arn) === false) return false;
  const target = call.target?.(world, arn) ?? arn + (call.on ?? '');
  for (const action of call.actions) if (!(await may(world, app, action, target, context, arn))) return false;
  const key = keyOf(world, arn);
  const via = { 'kms:ViaService': `${arn.split(':')[2]}.${key?.split(':')[3]}.amazonaws.com` };
  for (const action of (key && call.key) || []) if (!(await may(world, app, action, key as string, via))) return false;
  return true;
}

/** The names of the calls that the app can make on a resource. */
export async function allowedCalls(
  world: World,
  app: string,
  arn: string,
  calls = CALLS[arn.split(':')[2]],
  more = {},
) {
  const allowed: string[] = [];
  for (const [name, call] of Object.entries(calls)) if (await mayCall(world, app, arn, call, more)) allowed.push(name);
  return allowed;
}

/** Whether the target and its key both let AWS deliver from a topic, an alarm or a bucket. */
export async function admits(world: World, target: string, source: string): Promise<boolean> {
  const service = principalBetween(`${source.split(':')[2]}.amazonaws.com`, source, target);
  const action = target.includes(':sqs:') ? 'sqs:SendMessage' : 'sns:Publish';
  const key = keyOf(world, target);
  for (const [use, arn] of [[action, target], ...(key ? ENCRYPT.map((one) => [one, key]) : [])]) {
    const facts = [source, use, arn, world.cloud.get(arn)?.policy];
    if (!(await remembered(facts, () => serviceMay(world, service, use, arn, source)))) return false;
  }
  return true;
}

export const subscriptionOf = (world: World, topic: string, queue: string) =>
  world.cloud
    .all('TopicSubscription')
    .find(({ attributes }) => attributes.topicArn === topic && attributes.endpoint === queue)?.attributes;
