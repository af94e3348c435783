// A DB subnet group that the platform team has granted is the one way into a network, for caches and domains too.

import type { Entry } from '../../api/entry.ts';
import { defineReasons, failing, type Problem } from '../../api/reasons.ts';
import { API_VERSION } from '../../api/spec.ts';
import { parseSubnetGroupGrant, SUBNET_GROUP_GRANT_KIND } from '../../api/subnet-group-grant.ts';
import { type Fields, fieldsOf, textsOf } from '../../crossplane/fields.ts';
import type { MRKind } from '../../crossplane/kinds.ts';
import type { Selector } from '../../crossplane/protocol.ts';
import { providerProblem } from '../../crossplane/provider-errors.ts';
import { waitingForSibling } from '../../model/desired.ts';
import { entryField } from '../../model/entries.ts';
import { instanceGroupId } from '../../model/network.ts';
import { type ResourceType, resourceId } from '../../model/resource-type.ts';
import type { ServiceContext } from '../../model/service.ts';

// biome-ignore format: a table
export const { reasons: subnetGroupReasons, reason } = defineReasons({
  SubnetGroupNotAuthorized: failing('No RDSSubnetGroupGrant lets this namespace use the subnet group.', 'The platform team adds one.'),
  SubnetGroupNotFound: failing('The DB subnet group does not exist.', 'Correct its name, or have the group created.'),
});

export const SubnetGroup: MRKind = { group: 'rds', name: 'SubnetGroup', createdQuickly: true };

export const SUBNET_GROUP_GRANTS: Selector = {
  apiVersion: API_VERSION,
  kind: SUBNET_GROUP_GRANT_KIND,
  matchLabels: {},
};

/** Where an entry asks to be. */
export interface Placement {
  readonly type: ResourceType;
  readonly entry: Entry;
  /** The field of the entry that names the DB subnet group, and its value. */
  readonly subnetGroupField: string;
  readonly subnetGroupName: string;
  /** Its service takes subnets and no DB subnet group, so that group stays observed, for `subnetsOf`. */
  readonly needsSubnets: boolean;
  /** The security groups of a resource that exists. */
  attachedGroups(atProvider: Fields): string[];
}

const fieldOf = ({ type, entry, subnetGroupField }: Placement): string =>
  `${entryField(type.type, entry.name)}.${subnetGroupField}`;

export function ungrantedSubnetGroup({ app, required }: ServiceContext, placement: Placement): Problem | undefined {
  const name = placement.subnetGroupName;
  const granted = required(SUBNET_GROUP_GRANTS).some((object) => {
    const { spec, metadata } = fieldsOf(object);
    if (fieldsOf(spec).dbSubnetGroupName !== name || fieldsOf(metadata).deletionTimestamp !== undefined) return false;
    return parseSubnetGroupGrant(spec)?.allowedNamespaces.includes(app.namespace);
  });
  if (granted) return undefined;
  return {
    reason: reason('SubnetGroupNotAuthorized'),
    field: fieldOf(placement),
    message: `no RDSSubnetGroupGrant allows ${name} to this namespace. The platform team must add one with spec: {dbSubnetGroupName: ${name}, allowedNamespaces: [${app.namespace}]}.`,
  };
}

export const subnetGroupNotFound = (placement: Placement): Problem => ({
  reason: reason('SubnetGroupNotFound'),
  field: fieldOf(placement),
  message: `the DB subnet group ${placement.subnetGroupName} does not exist. Correct the name, or have the group created.`,
});

/** The subnets of the DB subnet group in the order of their ids, or why they are not known. */
export function subnetsOf({ resources }: ServiceContext, placement: Placement): string[] | Problem {
  const group = resources.get(instanceGroupId(resourceId(placement.type.type, placement.entry.name)));
  const observed = group?.children.get(SubnetGroup.name);
  if (observed?.seen === 'present') return textsOf(observed.atProvider.subnetIds).sort();
  if (observed?.seen === 'absent') return subnetGroupNotFound(placement);
  if (observed?.seen === 'failed') return providerProblem(observed);
  return waitingForSibling('waiting for the provider to read the subnet group.');
}
