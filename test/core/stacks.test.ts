import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { readTemplate } from '../../function/services/cloudformation/template.ts';
import { problemsOf } from '../access/scenes.ts';
import type { World } from '../preview/world.ts';
import { ACCOUNT, app, converge, entry, REGION, settings } from '../support/fleet.ts';
import { typeKeys } from '../support/keys.ts';
import { condition, configMap, inAws, stated, writesSince } from './passes.ts';

const ID = 'shop/cart';
const KEY = 'cloudformation/jobs';
const FIELD = 'spec.cloudformation.stacks[jobs]';
const TOPIC = `arn:aws:sns:${REGION}:${ACCOUNT}:events`;
const URL = 'https://templates.example.com/jobs.yaml';
const QUEUE = { Type: 'AWS::SQS::Queue' };

const platform = (more = {}) => settings({ cloudformationRoleArns: [`arn:aws:iam::${ACCOUNT}:role/stacks`], ...more });
const template = (sections = {}) =>
  stringify({ Resources: { Queue: QUEUE }, ...sections }, { aliasDuplicateObjects: false });
const outputs = (...names: string[]) => ({ Outputs: Object.fromEntries(names.map((name) => [name, { Value: 'x' }])) });
const declaring = (Parameters: object) => template({ Parameters });
const stack = (fields = {}, spec = {}, annotations?) =>
  app(ID, { cloudformation: { stacks: [{ name: 'jobs', template: template(), ...fields }] }, ...spec }, annotations);
const start = (fields = {}, spec = {}) => converge([platform(), stack(fields, spec)]);
const edit = (world: World, fields = {}, spec = {}) => world.apply(stack(fields, spec)).converge();
const live = (world: World) => inAws(world, ID, KEY);

/** A stack that is at a URL. The simulated account reads no URL, so it is told what was there. */
function startAtUrl(body: string, fields = {}, attributes = {}) {
  const world = start({ template: undefined, templateUrl: URL, ...fields });
  world.cloud.change(live(world).arn, { attributes: { templateBody: body, ...attributes } });
  return world.converge();
}

function expectWarning(world: World, ...problems: string[]) {
  expect(problemsOf(world, ID)).toEqual(problems);
  expect([world.isReady(ID), condition(world, ID, 'NoWarnings').status]).toEqual([true, 'False']);
}

describe('a removed parameter', () => {
  const both = declaring({ Size: { Type: 'String', Default: 'small' }, Zone: { Type: 'String', Default: 'a' } });

  it.each([
    ['with all the others', undefined, { Size: 'small', Zone: 'a' }],
    ['by an empty map', {}, { Size: 'small', Zone: 'a' }],
    ['alone', { Zone: 'c' }, { Size: 'small', Zone: 'c' }],
  ])("gets the template's default when it goes %s", (_, parameters, expected) => {
    const world = edit(start({ template: both, parameters: { Size: 'large', Zone: 'b' } }), {
      template: both,
      parameters,
    });
    expect([live(world).attributes.parameters, problemsOf(world, ID)]).toEqual([expected, []]);
  });

  it('follows a later change of its default, as that is written', () => {
    const versioned = (version) => `${template()}Parameters:\n  Version: {Type: String, Default: ${version}}\n`;
    const world = start({ template: versioned('5.7'), parameters: { Version: '5.6' } });
    edit(edit(world, { template: versioned('5.7') }), { template: versioned('8.0') });
    expect(live(world).attributes.parameters).toEqual({ Version: '8.0' });
  });

  it('gets the default of a template at a URL', () => {
    const world = edit(startAtUrl(both, { parameters: { Size: 'large' } }), { template: undefined, templateUrl: URL });
    expect([live(world).attributes.parameters, problemsOf(world, ID)]).toEqual([{ Size: 'small' }, []]);
  });

  it('gets its default also when it went while the entry was out of the spec', () => {
    const world = start({ template: both, parameters: { Size: 'large' } });
    edit(world.apply(app(ID)).converge(), { template: both });
    expect(live(world).attributes.parameters).toEqual({ Size: 'small' });
  });

  it('keeps its value if it has no default, with a warning', () => {
    const required = declaring({ Size: { Type: 'String' } });
    const world = edit(start({ template: required, parameters: { Size: 'large' } }), { template: required });
    expectWarning(world, `FieldIgnored ${FIELD}.parameters`);
    expect(live(world).attributes.parameters).toEqual({ Size: 'large' });
  });

  it('can leave the template too, unless it is the last', () => {
    const world = start({ template: both, parameters: { Size: 'large' } });
    const zone = declaring({ Zone: { Type: 'String', Default: 'a' } });
    expect(live(edit(world, { template: zone })).attributes.parameters).toEqual({ Zone: 'a' });
    expect(problemsOf(edit(world), ID)).toEqual([`InvalidSpec ${FIELD}.parameters`]);
    expect(stated(world, ID, KEY).templateBody).toBe(zone);
  });
});

