// The kinds of managed resource (MR) of provider-upjet-aws 2.6. Each service lists those that it composes.

import type { Fields } from './fields.ts';

export type Flavour = 'namespaced' | 'claim';

export interface MRKind {
  /** The first label of the API group, such as `sqs`. Two groups can have a kind of the same name. */
  readonly group: string;
  readonly name: string;
  /** The version of the cluster-scoped kind, where it is not v1beta1. Namespaced kinds have only that one. */
  readonly clusterVersion?: string;
  /** It has no `region` field. */
  readonly global?: true;
  /** AWS or the provider chooses the external name, and the provider saves it only under LateInitialize. */
  readonly assigned?: true;
  /** Its name finds it too, so it needs no LateInitialize, which would copy its live settings into the spec for good. */
  readonly alsoByName?: true;
  /** It is probed first, and AWS then creates it within seconds. If its MR stays in Creating, the provider has stalled. */
  readonly createdQuickly?: true;
  /** Its type in the tagging API, if that is the only way to find one whose id was never saved. */
  readonly taggingType?: string;
  /** Fields of `atProvider` that only AWS knows and others depend on. An annotation keeps them through a restore. */
  readonly remember?: readonly string[];
  /** The field with the policy of the resource, if that is not `policy`. */
  readonly policyField?: string;
  /** Text fields that are removed by omitting them, and that late initialisation would put back. */
  readonly clearable?: readonly string[];
  /**
   * For a child resource: when it is deleted in AWS.
   * - `never`: it protects data.
   * - `whenUndeclared`: when its entry stops asking for it. It outlives the entry and the app.
   * - `withEntry`: it gives access, so it always has Delete, and also goes with the entry and with the app.
   */
  readonly deleted?: 'never' | 'whenUndeclared' | 'withEntry';
  /** For a child resource: until it is gone, AWS goes on using what its parent `uses`, as a redrive policy does. */
  readonly keepsUses?: true;
}

export type ChildKind = MRKind & Required<Pick<MRKind, 'deleted'>>;

export function groupOf(kind: MRKind, flavour: Flavour): string {
  return `${kind.group}.aws.${flavour === 'namespaced' ? 'm.' : ''}upbound.io`;
}

export function apiVersionOf(kind: MRKind, flavour: Flavour): string {
  return `${groupOf(kind, flavour)}/${(flavour === 'claim' && kind.clusterVersion) || 'v1beta1'}`;
}

function plural(kind: string): string {
  const word = kind.toLowerCase();
  if (word.endsWith('y') && !word.endsWith('ey')) return `${word.slice(0, -1)}ies`;
  if (word.endsWith('alias')) return `${word}es`;
  return word.endsWith('s') ? word : `${word}s`;
}

export const crdNameOf = (kind: MRKind, flavour: Flavour): string => `${plural(kind.name)}.${groupOf(kind, flavour)}`;

export const policyFieldOf = (kind: MRKind): string => kind.policyField ?? 'policy';

/** The policy in `forProvider` or `atProvider`. */
export const policyIn = (kind: MRKind, fields: Fields): unknown => fields[policyFieldOf(kind)];
