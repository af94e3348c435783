// The apps that we publish or must stay compatible with, as they are written. Their names are fixed, so on a stack
// that is kept up a second run finds them Ready already.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { SQS } from '@aws-sdk/client-sqs';
import { describe, expect } from 'vitest';
import { APP, apply, connection, ready } from '../e2e/harness/apps.ts';
import { ROOT, readManifests, yamlFiles } from '../e2e/harness/manifests.ts';
import { SAMPLES_DIR } from '../support/samples.ts';
import { lacks } from '../support/tools.ts';
import { expectRest } from './harness/rest.ts';
import { SETTINGS } from './harness/settings.ts';
import { PROVIDER_STACK, type ProviderStack, story } from './harness/story.ts';

/** Without the settings, for which the stack has overrides, and without what is for a chart or for KEDA. */
const manifestsIn = (folder: string) =>
  yamlFiles(folder)
    .flatMap(readManifests)
    .filter(({ apiVersion, kind }) => kind && kind !== SETTINGS.kind && !apiVersion.startsWith('keda.sh/'));

const isApp = ({ kind }) => kind === APP.kind;

async function converge(stack: ProviderStack, manifests: any[]): Promise<void> {
  for (const { kind, spec } of manifests) {
    if (kind === 'RDSSubnetGroupGrant') await stack.aws.ensureSubnetGroup(spec.dbSubnetGroupName);
  }
  await apply(stack, ...manifests);
  const apps = manifests.filter(isApp);
  await Promise.all(apps.map((app) => ready(stack, app)));
  await Promise.all(apps.map((app) => expectRest(stack, app)));
}

/** What the example of existing resources expects to find. */
async function makeWarehouse({ aws }: ProviderStack): Promise<void> {
  const Attributes = { MessageRetentionPeriod: '86400' };
  await new SQS(aws.clientConfig).createQueue({ QueueName: 'warehouse-pick-requests', Attributes });
  const dynamodb = new DynamoDB(aws.clientConfig);
  if ((await dynamodb.listTables()).TableNames?.includes('company-postcodes')) return;
  await dynamodb.createTable({
    TableName: 'company-postcodes',
    BillingMode: 'PAY_PER_REQUEST',
    KeySchema: [{ AttributeName: 'postcode', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'postcode', AttributeType: 'S' }],
  });
}

describe.skipIf(lacks('the examples under the provider', PROVIDER_STACK)).concurrent('the example', () => {
  const folders = readdirSync(join(ROOT, 'examples'), { withFileTypes: true }).filter((each) => each.isDirectory());
  for (const { name } of folders) {
    const manifests = manifestsIn(join(ROOT, 'examples', name));
    // The provider pauses for ten minutes after it has created a domain. services.test.ts has a story for one.
    if (!manifests.some(isApp) || name === 'search') continue;
    story(`${name} reaches Ready, and then rests`, async (stack) => {
      if (name === 'existing-resources') await makeWarehouse(stack);
      await converge(stack, manifests);
    });
  }
});

describe.skipIf(lacks('the samples under the provider', PROVIDER_STACK)).concurrent('the samples', () => {
  story('reach Ready, and then rest', async (stack) => {
    // A ServiceAccount among them names its role. The shipped IAM policies put every role under a path.
    const text = JSON.stringify(manifestsIn(SAMPLES_DIR));
    const manifests = JSON.parse(text.replaceAll(':role/', `:role${SETTINGS.data.rolePath}`));
    await converge(stack, manifests);

    const dataOf = (name: string) =>
      connection(
        stack,
        manifests.find((each) => isApp(each) && each.metadata.name === name),
      );
    const { RDS_DIRECTORY_HOST: host } = (await dataOf('contacts'))!;
    expect(await stack.aws.query('rds', { Action: 'DescribeDBInstances' })).toContain(`<Address>${host}</Address>`);
    expect(await dataOf('reporter')).toHaveProperty('RDS_CRM_CONTACTS_DIRECTORY_HOST', host);
  });
});
