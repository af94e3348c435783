// A role of an app, with its policies.

import type { Problem } from '../../api/reasons.ts';
import { iamArn, type Place } from '../../aws/arns.ts';
import { anyCharacters, deriveName } from '../../aws/names.ts';
import { pick } from '../../crossplane/fields.ts';
import type { ChildKind, MRKind } from '../../crossplane/kinds.ts';
import { isInForce } from '../../iam/documents.ts';
import { INLINE } from '../../iam/packing.ts';
import { trustPolicy, usesPodIdentity } from '../../iam/trust.ts';
import { type ChildResource, type DesiredResource, waitingForSibling } from '../../model/desired.ts';
import type { Resources } from '../../model/observed.ts';
import { WORKLOAD } from '../../model/ownership.ts';
import { type ResourceType, SUPPORTING } from '../../model/resource-type.ts';
import { DEFAULT_ROLE, nameWithin, ROLE_TYPE, roleId, roleName, workloadIn } from '../../model/role.ts';
import type { Service, ServiceContext } from '../../model/service.ts';
import type { Workload } from '../../model/workloads.ts';
import { permissions } from './iam.ts';

export const INLINE_POLICY_NAME = 'cloudctl-derived-policy';

const inIam = { group: 'iam', global: true } as const;
const Role: MRKind = { ...inIam, name: 'Role', createdQuickly: true };
const ManagedPolicy: MRKind = { ...inIam, name: 'Policy', createdQuickly: true };
const RolePolicy: ChildKind = { ...inIam, name: 'RolePolicy', deleted: 'withEntry' };
const Attachment: ChildKind = { ...inIam, name: 'RolePolicyAttachment', assigned: true, deleted: 'withEntry' };
const PodIdentityAssociation: ChildKind = {
  group: 'eks',
  name: 'PodIdentityAssociation',
  assigned: true,
  taggingType: 'eks:podidentityassociation',
  deleted: 'withEntry',
};

const common = { ...SUPPORTING, type: ROLE_TYPE, condition: 'IAMReady', deletion: { when: 'immediately' } } as const;

const role: ResourceType = {
  ...common,
  onlyName: DEFAULT_ROLE,
  noun: 'role',
  kinds: { primary: Role, children: [RolePolicy, PodIdentityAssociation] },
  // Its policies have MRs of their own, so `inlinePolicy` and `managedPolicyArns` must never be stated here.
  copy: (atProvider) => pick(atProvider, ['description', 'maxSessionDuration', 'path', 'permissionsBoundary']),
  sticky: ['path'],
};

const managedPolicy: ResourceType = {
  ...common,
  noun: 'managed policy',
  kinds: { primary: ManagedPolicy, children: [Attachment] },
  locatorFields: ['path'],
  copy: (atProvider) => pick(atProvider, ['description']),
};

/** The policy documents of the role of a workload by name, as their MRs state them or as AWS has them. */
export function rolePolicies(
  resources: Resources,
  workload: string | undefined,
  side: 'forProvider' | 'atProvider',
): Map<string, unknown> {
  const documents = new Map<string, unknown>();
  for (const { id, type, name, primary, children } of resources.values()) {
    const managed = type === role ? children.get(RolePolicy.name) : type === managedPolicy ? primary : undefined;
    if (managed && workloadIn(id) === workload)
      documents.set(type === role ? INLINE : name.slice(name.indexOf('#') + 1), managed[side].policy);
  }
  return documents;
}

export interface RoleInput {
  readonly workload: Workload;
  /** Where the EKS cluster is, which a namespace's own settings do not change. */
  readonly cluster: Place;
  /** The ServiceAccount to trust, if one may be. */
  readonly account: string | undefined;
  readonly documents: ReadonlyMap<string, string>;
  /** The field of an entry that the first version of the inline policy waits for. */
  readonly awaited: string | undefined;
}

