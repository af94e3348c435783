import { defineReasons, failing, type Problem } from '../../api/reasons.ts';
import type { AppSpec } from '../../api/spec.ts';
import { iamArn, isKeyId, type Place } from '../../aws/arns.ts';
import { deriveName, type NameScope, wordCharacters } from '../../aws/names.ts';
import { type Fields, pick, shown, sortedBy, textOf } from '../../crossplane/fields.ts';
import type { ChildKind, MRKind } from '../../crossplane/kinds.ts';
import { actionsAt, KEY, throughService } from '../../iam/actions.ts';
import { type Statement, statementsOf } from '../../iam/documents.ts';
import type { AllowedPrincipals } from '../../iam/grants.ts';
import { allowByArn } from '../../iam/other-accounts.ts';
import { type Admitting, allowSourcesOfKey } from '../../iam/sources.ts';
import {
  type ChildResource,
  type DesiredResource,
  type Probe,
  type Search,
  waitingForSibling,
} from '../../model/desired.ts';
import {
  dedicatedKeyName,
  entriesOf,
  entryField,
  hasDedicatedKey,
  IN_RESOURCES,
  isExpected,
} from '../../model/entries.ts';
import { KEY_TYPE, keyId, type ResourceType, resourceId } from '../../model/resource-type.ts';
import type { Registry, Scope, Service, ServiceContext } from '../../model/service.ts';
import { admitsRoles, allowedBy, roleStatement } from './existing.ts';
import { DECLARED_KEY, permissions } from './iam.ts';
import { kmsSection } from './schema.ts';

const DELETION_WINDOW_DAYS = 30;

/** The statement that AWS gives every key. Without it, no IAM policy could allow the key, nor anybody manage it. */
function accountStatement(place: Place): Statement {
  const Principal = { AWS: iamArn(place, 'root') };
  return { Action: 'kms:*', Effect: 'Allow', Principal, Resource: '*', Sid: 'Enable IAM User Permissions' };
}

const statementsFor = (input: Admitting): Statement[] => [
  ...allowSourcesOfKey(input),
  ...allowByArn(input, input.allowed.grants, ({ level, via = '' }) => [
    { actions: actionsAt(KEY, level), resources: ['*'], condition: throughService(via, input.region) },
  ]),
];

// biome-ignore format: a table
const { reasons, reason } = defineReasons({
  KeyMissing: failing('A key has vanished, or is scheduled for deletion. It is never made again.', 'Cancel its deletion in KMS, and enable it.'),
  KeyPolicyIncomplete: failing('The policy of a key that the app did not make lacks a statement that the app needs.', 'The owner of the key adds the statements in the message.'),
  KeyDisabled: failing('The key is disabled. It is not enabled for you.', 'Enable it in KMS.'),
});

const Key: MRKind = { group: 'kms', name: 'Key', assigned: true, remember: ['id'] };
const Alias: ChildKind = { group: 'kms', name: 'Alias', createdQuickly: true, deleted: 'never' };

const SETTABLE = [
  'customKeyStoreId',
  'customerMasterKeySpec',
  'description',
  'enableKeyRotation',
  'keyUsage',
  'multiRegion',
  'xksKeyId',
];

/** `name` is the ledger name of a key: as declared, or `TYPE#NAME#key` for a dedicated one. */
export const keyAlias = (scope: NameScope, name: string): string =>
  `alias/${deriveName(scope, 'kms', name.split('#'), 250, wordCharacters)}`;

