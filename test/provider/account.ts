// What moto holds, read with AWS's own APIs. Nothing here looks at a spec or a status.

import { DynamoDB, ResourceNotFoundException } from '@aws-sdk/client-dynamodb';
import { runSimulation } from '@cloud-copilot/iam-simulate';
import type { AwsCall } from '../support/moto.ts';
import { HOME } from './harness/settings.ts';
import type { ProviderStack } from './harness/story.ts';

type Tags = Record<string, string>;

const tagMap = (tags: { Key?: string; Value?: string }[] = []): Tags =>
  Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value]));

const entities = { quot: '"', apos: "'", lt: '<', gt: '>', amp: '&' };

/** The text of each element with this name. */
export const elements = (xml: string, name: string): string[] =>
  [...xml.matchAll(new RegExp(`<${name}>(.*?)</${name}>`, 'gs'))].map(([, text]) =>
    text.replace(/&(quot|apos|lt|gt|amp);/g, (_, entity) => entities[entity]),
  );

function tagsIn(xml: string, key = 'Key', value = 'Value'): Tags {
  const values = elements(xml, value);
  return Object.fromEntries(elements(xml, key).map((name, index) => [name, values[index]]));
}

/** Everybody's calls of one operation that mention the text. */
export const callsTo = async ({ controls }: ProviderStack, match: string, operation: string): Promise<AwsCall[]> =>
  (await controls.awsJournal({ match })).filter((call) => call.operation === operation);

export function accountOf({ aws, controls }: ProviderStack) {
  const dynamodb = new DynamoDB(aws.clientConfig);

  async function role(RoleName: string) {
    const ask = (Action: string, more = {}) => aws.query('iam', { Action, RoleName, ...more });
    const found = await ask('GetRole').catch((error) => {
      if (!error.message.includes('NoSuchEntity')) throw error;
    });
    if (!found) return undefined;
    const policies = elements(await ask('ListRolePolicies'), 'member').map(async (name) => {
      const [document] = elements(await ask('GetRolePolicy', { PolicyName: name }), 'PolicyDocument');
      return { name, policy: JSON.parse(decodeURIComponent(document)) };
    });
    return { arn: elements(found, 'Arn')[0], tags: tagsIn(found), policies: await Promise.all(policies) };
  }

  const tablePolicy = async (ResourceArn: string) =>
    JSON.parse((await dynamodb.getResourcePolicy({ ResourceArn })).Policy!);

  return {
    dynamodb,
    role,
    tablePolicy,

    tableTags: async (ResourceArn: string) => tagMap((await dynamodb.listTagsOfResource({ ResourceArn })).Tags),

    async hasTable(TableName: string): Promise<boolean> {
      return dynamodb.describeTable({ TableName }).then(
        () => true,
        (error) => (error instanceof ResourceNotFoundException ? false : Promise.reject(error)),
      );
    },

    /** What the role's policies and the table's together make of a GetItem. */
    async readAccess(roleName: string, tableArn: string) {
      const reader = await role(roleName);
      if (!reader) return 'ImplicitlyDenied';
      const tags = Object.entries(reader.tags).map(([key, value]) => [`aws:PrincipalTag/${key}`, value]);
      const request = {
        principal: reader.arn,
        action: 'dynamodb:GetItem',
        resource: { resource: tableArn, accountId: HOME.accountId },
        contextVariables: { 'aws:SecureTransport': 'true', ...Object.fromEntries(tags) },
      };
      const policies = { identityPolicies: reader.policies, resourcePolicy: await tablePolicy(tableArn) };
      const result = await runSimulation(
        { request, ...policies, serviceControlPolicies: [], resourceControlPolicies: [] },
        {},
      );
      if (result.resultType === 'error') throw new Error(`Cannot simulate: ${JSON.stringify(result.errors)}`);
      return result.overallResult;
    },

    async stack(StackName: string) {
      const xml = await aws.query('cloudformation', { Action: 'DescribeStacks', StackName });
      const [id, status] = ['StackId', 'StackStatus'].map((name) => elements(xml, name)[0]);
      return { id, status, outputs: tagsIn(xml, 'OutputKey', 'OutputValue'), tags: tagsIn(xml) };
    },

    async securityGroup(name: string) {
      const filter = { 'Filter.1.Name': 'group-name', 'Filter.1.Value.1': name };
      const xml = await aws.query('ec2', { Action: 'DescribeSecurityGroups', ...filter });
      const id = elements(xml, 'securityGroupArn')[0].split('/')[1];
      const admits = elements(elements(xml, 'ipPermissions').join(), 'groupId');
      return { id, admits, tags: tagsIn(xml, 'key', 'value') };
    },

    /** The provider's writes that mention the text, whether or not AWS accepted them. */
    async writes(match: string, since = 0): Promise<AwsCall[]> {
      return (await controls.awsJournal({ match, since })).filter(({ caller, write }) => caller !== 'test' && write);
    },
  };
}