function desiredRoleItself(context: ServiceContext, input: RoleInput): DesiredResource {
  const { workload, cluster, account, documents, awaited } = input;
  const { scope, settings, app } = context;
  const awsName = roleName(scope, workload.role);
  const problems: Problem[] = [];
  if (settings.identity === 'podIdentity' && !usesPodIdentity(settings, cluster)) {
    const message =
      "Pod Identity needs the role in the cluster's own account. The platform team must set identity: irsa for this namespace.";
    problems.push({ reason: 'NotSupported', message });
  }
  return {
    type: role,
    name: workload.role,
    field: workload.field,
    tags: workload.name === undefined ? undefined : { [WORKLOAD]: workload.name },
    awsName,
    arn: iamArn(scope, `role${settings.rolePath}${awsName}`),
    externalName: awsName,
    delete: true,
    trusts: account,
    problems,
    configure(live) {
      const children: ChildResource[] = [];
      const policy = documents.get(INLINE);
      const inline = { kind: RolePolicy, externalName: INLINE_POLICY_NAME, locator: { role: awsName } };
      // A part of it would replace the whole policy that an adopted role has, under pods that are running.
      const waits = awaited !== undefined && live.childFields(RolePolicy) === undefined;
      const wait = waits
        ? waitingForSibling(`its policy is first written when it is whole, and waits for ${awaited}.`)
        : undefined;
      if (policy !== undefined) children.push({ ...inline, fields: { policy }, wait });
      if (account !== undefined && usesPodIdentity(settings, cluster)) {
        const id = `${settings.eksClusterName}/${account}`;
        const locator = { region: cluster.region, clusterName: settings.eksClusterName };
        const fields = { namespace: app.namespace, serviceAccount: account, roleArn: live.arn };
        children.push({ kind: PodIdentityAssociation, id, locator, fields, tagged: true });
      }
      const assumeRolePolicy = trustPolicy(settings, cluster, app.namespace, account);
      return {
        // Synced turns True when an update starts, so only the policy itself shows whom the role trusts.
        ...(!isInForce(live.atProvider.assumeRolePolicy, assumeRolePolicy) && { confirm: { assumeRolePolicy } }),
        fields: {
          assumeRolePolicy,
          // Another path would need another role.
          path: live.kept.path === undefined ? settings.rolePath : undefined,
          permissionsBoundary: settings.permissionsBoundaryArn,
        },
        children,
      };
    },
  };
}

function desiredManagedPolicy(
  { scope, settings }: ServiceContext,
  input: RoleInput,
  document: string,
): DesiredResource {
  const policy = input.documents.get(document);
  const name = nameWithin(input.workload.name, document);
  const awsName = deriveName(scope, 'iam', name.split('#'), 128, anyCharacters);
  const holderId = roleId(input.workload.role);
  const waitingForRole: Problem = waitingForSibling('a policy waits for the role.');
  return {
    type: managedPolicy,
    name,
    field: input.workload.field,
    awsName,
    arn: iamArn(scope, `policy${settings.rolePath}${awsName}`),
    externalName: awsName,
    locator: { path: settings.rolePath },
    delete: true,
    trusts: input.account,
    blocked: (dependency) => (dependency(holderId)?.managed ? undefined : waitingForRole),
    configure(live) {
      const holder = live.dependency(holderId);
      const wait = holder?.usable ? undefined : waitingForRole;
      const fields = { policyArn: live.arn, role: holder?.awsName };
      return { fields: { policy }, children: [{ kind: Attachment, locator: {}, fields, wait }] };
    },
  };
}

export function desiredRole(context: ServiceContext, input: RoleInput): DesiredResource[] {
  const managed = [...input.documents.keys()].filter((name) => name !== INLINE);
  return [desiredRoleItself(context, input), ...managed.map((name) => desiredManagedPolicy(context, input, name))];
}

/** A role follows from what became of all other resources, so a later stage calls `desiredRole`. */
export const iam: Service = {
  sections: {},
  conditions: [role.condition],
  reasons: {},
  types: [role, managedPolicy],
  permissions,
  ids: () => [],
  desire: () => [],
};
