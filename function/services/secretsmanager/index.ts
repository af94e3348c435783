// The secret and its policy. No MR here has a field for its value, so the value never passes through Crossplane.

import { defineReasons, failing } from '../../api/reasons.ts';
import { isAwsManagedKey } from '../../aws/arns.ts';
import { anyCharacters, deriveName, type NameScope } from '../../aws/names.ts';
import { NO_FIELDS, pick, textOf } from '../../crossplane/fields.ts';
import type { ChildKind, MRKind } from '../../crossplane/kinds.ts';
import { actionsAt } from '../../iam/actions.ts';
import { restrictToGrantees } from '../../iam/statements.ts';
import type { DesiredResource } from '../../model/desired.ts';
import { entryIds, fromEntry, IN_RESOURCES, sortedEntries } from '../../model/entries.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import type { Service, ServiceContext } from '../../model/service.ts';
import { GRANTED_SECRET, OWN_SECRET, permissions, SECRET_WRITES } from './iam.ts';
import { type SecretSpec, secretsmanagerSection } from './schema.ts';

// biome-ignore format: a table
const { reasons, reason } = defineReasons({
  SecretMissing: failing('A secret has vanished. It is never made again empty.', 'Restore it within its recovery window, or remove the entry and declare it again.'),
  SecretAwaitingDeletion: failing('A deleted secret keeps its name until its recovery window ends.', 'Restore it with the command in the message, or rename the entry.'),
});

const RECOVERY_DAYS = 30;

const Secret: MRKind = {
  group: 'secretsmanager',
  name: 'Secret',
  createdQuickly: true,
  assigned: true,
  alsoByName: true,
};
const SecretPolicy: ChildKind = { group: 'secretsmanager', name: 'SecretPolicy', deleted: 'never' };

export const secretName = (scope: NameScope, name: string): string =>
  deriveName(scope, 'secretsmanager', [name], 255, anyCharacters);

const secret: ResourceType<SecretSpec> = {
  type: 'secretsmanager',
  noun: 'secret',
  condition: 'SecretsManagerReady',
  entries: IN_RESOURCES,
  kinds: { primary: Secret, children: [SecretPolicy] },
  // The id of an MR that found it by name is that name.
  idField: 'arn',
  syncedAs: 'SecretsManager',
  // Replicas and rotation stay as they are when an update omits them.
  copy: (atProvider) => pick(atProvider, ['description', 'kmsKeyId']),
  whenMissing: {
    reason: reason('SecretMissing'),
    remedy:
      'Restore it with aws secretsmanager restore-secret, or to start over remove the entry and declare it again.',
  },
  nameHeld: {
    error: /(scheduled|marked) for deletion/,
    problem: ({ awsName, region }) => ({
      reason: reason('SecretAwaitingDeletion'),
      message: `a deleted secret keeps the name ${awsName} until its recovery window ends. To use it again, run: aws secretsmanager restore-secret --region ${region} --secret-id ${awsName}. For a new one, rename the entry, or wait: creating it is tried every hour.`,
    }),
  },
  deletion: {
    when: 'empty',
    blockWrites: (arn) => ({ actions: SECRET_WRITES, resources: arn }),
    refusedIfNotEmpty: false,
    prepare: () => NO_FIELDS,
  },
  encryption: {
    keyUsedBy: 'callers',
    keyOf: ({ kmsKeyId }) => (isAwsManagedKey(kmsKeyId, 'secretsmanager') ? undefined : textOf(kmsKeyId)),
    hasAwsKey: () => true,
    viaService: 'secretsmanager',
    neededFor: ['secretsmanager:GetSecretValue', 'secretsmanager:PutSecretValue'],
  },
  resourcePolicy: {
    in: 'child',
    address: ({ arn }) => ({ kind: SecretPolicy, externalName: arn, locator: { secretArn: arn } }),
    shownByResource: true,
    limits: { bytes: 20_480 },
    statements: (input) =>
      restrictToGrantees(input, { actions: 'secretsmanager:*', resources: input.arn, tables: [GRANTED_SECRET] }),
  },
  access: {
    tables: () => [OWN_SECRET, GRANTED_SECRET],
    permissions: ({ arn, extraActions }, level) => [
      { actions: actionsAt(level === 'Owner' ? OWN_SECRET : GRANTED_SECRET, level, extraActions), resources: [arn] },
    ],
  },
  // Its name and its ARN, which every resource publishes, are all that a client needs. From another account only
  // the ARN finds it.
  connectionDetails: ({ arn }, _level, grant) => ({ NAME: grant?.account && arn }),
  connectionKeys: () => [],
  network: 'none',
  credentials: 'none',
  // CloudWatch has no metric for one secret.
  alarms: 'none',
  size: { bytes: 4200, nameRepeats: 16 },
};

function desiredSecret(context: ServiceContext, entry: SecretSpec): DesiredResource {
  const awsName = entry.externalName ?? secretName(context.scope, entry.name);
  const { description } = entry;
  return {
    ...fromEntry(context, secret, entry, { description }),
    awsName,
    arn: '',
    externalName: awsName,
    configure: ({ keyReference }) => ({
      fields: { description, kmsKeyId: keyReference, name: awsName, recoveryWindowInDays: RECOVERY_DAYS },
    }),
  };
}

export const secretsmanager: Service = {
  sections: { secretsmanager: secretsmanagerSection },
  conditions: [secret.condition],
  conditionsOnFirstUse: true,
  optionalProvider: SecretPolicy,
  reasons,
  types: [secret],
  permissions,
  ids: (spec) => entryIds(spec, secret),
  desire: (context) => sortedEntries(context.app.spec, secret).map((entry) => desiredSecret(context, entry)),
};