describe('an output', () => {
  const json = (sections) => JSON.stringify({ Resources: { Queue: QUEUE }, ...sections }, null, 2);

  it.each([
    ['YAML', template],
    ['JSON', json],
  ])('that is removed from a %s template leaves the ConfigMap and the ledger', (_, write) => {
    const world = edit(start({ template: write(outputs('Url', 'Arn')) }), { template: write(outputs('Url')) });
    expect(Object.keys(typeKeys(configMap(world, ID)))).toEqual(['CLOUDFORMATION_JOBS_URL']);
    expect(Object.keys(entry(world, ID, KEY)!.outputs!)).toEqual(['Url']);
    expect([typeKeys(configMap(edit(world, { template: write({}) }), ID)), problemsOf(world, ID)]).toEqual([{}, []]);
  });

  it('that is removed from a large template at a URL leaves too', () => {
    const Resources = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`Queue${index}`, QUEUE]));
    const world = startAtUrl(template({ Resources, ...outputs('Url') }), {}, { outputs: { Url: 'x', Arn: 'y' } });
    expect(Object.keys(typeKeys(configMap(world, ID)))).toEqual(['CLOUDFORMATION_JOBS_URL']);
  });

  it.each([
    ['a macro', { Transform: 'AddOutputs', ...outputs('Url') }],
    ['a loop', { Transform: 'AWS::LanguageExtensions', Outputs: { 'Fn::ForEach::Each': [] } }],
  ])('that %s made is published', (_, sections) => {
    const world = startAtUrl(template(sections), {}, { outputs: { Made: 'x' } });
    expect(typeKeys(configMap(world, ID))).toEqual({ CLOUDFORMATION_JOBS_MADE: 'x' });
  });
});

describe('while a stack is being updated', () => {
  const sized = template({ Parameters: { Size: { Type: 'String' } }, ...outputs('Url') });
  const before = { template: sized, parameters: { Size: 'small' } };

  it.each([
    ['template', { template: sized.replace('Url', 'Arn') }],
    ['parameters', { parameters: { Size: 'large' } }],
    ['templateUrl', { template: undefined, templateUrl: URL }],
  ])('for its %s, the app is not Ready and keeps the old outputs', (name, change) => {
    const world = start(before).apply(stack({ ...before, ...change }));
    const mark = world.cloud.log.length;
    world.reconcileApp(ID);
    // The provider starts the update, and reports Synced.
    for (const key of world.pendingManaged()) world.reconcileManaged(key);
    world.reconcileApp(ID);
    expect([writesSince(world, mark), world.isReady(ID)]).toEqual([[], false]);
    expect(problemsOf(world, ID)).toEqual([`Provisioning ${FIELD}.${name}`]);
    expect(Object.keys(typeKeys(configMap(world, ID)))).toEqual(['CLOUDFORMATION_JOBS_URL']);
    expect(problemsOf(world.converge(), ID)).toEqual([]);
  });
});

