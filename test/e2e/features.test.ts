import { describe, expect } from 'vitest';
import { appMay, serviceMay } from '../support/iam.ts';
import { lacks } from '../support/tools.ts';
import { app, apply, composed, connection, deploy, isManaged, ledgerEntry, reports } from './harness/apps.ts';
import { HOME, STACK_ROLE_ARN } from './harness/settings.ts';
import { CONTROL_PLANE } from './harness/shared.ts';
import { awsNow, story } from './harness/story.ts';

const template = `Resources:
  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub "\${AWS::StackName}-audit"
Outputs:
  Group:
    Value: !Ref Logs
`;

const existing = {
  sns: { resources: [{ name: 'news', externalName: 'legacy-news', observeOnly: true }] },
  cloudformation: { stacks: [{ name: 'audit', template, roleArn: STACK_ROLE_ARN }] },
};

describe.skipIf(lacks('the further features on a control plane', CONTROL_PLANE))('an app', () => {
  story('gets an index, bucket events, an existing topic and a stack, where the settings allow', async (stack) => {
    const topic = await stack.controls.seedAws('Topic', { ...HOME, externalName: 'legacy-news' });
    const indexes = [{ name: 'by-owner', partitionKey: 'owner', sortKey: 'size', sortKeyType: 'Number' }];
    const gallery = app('legacy-gallery', 'gallery', {
      ...existing,
      dynamodb: { resources: [{ name: 'photos', partitionKey: 'id', indexes, ttlAttribute: 'expires' }] },
      sqs: { resources: [{ name: 'uploads', encryption: { enabled: true } }] },
      s3: { resources: [{ name: 'originals', notifications: [{ queue: 'uploads', events: ['s3:ObjectCreated:*'] }] }] },
    });
    const outsider = app('story-outsider', 'gallery', existing);
    await apply(stack, outsider);
    const [live] = await deploy(stack, gallery);

    const aws = await awsNow(stack);
    const arnOf = (type, name) => ledgerEntry(live, type, name).arn;
    const [table, queue, bucket] = [arnOf('dynamodb', 'photos'), arnOf('sqs', 'uploads'), arnOf('s3', 'originals')];
    expect(aws.cloud.get(table)!.attributes.globalSecondaryIndex).toMatchObject([
      { name: 'by-owner', rangeKey: 'size' },
    ]);
    expect(await appMay(aws, 'legacy-gallery/gallery', 'dynamodb:Query', `${table}/index/by-owner`)).toBe(true);
    expect(aws.cloud.get(bucket)!.parts!.BucketNotification).toMatchObject({ queue: [{ queueArn: queue }] });
    expect(await serviceMay(aws, 's3.amazonaws.com', 'sqs:SendMessage', queue, bucket)).toBe(true);
    expect(await connection(stack, gallery)).toMatchObject({
      SNS_NEWS_ARN: topic.arn,
      CLOUDFORMATION_AUDIT_GROUP: expect.stringMatching(/./),
    });
    const made = (await composed(stack, gallery)).find(({ kind }) => kind === 'Stack');
    expect(made.spec.forProvider).toMatchObject({ templateBody: template, iamRoleArn: STACK_ROLE_ARN });

    await reports(stack, outsider, 'ExternalNameNotAllowed');
    await reports(stack, outsider, 'StackRoleNotAllowed');
    const kinds = (await composed(stack, outsider)).filter(isManaged).map(({ kind }) => kind);
    expect(kinds.filter((kind) => kind !== 'Role')).toEqual([]);
    expect(
      Object.keys((await connection(stack, outsider))!).filter((key) => /^(SNS|CLOUDFORMATION)_/.test(key)),
    ).toEqual([]);
    expect(await stack.controls.awsWrites(topic.arn)).toEqual([{ action: 'create' }]);
  });
});