const key: ResourceType = {
  type: KEY_TYPE,
  noun: 'key',
  condition: 'KMSReady',
  entries: IN_RESOURCES,
  kinds: { primary: Key, children: [Alias] },
  foundBy: { kind: Alias, arnOf: (alias) => textOf(alias.targetKeyArn) },
  enabledField: 'isEnabled',
  // The provider leaves out a flag that is false, and the default here is true.
  copy: (atProvider) => ({ ...(textOf(atProvider.id) && { enableKeyRotation: false }), ...pick(atProvider, SETTABLE) }),
  whenMissing: {
    reason: reason('KeyMissing'),
    remedy:
      'If it is scheduled for deletion, cancel that in KMS and enable it. To start over with a new key, delete its alias, remove the entry and declare it again, with no externalName.',
  },
  deletion: { when: 'unused', quietWindow: true },
  encryption: 'key',
  resourcePolicy: {
    in: 'field',
    condition: 'KeyPolicyReady',
    limits: { bytes: 32_768 },
    statements: (input) => [
      // A key that was adopted brings its own statements.
      ...(input.created ? [accountStatement(input)] : []),
      ...statementsFor(input),
    ],
  },
  access: {
    tables: () => [DECLARED_KEY],
    permissions: ({ arn, extraActions }, level) => [
      { actions: actionsAt(DECLARED_KEY, level, extraActions), resources: [arn] },
    ],
  },
  connectionDetails: () => ({}),
  connectionKeys: () => [],
  network: 'none',
  credentials: 'none',
  alarms: 'none',
  size: { bytes: 3400, nameRepeats: 6 },
};

export type KeyEntry = Pick<DesiredResource, 'name' | 'field' | 'delete' | 'adopt' | 'parent' | 'observeOnly'> & {
  /** For a key that was made elsewhere: its alias, with `alias/`, or its id. */
  readonly existing?: string | undefined;
  /** Its resource is named by `externalName`. */
  readonly forExisting?: boolean;
};

function disabledProblem(awsName: string, atProvider: Fields): Problem | undefined {
  const message = `${awsName} is disabled, so nothing under it can be read or written. Enable it in KMS.`;
  return atProvider.isEnabled === false ? { reason: reason('KeyDisabled'), message } : undefined;
}

/** What the owner of a key that was made elsewhere must add to its policy, beyond the statements in `lacking`. */
function policyProblems(scope: Scope, awsName: string, { policy }: Fields, lacking: readonly Statement[]): Problem[] {
  const forRoles = admitsRoles(policy, scope, `${scope.namespace}-${scope.name}-`.slice(0, 51))
    ? []
    : [roleStatement(scope)];
  const statements = [...forRoles, ...lacking].map(({ Sid: _, ...statement }) => statement);
  const denial = statementsOf(policy).some(({ Effect }) => Effect === 'Deny') ? ', and not deny' : '';
  const message = `the owner of ${awsName} must add to its policy${denial}: ${JSON.stringify(statements)}`;
  return statements.length > 0 ? [{ condition: 'KeyPolicyReady', reason: reason('KeyPolicyIncomplete'), message }] : [];
}