describe('a difference that no update ends', () => {
  const secret = declaring({ Token: { Type: 'String', NoEcho: true } });
  const hidden = { template: secret, parameters: { Token: 'first' } };
  const updates = (world: World) => (world.composed(ID)[KEY] as any).spec.managementPolicies.includes('Update');

  it.each([
    ['a NoEcho parameter', hidden, hidden, 'parameters'],
    ['a template outside ASCII', {}, { template: template({ Outputs: { City: { Value: 'Zürich' } } }) }, 'template'],
    [
      'a parameter outside ASCII',
      {},
      { template: declaring({ City: { Type: 'String' } }), parameters: { City: 'Zürich' } },
      'parameters',
    ],
    ['a new comment', {}, { template: `# Jobs\n${template()}` }, 'template'],
    ['a new description', {}, { template: template({ Description: 'Jobs' }) }, 'template'],
    ['a removed capability', { capabilities: ['CAPABILITY_IAM'] }, {}, 'capabilities'],
  ])('such as %s is a warning, and the updates stop', (_, first, second, name) => {
    const world = edit(start(first), second);
    expectWarning(world, `FieldIgnored ${FIELD}.${name}`);
    expect(updates(world)).toBe(false);
  });

  it('keeps no edit from being sent, and no visible drift from being corrected', () => {
    const world = start({ ...hidden, tags: { team: 'a' }, notificationArns: [TOPIC] });
    const rotated = { ...hidden, parameters: { Token: 'second' } };
    edit(world, { ...rotated, tags: { team: 'a' }, notificationArns: [TOPIC] });
    expect(live(world).attributes.parameters).toEqual({ Token: 'second' });
    expect(live(edit(world, { ...rotated, notificationArns: [TOPIC] })).tags).not.toHaveProperty('team');
    expect(live(edit(world, rotated)).attributes.notificationArns).toEqual([]);
    world.cloud.change(live(world).arn, { attributes: { iamRoleArn: `arn:aws:iam::${ACCOUNT}:role/other` } });
    expect(live(world.converge()).attributes.iamRoleArn).toMatch(/role.stacks$/);
    expect(updates(world)).toBe(false);
  });

  it('goes with the next edit of a resource', () => {
    const world = edit(start(), { template: template({ Description: 'Jobs' }) });
    edit(world, { template: template({ Description: 'Jobs', Resources: { Other: QUEUE } }) });
    expect([problemsOf(world, ID), updates(world)]).toEqual([[], true]);
  });

  it('does not keep a stack from being released or deleted', () => {
    const released = start(hidden)
      .apply(app(ID, {}, { 'cloudctl.io/release': KEY }))
      .converge();
    expect(released.cloud.all('Stack')[0].tags).not.toHaveProperty(['cloudctl.io/owner']);
    const deleted = start({ ...hidden, deletionPolicy: 'Delete', force: true })
      .delete(ID)
      .converge();
    expect(deleted.cloud.all('Stack')).toEqual([]);
  });
});

describe('what CloudFormation would refuse', () => {
  const role = (Properties = {}) => template({ Resources: { Role: { Type: 'AWS::IAM::Role', Properties } } });
  const sizes = declaring({ Size: { Type: 'String', AllowedValues: ['small', 'large'] } });

  const REFUSED: [string, object, string][] = [
    ['a parameter that is not declared', { parameters: { Size: 'small' } }, 'parameters'],
    ['a parameter with no value', { template: sizes }, 'parameters'],
    ['a value that is not allowed', { template: sizes, parameters: { Size: 'huge' } }, 'parameters'],
    ['no resource', { template: 'Description: nothing' }, 'template'],
    ['a role with no capability', { template: role() }, 'capabilities'],
    ['a named role', { template: role({ RoleName: 'jobs' }), capabilities: ['CAPABILITY_IAM'] }, 'capabilities'],
    [
      'a transform with no capability',
      { template: template({ Transform: 'AWS::LanguageExtensions' }) },
      'capabilities',
    ],
  ];

  it.each(REFUSED)('is refused at its field, and nothing is made: %s', (_, fields, name) => {
    const world = start(fields);
    expect([problemsOf(world, ID), world.cloud.log]).toEqual([[`InvalidSpec ${FIELD}.${name}`], []]);
  });

  it.each(REFUSED)('leaves a stack its inputs, and its other fields apply: %s', (_, fields, name) => {
    const world = edit(start(), { ...fields, notificationArns: [TOPIC] });
    expect(problemsOf(world, ID)).toEqual([`InvalidSpec ${FIELD}.${name}`]);
    expect(live(world).attributes).toMatchObject({ templateBody: template(), notificationArns: [TOPIC] });
  });

  it('does not include a named role with its capability, or a long URL', () => {
    expect(start({ template: role({ RoleName: 'jobs' }), capabilities: ['CAPABILITY_NAMED_IAM'] }).isReady(ID)).toBe(
      true,
    );
    expect(start({ template: undefined, templateUrl: `${URL}?versionId=${'v'.repeat(2000)}` }).isReady(ID)).toBe(true);
  });
});

