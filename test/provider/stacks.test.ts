// Edits of a stack whose outcome rests on how Terraform and upjet treat its maps and its template.

import { describe, expect } from 'vitest';
import { app, apply, condition, connection, deploy, ledgerEntry, ready, untilApp } from '../e2e/harness/apps.ts';
import { typeKeys } from '../support/keys.ts';
import { lacks } from '../support/tools.ts';
import { accountOf } from './account.ts';
import { inject } from './faults.ts';
import { expectRest } from './harness/rest.ts';
import { managed, PROVIDER_STACK, story, unique } from './harness/story.ts';
import { untilManaged } from './managed.ts';

const Resources = { Topic: { Type: 'AWS::SNS::Topic' } };

const withStack = (namespace: string, template: object, parameters?: object) =>
  app(namespace, 'shop', {
    tags: { 'cost-centre': '' },
    cloudformation: { stacks: [{ name: 'extras', template: JSON.stringify(template, null, 2), parameters }] },
  });

describe.skipIf(lacks('stacks under the provider', PROVIDER_STACK))('a stack', () => {
  story('loses its parameters and an output, and is Ready only once that has happened', async (stack) => {
    const namespace = unique('stacks-edit');
    const Parameters = { Size: { Type: 'String', Default: 'small' } };
    const Size = { Value: { Ref: 'Size' } };
    const before = { Resources, Parameters, Outputs: { Size, Old: { Value: 'old' } } };
    const [live] = await deploy(stack, withStack(namespace, before, { Size: 'large' }));
    expect(typeKeys(await connection(stack, live))).toEqual({
      CLOUDFORMATION_EXTRAS_OLD: 'old',
      CLOUDFORMATION_EXTRAS_SIZE: 'large',
    });

    // Without the hold, the update could end between two looks at the app.
    const hold = await inject(stack, namespace, 'UpdateStack', 'hold');
    await apply(stack, withStack(namespace, { ...before, Outputs: { Size } }));
    await untilApp(stack, live, 'to wait for the update', (now) => now.status.message?.includes('update the stack'));
    await hold.remove();
    await ready(stack, live);
    expect(typeKeys(await connection(stack, live))).toEqual({ CLOUDFORMATION_EXTRAS_SIZE: 'small' });
    const { outputs, tags } = await accountOf(stack).stack(ledgerEntry(live, 'cloudformation', 'extras').awsName);
    expect([outputs, tags['cloudctl.io/owner']]).toEqual([{ Size: 'small' }, `${namespace}/shop`]);
    expect(Object.keys(tags)).not.toContain('cost-centre');
    // The provider still shows the output that has gone.
    expect((await managed(stack, live))[0].status.atProvider.outputs).toHaveProperty('Old');
    await expectRest(stack, live);
  });

  story('with a NoEcho parameter comes to rest, with a warning', async (stack) => {
    const namespace = unique('stacks-hidden');
    const template = { Resources, Parameters: { Token: { Type: 'String', NoEcho: true } } };
    const [live] = await deploy(stack, withStack(namespace, template, { Token: 'not-a-secret' }));
    await untilApp(stack, live, 'to warn', (now) => condition(now, 'NoWarnings')?.message?.includes('NoEcho'));
    await untilManaged(stack, live, 'to lose Update', ({ spec }) => !spec.managementPolicies.includes('Update'));
    await expectRest(stack, live);
  });
});
