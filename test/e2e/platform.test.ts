import { describe, expect } from 'vitest';
import { appMay } from '../support/iam.ts';
import { lacks } from '../support/tools.ts';
import { app, apply, composed, connection, deploy, isManaged, ledgerEntry, reports } from './harness/apps.ts';
import { ABROAD, HOME } from './harness/settings.ts';
import { CONTROL_PLANE } from './harness/shared.ts';
import { awsNow, story } from './harness/story.ts';

describe.skipIf(lacks('namespace overrides on a control plane', CONTROL_PLANE))('one fleet', () => {
  story('spans two accounts and two regions, and shares across regions only', async (stack) => {
    const sharedWith = ['west-shop', 'abroad-guest'].map((namespace) => ({ namespace, name: 'shop' }));
    const consumes = [{ namespace: 'story-home', name: 'shop', resourceName: 'orders' }];
    const resources = [{ name: 'orders' }];
    const fleet = [
      { place: HOME, manifest: app('story-home', 'shop', { sqs: { resources: [{ name: 'orders', sharedWith }] } }) },
      {
        place: { ...HOME, region: ABROAD.region },
        manifest: app('west-shop', 'shop', { sqs: { resources, consumes } }),
      },
      { place: ABROAD, manifest: app('abroad-shop', 'shop', { sqs: { resources } }) },
    ];
    const guest = app('abroad-guest', 'shop', { sqs: { consumes } });
    await apply(stack, guest);
    const live = await deploy(stack, ...fleet.map(({ manifest }) => manifest));

    for (const [index, { place, manifest }] of fleet.entries()) {
      const managed = (await composed(stack, manifest)).filter(isManaged);
      expect(managed.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['Queue', 'Role']));
      for (const { apiVersion, spec } of managed) {
        expect(spec.providerConfigRef.name).toBe(place.providerConfigName);
        expect(spec.forProvider.region).toBe(apiVersion.startsWith('iam.') ? undefined : place.region);
      }
      const queue = await stack.controls.awsResource(ledgerEntry(live[index], 'sqs', 'orders').arn);
      expect(queue).toMatchObject({ accountId: place.accountId, region: place.region });
      expect(await stack.controls.awsResource(live[index].status.iamRoleARN)).toMatchObject({
        accountId: place.accountId,
      });
    }

    await reports(stack, guest, 'CrossAccountGrant');
    const shared = ledgerEntry(live[0], 'sqs', 'orders').arn;
    const aws = await awsNow(stack);
    expect(await appMay(aws, 'west-shop/shop', 'sqs:ReceiveMessage', shared)).toBe(true);
    expect(await appMay(aws, 'abroad-guest/shop', 'sqs:ReceiveMessage', shared)).toBe(false);
    expect((await connection(stack, fleet[1].manifest))!.SQS_STORY_HOME_SHOP_ORDERS_URL).toContain(HOME.region);
  });
});