describe('the tags of a stack', () => {
  it.each([
    ['the app', {}, { tags: { 'cost-centre': '' } }, 'spec.tags.cost-centre'],
    ['the stack', { tags: { 'cost-centre': '' } }, {}, `${FIELD}.tags.cost-centre`],
  ])('leave out an empty one of %s, with a warning', (_, fields, spec, field) => {
    const world = start(fields, spec);
    expectWarning(world, `InvalidTags ${field}`);
    expect(live(world).tags).not.toHaveProperty('cost-centre');
  });

  it("leave out an empty one of the platform, which the app's other resources get", () => {
    const world = converge([platform({ tags: { shared: '' } }), stack({}, { sqs: { resources: [{ name: 'in' }] } })]);
    expect([problemsOf(world, ID), live(world).tags.shared, inAws(world, ID, 'sqs/in').tags.shared]).toEqual([
      [],
      undefined,
      '',
    ]);
  });

  it.each(['stage', 'Stage'])('do not set a locked key as %s, and say so', (key) => {
    const world = converge([
      platform({ tags: { stage: 'live' }, lockedTagKeys: ['stage'] }),
      stack({ tags: { [key]: 'trial' } }),
    ]);
    expectWarning(world, `InvalidTags ${FIELD}.tags.${key}`);
    expect(Object.values(live(world).tags)).not.toContain('trial');
  });

  it("are refused if they are too many with the app's, and the stack keeps those that it has", () => {
    const many = (prefix) => Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`${prefix}${index}`, 'x']));
    const world = edit(start({ tags: { own0: 'x' } }), { tags: many('own') }, { tags: many('app') });
    expect(problemsOf(world, ID)).toEqual([`InvalidSpec ${FIELD}.tags`]);
    expect(Object.keys(live(world).tags).filter((key) => /^(own|app)\d/.test(key))).toHaveLength(31);
  });

  it('keep their value in place of one that AWS reserves', () => {
    const world = edit(start({ tags: { from: 'here' } }), { tags: { from: 'aws:here' } });
    expect([problemsOf(world, ID), live(world).tags.from]).toEqual([[`InvalidSpec ${FIELD}.tags.from`], 'here']);
  });
});

describe('a stack that is taken back', () => {
  const found = { notificationArns: [TOPIC], capabilities: ['CAPABILITY_IAM'] };

  function takenBack(fields = {}) {
    const world = start(found);
    const { arn, tags } = live(world);
    const annotations = {
      'cloudctl.io/adopt-from-uid': tags['cloudctl.io/owner-uid'],
      'cloudctl.io/external-ids': `${KEY}=${arn.split('/').at(-1)}`,
    };
    world.delete(ID).converge();
    return world.apply(stack(fields, {}, annotations)).converge();
  }

  it('keeps the topics and capabilities that its entry does not state', () => {
    const world = takenBack();
    expect(problemsOf(world, ID)).toEqual([]);
    expect(live(world).attributes).toMatchObject(found);
  });

  it('loses its topics to a written empty list', () => {
    expect(live(takenBack({ notificationArns: [] })).attributes.notificationArns).toEqual([]);
  });
});

describe('reading a template', () => {
  it('understands the short forms of functions', () => {
    const text = `${template()}Outputs:\n  A: {Value: !Ref Queue}\n  B:\n    Value: !Join ['', [!GetAtt Queue.Arn]]\n  C:\n    Value: !Base64 {Ref: Queue}`;
    expect([...readTemplate(text)!.outputs!]).toEqual(['A', 'B', 'C']);
    expect(readTemplate(text.replace('!Ref', '!Sub'))!.effect).not.toBe(readTemplate(text)!.effect);
  });

  const doubling = Array.from({ length: 60 }, (_, level) => `k${level + 1}: &k${level + 1} [*k${level}, *k${level}]`);
  // Valid YAML, so that only its size can be the reason to give up.
  const parameters = Array.from({ length: 80_000 }, (_, index) => `  a${index}: {}`);

  it.each([
    ['deep YAML', '['.repeat(51_200)],
    ['deep JSON', `${'{"a":'.repeat(8000)}1${'}'.repeat(8000)}`],
    ['aliases that double', ['k0: &k0 x', ...doubling].join('\n')],
    ['an alias of a long text', `a: &a ${'x'.repeat(25_000)}\nb: [${'*a,'.repeat(8000)}]`],
    ['an alias of itself', 'Resources: &all {Again: *all}'],
    ['broken text', ']\n'.repeat(25_000)],
    ['a megabyte of parameters', ['Parameters:', ...parameters].join('\n')],
  ])('gives up on %s, without an error', (_, text) => {
    expect(readTemplate(text)).toBeUndefined();
  });

  it('is done once for one text', () => {
    const first = readTemplate(template(outputs('Once')));
    expect(first).toBeDefined();
    expect(readTemplate(template(outputs('Once')))).toBe(first);
  });
});
