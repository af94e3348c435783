// The subnet group and the parameter group of a cache. Each has a name of its own, and goes only after the cache.

import { deriveName, identifierCharacters, type NameScope } from '../../aws/names.ts';
import { numbersOf } from '../../aws/versions.ts';
import { pick, sortedBy, textsOf } from '../../crossplane/fields.ts';
import type { MRKind } from '../../crossplane/kinds.ts';
import { awaitsConsent, comesWith, partId, partOf, partsOnRecord } from '../../model/companions.ts';
import type { DesiredResource } from '../../model/desired.ts';
import { type ResourceType, resourceId, SUPPORTING } from '../../model/resource-type.ts';
import type { ServiceContext } from '../../model/service.ts';
import { type Placement, subnetsOf } from '../security-groups/subnet-groups.ts';
import type { CacheSpec } from './schema.ts';

export const CacheSubnetGroup: MRKind = { group: 'elasticache', name: 'SubnetGroup', createdQuickly: true };
const ParameterGroup: MRKind = { group: 'elasticache', name: 'ParameterGroup', createdQuickly: true };

const common = {
  ...SUPPORTING,
  condition: 'ElastiCacheReady',
  deletion: { when: 'unused', quietWindow: false },
} as const;

export const subnetGroup: ResourceType = {
  ...common,
  type: 'elasticache-subnetgroup',
  noun: 'cache subnet group',
  kinds: { primary: CacheSubnetGroup, children: [] },
  copy: (atProvider) => pick(atProvider, ['description', 'subnetIds']),
  sticky: ['subnetIds'],
};

export const parameterGroup: ResourceType = {
  ...common,
  type: 'elasticache-parametergroup',
  noun: 'parameter group',
  kinds: { primary: ParameterGroup, children: [] },
  copy: (atProvider) => pick(atProvider, ['description', 'parameter']),
  sticky: ['parameter'],
  size: { bytes: 5000, nameRepeats: 7 },
};

export const cacheId = (name: string): string => resourceId('elasticache', name);

/** A parameter group serves one major version, and cannot change it. */
export function familyOf({ engine, engineVersion }: Pick<CacheSpec, 'engine' | 'engineVersion'>): string {
  const [major] = numbersOf(engineVersion);
  return engine === 'redis' && major === 6 ? 'redis6.x' : `${engine}${major}`;
}

/** A cache that `externalName` names has a subnet group already. */
export const subnetGroupId = ({ name, externalName }: CacheSpec): string | undefined =>
  externalName === undefined ? partId(subnetGroup, 'elasticache', name, 'subnets') : undefined;

export const parameterGroupId = (entry: CacheSpec): string | undefined =>
  Object.keys(entry.parameters ?? {}).length > 0 && !entry.observeOnly
    ? partId(parameterGroup, 'elasticache', entry.name, familyOf(entry))
    : undefined;

export const groupName = (scope: NameScope, cache: string, part: string): string =>
  deriveName(scope, 'elasticache', [cache, part], 200, identifierCharacters);

const groupOf = (context: ServiceContext, entry: CacheSpec, type: ResourceType, part: string) =>
  comesWith(context, 'elasticache', entry, type, part, groupName(context.scope, entry.name, part));

export function desiredSubnetGroup(context: ServiceContext, entry: CacheSpec, placement: Placement): DesiredResource[] {
  if (subnetGroupId(entry) === undefined) return [];
  const { description, ...group } = groupOf(context, entry, subnetGroup, 'subnets');
  const subnets = subnetsOf(context, placement);
  const desired: DesiredResource = {
    ...group,
    blocked: (dependency) => group.blocked(dependency) ?? (Array.isArray(subnets) ? undefined : subnets),
    // A subnet that has a node in it cannot be taken out, so none is.
    configure: ({ kept }) => ({
      fields: {
        subnetIds: [...new Set([...textsOf(kept.subnetIds), ...(Array.isArray(subnets) ? subnets : [])])].sort(),
      },
      defaults: { description },
    }),
  };
  return [desired];
}

/** The group that the entry asks for, and those that it asked for before, for as long as the cache has one of them. */
export function desiredParameterGroups(context: ServiceContext, entry: CacheSpec): DesiredResource[] {
  const { resources } = context;
  const desiredFor = (family: string, current: boolean): DesiredResource => {
    const { description, ...group } = groupOf(context, entry, parameterGroup, family);
    const parameter = sortedBy(Object.entries(entry.parameters ?? {}), ([name]) => name).map(([name, value]) => ({
      name,
      value,
    }));
    const fields = { family, name: group.awsName, ...(current && { parameter }) };
    return { ...group, delete: group.delete || !current, configure: () => ({ fields, defaults: { description } }) };
  };
  const wanted = parameterGroupId(entry);
  const attached = resources.get(cacheId(entry.name))?.primary?.atProvider.parameterGroupName;
  // One that is no longer asked for holds nothing of value, so it goes whatever the deletion policy says.
  const former = partsOnRecord(context, parameterGroup, cacheId(entry.name)).filter(
    ({ id, record }) => id !== wanted && (record?.awsName === attached || awaitsConsent(context, record)),
  );
  return [
    ...(wanted === undefined ? [] : [desiredFor(familyOf(entry), true)]),
    ...former.map((group) => desiredFor(partOf(group), false)),
  ];
}
