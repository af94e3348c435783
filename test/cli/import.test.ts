// `appdeps import` on states that are written here. test/aws and test/provider give it those of OpenTofu.

import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { fakeAws } from '../reader/fake-aws.ts';
import { settings } from '../support/fleet.ts';
import { environmentFor } from './aws-environment.ts';
import { appdeps, fleet } from './run.ts';
import { arn, bucket, feeding, importFile, importState, KEY_ID, key, resource } from './terraform.ts';

const queue = (name, values = {}, address = `aws_sqs_queue.${name}`) =>
  resource(address, { name, arn: arn('sqs', name), url: `https://sqs/${name}`, ...values });

async function imported(root, ...flags) {
  const result = await importState(root, ...flags);
  const entries = Object.entries<any>(result.manifest?.spec ?? {}).map(([section, { resources }]) => [
    section,
    resources,
  ]);
  return { ...result, ...Object.fromEntries(entries) };
}

/** With nothing but the settings that the import asked for. */
async function expectReady({ manifest, stderr }) {
  const asked = parse(/^namespaceOverrides:\n( .*\n)+/m.exec(stderr)![0]);
  const { code, stdout } = await appdeps('render', fleet(manifest, settings(asked)));
  expect(code, stdout).toBe(0);
}

describe('appdeps import', () => {
  it('pairs a queue with its dead-letter queue and its key', async () => {
    const under = { kms_master_key_id: KEY_ID };
    const result = await imported([...key, queue('jobs', { ...under, ...feeding('dead') }), queue('dead', under)]);
    expect(result.kms).toEqual([{ name: 'data', externalName: 'data', adopt: true }]);
    expect(result.sqs).toEqual([
      {
        ...{ name: 'jobs', externalName: 'jobs', adopt: true, dlq: true, dlqExternalName: 'dead' },
        overrides: { maxReceiveCount: 4 },
        encryption: { kmsKeyRef: 'data' },
      },
    ]);
    await expectReady(result);
  });

  it('only observes a key that is not among the resources, and a queue whose key is in another account', async () => {
    const result = await imported([
      queue('near', { kms_master_key_id: 'alias/platform' }),
      queue('far', { kms_master_key_id: arn('kms', `key/${KEY_ID}`, '999988887777') }),
      queue('plain', { kms_master_key_id: 'alias/aws/sqs' }),
    ]);
    expect(result.kms).toEqual([{ name: 'platform', externalName: 'platform', observeOnly: true }]);
    expect(result.sqs.map((one) => [one.name, one.observeOnly, one.encryption])).toEqual([
      ['far', true, undefined],
      ['near', undefined, { kmsKeyRef: 'platform' }],
      ['plain', undefined, undefined],
    ]);
    expect(result.stderr).not.toContain('aws_sqs_queue.far');
    await expectReady(result);
  });

  it('gives a dead-letter queue that two queues share an entry of its own', async () => {
    const result = await imported([queue('a', feeding('dead')), queue('b', feeding('dead')), queue('dead')]);
    expect(result.sqs.map(({ name, dlq }) => [name, dlq])).toEqual(['a', 'b', 'dead'].map((name) => [name, undefined]));
    expect(result.stderr).toMatch(/queue a: its redrive policy, since its dead-letter queue is shared/);
    await expectReady(result);
  });

  it('asks the platform for a topic that stays outside, and not for one that comes along', async () => {
    const subscription = (name) =>
      resource(`aws_sns_topic_subscription.${name}`, { topic_arn: arn('sns', name), endpoint: arn('sqs', 'jobs') });
    const topic = resource('aws_sns_topic.own', { name: 'own', arn: arn('sns', 'own') });
    const result = await imported([queue('jobs'), topic, subscription('own'), subscription('theirs')]);
    expect(result.sqs[0]).toMatchObject({
      subscribesTo: [{ namespace: 'shop', name: 'orders', resourceName: 'own' }],
      subscribesToExternal: [{ topicArn: arn('sns', 'theirs') }],
    });
    await expectReady(result);
  });

  it('gives names that differ only in what an entry cannot have entries of their own', async () => {
    const result = await imported(['Jobs', 'jobs', 'jobs_', '__', 'x'.repeat(80)].map((name) => queue(name)));
    expect(new Set(result.sqs.map(({ name }) => name)).size).toBe(5);
    await expectReady(result);
  });

  it('states all lifecycle rules of a bucket or none', async () => {
    const rules = (...rule) => resource('aws_s3_bucket_lifecycle_configuration.it', { bucket: 'files', rule });
    const plain = { id: 'old', status: 'Enabled', filter: [{ prefix: 'tmp/' }], expiration: [{ days: 3 }] };
    expect((await imported([bucket, rules(plain)])).s3[0].overrides).toEqual({
      lifecycleRules: [{ id: 'old', prefix: 'tmp/', expirationAfterDays: 3 }],
    });
    for (const other of [{ status: 'Disabled' }, { filter: [{ tag: [{ key: 'a', value: 'b' }] }] }]) {
      const { s3, stderr } = await imported([bucket, rules(plain, { ...plain, id: 'other', ...other })]);
      expect(s3[0].overrides).toBeUndefined();
      expect(stderr).toContain('bucket files: its lifecycle rules');
    }
  });

  it('names the attributes and types that it leaves out, and what it cannot import', async () => {
    const { stderr, sqs } = await imported([
      queue('jobs', { kms_data_key_reuse_period_seconds: 600 }),
      queue('taken', { tags: { 'cloudctl.io/owner': 'web/cart' } }),
      resource('aws_iam_role.a', {}),
      resource('aws_iam_role.b', {}),
      { ...queue('read'), mode: 'data' },
    ]);
    expect(sqs.map(({ name }) => name)).toEqual(['jobs']);
    expect(stderr).toContain('queue jobs: kms_data_key_reuse_period_seconds');
    expect(stderr).toContain('queue taken: the app web/cart owns it');
    expect(stderr).toContain('aws_iam_role: 2');
  });

  it('forgets a resource of a module with a block only if all its instances go', async () => {
    const inModule = (name, index) => ({
      resources: [queue(name, {}, `module.app["a.b]"].module.queue[${index}].aws_sqs_queue.this`)],
    });
    const root = { child_modules: [{ child_modules: [inModule('shop-a', 0), inModule('web-b', 1)] }] };
    expect((await imported(root)).stderr).toContain(
      'removed {\n  from = module.app.module.queue.aws_sqs_queue.this\n  lifecycle {\n    destroy = false\n  }\n}\n',
    );
    const { stderr } = await imported(root, '--prefix', 'shop-');
    expect(stderr).not.toContain('removed {');
    expect(stderr.match(/^terraform state rm .*/gm)).toEqual([
      `terraform state rm 'module.app["a.b]"].module.queue[0].aws_sqs_queue.this'`,
    ]);
  });

  it('prints no secret, whether or not Terraform marks it', async () => {
    const SECRET = 'hunter2';
    const secretArn = arn('secretsmanager', 'secret:token-AbCdEf');
    const database = { identifier: 'main', arn: arn('rds', 'db:main'), engine: 'postgres', engine_version: '16.3' };
    const size = { instance_class: 'db.t4g.micro', allocated_storage: 20, db_subnet_group_name: 'private' };
    const tags = { team: 'shop', token: SECRET };
    const result = await imported([
      resource('aws_db_instance.it', { ...database, ...size, password: SECRET, username: SECRET }),
      resource(
        'aws_secretsmanager_secret.it',
        { name: 'token', arn: secretArn, description: SECRET, tags, tags_all: tags },
        { description: true, tags: { token: true } },
      ),
      resource('aws_secretsmanager_secret_version.it', { secret_id: secretArn, secret_string: SECRET }),
      resource('aws_sqs_queue.it', { name: SECRET, arn: arn('sqs', SECRET) }, { name: true }),
    ]);
    expect([result.rds.length, result.secretsmanager[0].tags]).toEqual([1, { team: 'shop' }]);
    expect(result.stdout + result.stderr).not.toContain(SECRET);
    const broken = await importFile(`{"password": ${SECRET}}`);
    expect(broken.code).toBe(2);
    expect(broken.stderr).not.toContain(SECRET);
  });

  it('takes one app out of 5,000 resources, and refuses them as one', async () => {
    const many = Array.from({ length: 5000 }, (_, index) => queue(`team-${index % 500}-queue-${index}`));
    expect((await imported(many, '--prefix', 'team-7-')).sqs).toHaveLength(10);
    const { code, stdout, stderr } = await imported(many);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/5000 were found for .*sqs.* at most \d+.*--prefix/);
  });

  it.each([
    ['HCL', 'resource "aws_sqs_queue" "it" {}', /is not Terraform's JSON/],
    ['an empty file', '', /is not Terraform's JSON/],
    ['a state file', { version: 4, lineage: 'x', resources: [] }, /is Terraform's own state file/],
    ['a plan', { format_version: '1.2', planned_values: {} }, /is a plan/],
  ])('says which command makes its input when it gets %s', async (_, content, message) => {
    const { code, stdout, stderr } = await importFile(content);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(message);
    expect(stderr).toContain('terraform show -json');
  });

  it('refuses resources of two regions, and finding none', async () => {
    const both = [queue('a'), queue('b', { arn: arn('sqs', 'b', undefined, 'us-east-1') })];
    expect(await imported(both)).toMatchObject({ code: 2, stderr: expect.stringContaining('give --region') });
    expect((await imported(both, '--region', 'us-east-1')).sqs).toHaveLength(1);
    expect(await imported(both, '--prefix', 'c')).toMatchObject({ code: 1, stdout: '' });
  });

  it.each([
    [[], 'give --from-terraform FILE or --from-aws'],
    [['--from-aws'], 'needs --prefix or --tag'],
    [['--from-aws', '--tag', 'team'], 'such as team=orders'],
    [['--from-terraform', 'no-such.json'], 'cannot be read (ENOENT)'],
    [['--from-terraform', 'x', '--only', 'lambda'], '--only lambda is not a section'],
  ])('refuses the flags %j', async (flags, message) => {
    const { connection, calls } = await fakeAws({});
    for (const [name, value] of Object.entries(environmentFor(connection))) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { code, stderr } = await appdeps('import', '--app', 'shop/orders', ...flags);
    expect([code, calls]).toEqual([2, []]);
    expect(stderr).toContain(message);
  });
});