export function desiredKey(
  { scope }: ServiceContext,
  { forExisting = false, existing, ...entry }: KeyEntry,
): DesiredResource {
  const awsName = existing ?? keyAlias(scope, entry.name);
  const hasAlias = awsName.startsWith('alias/');
  const alias = { kind: Alias, externalName: awsName.slice('alias/'.length), locator: {} } as const;
  function search(probe: Probe): Search {
    const { seen, atProvider } = probe(alias);
    const id = textOf(atProvider.targetKeyId);
    if (seen === 'present' && id !== undefined) return { id };
    if (seen !== 'absent')
      return { wait: { reason: 'Provisioning', message: `waiting for the provider to look for ${awsName}.` } };
    const message = `there is no ${awsName} in account ${scope.accountId}, ${scope.region}. Correct externalName, or remove it to have a key created.`;
    return existing === undefined ? { absent: {} } : { wait: { reason: 'ExternalResourceNotFound', message } };
  }
  return {
    ...entry,
    type: key,
    awsName,
    arn: '',
    ...(existing !== undefined && { external: true }),
    ...(hasAlias ? { search } : { externalName: awsName }),
    blocked(dependency) {
      if (entry.parent === undefined || isExpected(dependency(entry.parent), forExisting)) return undefined;
      return waitingForSibling(`the key is made once ${entry.parent} is known to need it.`);
    },
    conflict(atProvider) {
      // The provider does not show who manages a key, and AWS describes its own in these words.
      if (/^Default (master )?key that protects my /.test(shown(atProvider.description)))
        return { reason: 'AdoptionConflict', message: `AWS manages ${awsName}. Name a customer-managed key.` };
      if ((atProvider.customerMasterKeySpec ?? 'SYMMETRIC_DEFAULT') !== 'SYMMETRIC_DEFAULT')
        return {
          reason: 'AdoptionConflict',
          message: `${awsName} is not a symmetric encryption key. Use another name.`,
        };
      // Adoption records the policy, and would overwrite a statement that is added afterwards.
      return existing === undefined || entry.observeOnly
        ? undefined
        : policyProblems(scope, awsName, atProvider, [])[0];
    },
    whenObserved(atProvider, wanted) {
      const write = (allowed: AllowedPrincipals): Statement[] => statementsFor({ ...scope, allowed });
      const { admitted, missing } = allowedBy(atProvider.policy, wanted, write);
      const problems = policyProblems(scope, awsName, atProvider, write(missing));
      return { admitted, problems: [disabledProblem(awsName, atProvider) ?? [], problems].flat() };
    },
    configure(live) {
      const id = textOf(live.atProvider.keyId) ?? textOf(live.atProvider.id);
      const description = `${scope.namespace}/${scope.name}: ${entry.name}`;
      const unusable = disabledProblem(awsName, live.atProvider);
      const own: ChildResource = {
        ...alias,
        fields: { targetKeyId: id },
        protects: true,
        // Writing an alias that exists would take it from another key.
        named: true,
        conflict: (found) =>
          found === undefined || found.targetKeyId === id
            ? undefined
            : { reason: 'NameTaken', message: `${awsName} now points at another key. Delete that alias.` },
      };
      return {
        fields: { deletionWindowInDays: DELETION_WINDOW_DAYS },
        defaults: { description: live.taken ? undefined : description, enableKeyRotation: true },
        // Any update would enable it again.
        skipUpdate: unusable !== undefined,
        unusable,
        // An alias that somebody else gave the key stays theirs.
        children: existing === undefined ? [own] : hasAlias ? [{ ...alias, observes: true }] : [],
      };
    },
  };
}

/** The declared keys, and a dedicated one for each entry of any service that has `encryption.enabled`. */
function keysOf(spec: AppSpec, registry: Registry): KeyEntry[] {
  const keys: KeyEntry[] = entriesOf(spec, key).map(({ name, deletionPolicy, adopt, externalName, observeOnly }) => ({
    name,
    ...(externalName !== undefined && {
      existing: isKeyId(externalName) ? externalName : `alias/${externalName}`,
      observeOnly,
    }),
    field: entryField('kms', name),
    delete: deletionPolicy === 'Delete',
    adopt: adopt ?? false,
  }));
  for (const type of registry.entryTypes) {
    const section = type.type;
    for (const entry of entriesOf(spec, type)) {
      if (!hasDedicatedKey(entry)) continue;
      keys.push({
        name: dedicatedKeyName(section, entry.name),
        field: `${entryField(section, entry.name)}.encryption`,
        delete: entry.deletionPolicy === 'Delete',
        adopt: entry.adopt ?? false,
        parent: resourceId(section, entry.name),
        forExisting: entry.externalName !== undefined,
      });
    }
  }
  return keys;
}

export const kms: Service = {
  sections: { kms: kmsSection },
  conditions: [key.condition, 'KeyPolicyReady'],
  reasons,
  types: [key],
  permissions,
  ids: (spec, registry) => keysOf(spec, registry).map(({ name }) => keyId(name)),
  desire: (context) =>
    sortedBy(keysOf(context.app.spec, context.registry), ({ name }) => name).map((entry) => desiredKey(context, entry)),
};
