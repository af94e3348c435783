// The two apps of test/aws/shop.ts are made, used through the AWS SDK, and torn down, in that order. The examples and
// the samples run in the namespaced flavour, so these run in the other.

import { beforeAll, describe, expect, it } from 'vitest';
import { shop } from '../aws/shop.ts';
import { shopStories } from '../aws/stories.ts';
import { type Workload, workload } from '../aws/workload.ts';
import { connection, deploy } from '../e2e/harness/apps.ts';
import { until } from '../e2e/harness/until.ts';
import { lacks } from '../support/tools.ts';
import { expectRest } from './harness/rest.ts';
import { STACK_ROLE_ARN, SUBNET_GROUP } from './harness/settings.ts';
import { allowDatabases, managed, PROVIDER_STACK, type ProviderStack, providerStack, unique } from './harness/story.ts';

const SHOP = {
  owner: { namespace: unique('shop'), name: 'checkout' },
  consumer: { namespace: unique('depot'), name: 'picker' },
  subnetGroup: SUBNET_GROUP,
  stackRoleArn: STACK_ROLE_ARN,
  disposable: true,
};
const apps = shop(SHOP);

describe.skipIf(lacks('the shop under the provider', PROVIDER_STACK))('two apps of the claim flavour', () => {
  let stack: ProviderStack;
  let owner: Workload;
  let consumer: Workload;
  let live: any[];

  beforeAll(async () => {
    stack = await providerStack('claim');
    await allowDatabases(stack, SHOP.owner.namespace);
    live = await deploy(stack, ...apps);
    const start = async (app) => workload((await connection(stack, app))!, stack.aws.clientConfig);
    [owner, consumer] = [await start(apps[0]), await start(apps[1])];
  });

  it('rest once they are Ready', async () => {
    await Promise.all(apps.map((app) => expectRest(stack, app)));
  });

  shopStories(SHOP, () => ({ owner, consumer }));

  it("the owner's Secret has the password that RDS manages, and no app, MR or ConfigMap has", async () => {
    const { SecretString } = await owner.secrets.getSecretValue({ SecretId: owner.env('RDS_MAIN_SECRET_ARN') });
    const { username, password } = JSON.parse(SecretString!);
    const metadata = { namespace: SHOP.owner.namespace, name: 'checkout-rds-credentials' };
    const { data } = await stack.kube.get({ apiVersion: 'v1', kind: 'Secret', metadata });
    expect(data).toMatchObject({ RDS_MAIN_USERNAME: btoa(username), RDS_MAIN_PASSWORD: btoa(password) });
    const others = [live, await managed(stack, ...apps), await connection(stack, apps[0])];
    expect(JSON.stringify(others)).not.toContain(JSON.stringify(password).slice(1, -1));
  });

  it('a teardown deletes what is forced, and deleting the apps then leaves the database', async () => {
    const FORCED = ['sqs', 'sns', 's3', 'dynamodb', 'cloudformation'];
    const forced = (app) => app.status.managedResources?.filter(({ type }) => FORCED.includes(type)) ?? [];
    const doomed: string[] = live.flatMap((app) => [app.status.iamRoleARN, ...forced(app).map(({ arn }) => arn)]);
    const host = owner.env('RDS_MAIN_HOST');
    const instance = (await managed(stack, ...apps)).find(({ kind }) => kind === 'Instance');
    const since = await stack.controls.awsJournalLength();
    expect(doomed.length).toBeGreaterThan(10);

    for (const app of apps)
      await stack.kube.patch(app, { metadata: { annotations: { 'cloudctl.io/teardown': 'true' } } });
    // Terraform takes two more minutes to be sure that a queue has gone, so this asks the journal and not the ledger.
    const left = async () => {
      const deleted = (await stack.controls.awsJournal({ since, match: '"operation":"Delete' }))
        .filter(
          ({ operation, status }) => /^Delete(Queue|Topic|Bucket|Table|Stack|Role)$/.test(operation) && status < 300,
        )
        .map(({ resources }) => resources[0]?.arn);
      return doomed.filter((arn) => !deleted.includes(arn));
    };
    await until('all that is forced to be deleted', async () => (await left()).length === 0, {
      everyMs: 1000,
      explain: async () => (await left()).join('\n'),
    });

    for (const app of apps) await stack.kube.delete(app);
    await until("the database's managed resource to go", async () => !(await stack.kube.get(instance)));
    expect(await stack.aws.query('rds', { Action: 'DescribeDBInstances' })).toContain(`<Address>${host}</Address>`);
    expect(await stack.controls.providerFailures()).toEqual([]);
  });
});
