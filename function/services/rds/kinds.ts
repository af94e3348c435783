// The kinds of a database, and the settings that an update of each would reset if it omitted them. What the provider
// keeps by itself (zone, port, windows, parameter and option groups) need not be listed.

import { blockOf, type Fields, pick, textOf, words } from '../../crossplane/fields.ts';
import type { MRKind } from '../../crossplane/kinds.ts';

export const Instance: MRKind = {
  group: 'rds',
  name: 'Instance',
  clusterVersion: 'v1beta3',
  assigned: true,
  alsoByName: true,
  remember: ['address', 'dbName', 'engine', 'id', 'identifier', 'masterUserSecret', 'port', 'resourceId'],
};

export const Cluster: MRKind = {
  group: 'rds',
  name: 'Cluster',
  clusterVersion: 'v1beta2',
  remember: [
    'clusterResourceId',
    'databaseName',
    'endpoint',
    'engine',
    'id',
    'masterUserSecret',
    'port',
    'readerEndpoint',
  ],
};

export const ClusterInstance: MRKind = { group: 'rds', name: 'ClusterInstance' };
export const ParameterGroup: MRKind = { group: 'rds', name: 'ParameterGroup', createdQuickly: true };
export const ClusterParameterGroup: MRKind = { group: 'rds', name: 'ClusterParameterGroup', createdQuickly: true };

const OF_ALL = words('copyTagsToSnapshot monitoringInterval monitoringRoleArn performanceInsightsEnabled');
const OF_DATABASE = words(`
  backupRetentionPeriod deletionProtection domain domainIamRoleName enabledCloudwatchLogsExports
  iamDatabaseAuthenticationEnabled storageEncrypted storageType vpcSecurityGroupIds
`);
const OF_ANY_INSTANCE = words('autoMinorVersionUpgrade customIamInstanceProfile instanceClass publiclyAccessible');
const OF_REPLICA = words(`
  allocatedStorage customerOwnedIpEnabled dedicatedLogVolume domainAuthSecretArn domainDnsIps domainFqdn domainOu
  maxAllocatedStorage multiAz replicateSourceDb
`);
const OF_SOURCE = words('dbSubnetGroupName engine kmsKeyId');
const OF_CLUSTER = words(`
  backtrackWindow databaseName enableGlobalWriteForwarding enableHttpEndpoint enableLocalWriteForwarding engineMode
  globalClusterIdentifier masterUsername replicationSourceIdentifier
`);

export const secretArnOf = (atProvider: Fields): string | undefined =>
  textOf(blockOf(atProvider.masterUserSecret).secretArn);

/** The provider never reads this flag back, so only the secret shows that RDS manages the password. */
const passwordOf = (atProvider: Fields): Fields => (secretArnOf(atProvider) ? { manageMasterUserPassword: true } : {});

export const copyReplica = (atProvider: Fields): Fields =>
  pick(atProvider, [...OF_ALL, ...OF_DATABASE, ...OF_ANY_INSTANCE, ...OF_REPLICA]);

export const copyInstance = (atProvider: Fields): Fields => ({
  ...copyReplica(atProvider),
  ...pick(atProvider, [...OF_SOURCE, 'characterSetName', 'dbName', 'username']),
  ...passwordOf(atProvider),
});

export const copyCluster = (atProvider: Fields): Fields => ({
  ...pick(atProvider, [...OF_ALL, ...OF_DATABASE, ...OF_SOURCE, ...OF_CLUSTER]),
  ...passwordOf(atProvider),
});

export const copyClusterInstance = (atProvider: Fields): Fields =>
  pick(atProvider, [...OF_ALL, ...OF_ANY_INSTANCE, 'promotionTier']);
