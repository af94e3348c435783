// The module in package/terraform, applied to moto.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { IAM } from '@aws-sdk/client-iam';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { parseSettings } from '../../function/api/settings.ts';
import { CHOICES } from '../../function/services/choices.ts';
import { ROOT } from '../../scripts/package/release.ts';
import { startMoto } from '../support/moto.ts';
import { lacks } from '../support/tools.ts';
import { makeCluster } from './eks.ts';
import { openTofu, TOFU_PROGRAMS } from './tofu.ts';

const sorted = ({ Statement }) =>
  Statement.toSorted((a, b) => (`${a.Action}${a.Resource}` < `${b.Action}${b.Resource}` ? -1 : 1));

async function applied(region: string, accountId: string, variables: object) {
  const moto = await startMoto({ region, accountId });
  onTestFinished(moto.stop);
  const issuer = await makeCluster(moto, 'my-cluster');
  const tofu = await openTofu(moto, join(ROOT, 'package/terraform'));
  onTestFinished(tofu.close);
  const flags = Object.entries(variables).map(
    ([name, value]) => `-var=${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  await tofu.run('apply', '-auto-approve', '-var=cluster_name=my-cluster', ...flags);

  const iam = new IAM(moto.clientConfig);
  const decoded = (text) => JSON.parse(decodeURIComponent(text));
  const policies: Record<string, any> = {};
  for (const { PolicyName, Arn, DefaultVersionId } of (await iam.listPolicies({ Scope: 'Local' })).Policies!) {
    const { PolicyVersion } = await iam.getPolicyVersion({ PolicyArn: Arn, VersionId: DefaultVersionId });
    policies[PolicyName!] = decoded(PolicyVersion!.Document);
  }
  return { iam, tofu, issuer, decoded, policies, values: parse(await tofu.run('output', '-raw', 'helm_values')) };
}

describe.skipIf(lacks('the Terraform module', { programs: TOFU_PROGRAMS }))('the Terraform module', () => {
  it('makes the policies of package/iam for all services, and roles that trust one ServiceAccount each', async () => {
    const { iam, issuer, decoded, policies, values } = await applied('eu-west-1', '111122223333', {
      services: CHOICES,
    });
    const reads = await iam.getRolePolicy({ RoleName: 'appdeps-reader', PolicyName: 'reads' });
    const all = { ...policies, 'appdeps-reader-policy': decoded(reads.PolicyDocument) };
    const files = readdirSync(join(ROOT, 'package/iam'));
    expect(Object.keys(all)).toHaveLength(files.length);
    for (const file of files) {
      const shipped = JSON.parse(readFileSync(join(ROOT, 'package/iam', file), 'utf8'));
      expect(sorted(all[`appdeps-${file.replace('.json', '')}`]), file).toEqual(sorted(shipped));
    }
    const { AttachedPolicies } = await iam.listAttachedRolePolicies({ RoleName: 'appdeps-provider' });
    expect(AttachedPolicies).toHaveLength(files.filter((file) => file.startsWith('provider-')).length);
    for (const [RoleName, name] of [
      ['appdeps-provider', 'provider-aws'],
      ['appdeps-reader', 'function-app-dependencies'],
    ]) {
      const { Statement } = decoded((await iam.getRole({ RoleName })).Role!.AssumeRolePolicyDocument);
      const subject = `${issuer.replace('https://', '')}:sub`;
      expect(Statement.map(({ Condition }) => Condition?.StringEquals?.[subject])).toEqual([
        `system:serviceaccount:crossplane-system:${name}`,
      ]);
    }
    expect(parseSettings(values.settings)).toHaveProperty('settings');
  });

  it('makes only what the chosen services need, in another partition and under another name', async () => {
    const { policies, values, tofu } = await applied('us-gov-west-1', '444455556666', {
      services: ['s3'],
      name: 'blue',
      reader: false,
    });
    expect(Object.keys(policies).sort()).toEqual(['blue-boundary', 'blue-provider-data', 'blue-provider-roles']);
    const text = JSON.stringify(policies);
    expect(text).toContain('"s3:CreateBucket"');
    expect(text).toContain('"arn:aws-us-gov:iam::444455556666:policy/blue-boundary"');
    expect(text).not.toMatch(/arn:aws:|"(sqs|dynamodb|rds):|ACCOUNT|HASH|CLUSTER|111122223333/);
    expect(values).toMatchObject({ services: ['s3'], reader: { roleArn: '' }, settings: { region: 'us-gov-west-1' } });
    await expect(tofu.run('plan', '-var=cluster_name=my-cluster', '-var=services=["lambda"]')).rejects.toThrow(
      'services must have one or more of sqs',
    );
  });
});
