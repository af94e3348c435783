// Specs and edits with a known verdict. Both zod (test/api) and the API server (test/e2e) are held to them.

export const REF = { namespace: 'other', name: 'app', resourceName: 'thing' };
const TOPIC = 'arn:aws:sns:eu-central-1:111122223333:legacy-orders';
const GRANTEE = { namespace: 'other', name: 'app' };
const DATABASE = {
  dbSubnetGroupName: 'private',
  engine: 'postgres',
  engineVersion: '17.2',
  instanceClass: 'db.t4g.micro',
  allocatedStorage: 50,
};
const AURORA = { dbSubnetGroupName: 'private', engine: 'aurora-postgresql', engineVersion: '16' };

const entry = (section, base) => (fields) => ({ [section]: { resources: [{ name: 'main', ...base, ...fields }] } });
export const queue = entry('sqs', {});
export const topic = entry('sns', {});
export const bucket = entry('s3', {});
export const table = entry('dynamodb', { partitionKey: 'id' });
export const database = entry('rds', DATABASE);
const secret = entry('secretsmanager', {});
const CACHE = { subnetGroupName: 'private', engine: 'valkey', engineVersion: '8.0', nodeType: 'cache.t4g.micro' };
const cache = entry('elasticache', CACHE);
const DOMAIN = { subnetGroupName: 'private', engineVersion: 'OpenSearch_2.19', instanceType: 't3.small.search' };
const domain = entry('opensearch', DOMAIN);
export const stack = (fields) => ({ cloudformation: { stacks: [{ name: 'main', template: '{}', ...fields }] } });
const index = (fields, tableFields = {}) =>
  table({ ...tableFields, indexes: [{ name: 'by-user', partitionKey: 'user', ...fields }] });

/** The fields that say who uses the resources, and with what. */
export const WORKLOADS = {
  createServiceAccount: false,
  defaultWorkload: true,
  permissions: [{ name: 'models', resources: ['arn:aws:bedrock:$(AWS_REGION)::foundation-model/a'] }],
  env: { QUEUE: '$(SQS_MAIN_URL)' },
  workloads: [
    { name: 'web', access: { 'sqs/main': 'WriteOnly' }, permissions: ['models'], env: { ROLE: 'web' } },
    { name: 'worker', serviceAccountName: 'jobs', createServiceAccount: true, access: { '*': 'ReadWrite' } },
  ],
};

/** A valid spec with every service and most of its fields. */
export const EVERYTHING = {
  ...WORKLOADS,
  serviceAccountName: 'runner',
  networkServiceAccountName: 'sql.runner',
  tags: { team: 'shop', 'coût centre': '' },
  alarms: { enabled: true, snsTopicRef: REF },
  kms: { resources: [{ name: 'shared/key', deletionPolicy: 'Delete', adopt: true }] },
  sqs: {
    consumes: [{ ...REF, as: 'theirs' }],
    resources: [
      {
        name: 'main',
        fifo: false,
        dlq: true,
        encryption: { enabled: false, kmsKeyRef: 'shared/key' },
        subscribesTo: [{ ...REF, rawDelivery: true, filterPolicy: { a: [null, 1] }, filterPolicyScope: 'MessageBody' }],
        sharedWith: [{ ...GRANTEE, access: 'WriteOnly' }],
        sharedWithExternal: [{ principal: 'partner', access: 'WriteOnly' }],
        allowServices: [{ service: 'events', sourceArn: 'arn:aws:events:$(AWS_REGION):111122223333:rule/a-*' }],
        subscribesToExternal: [
          { topicArn: TOPIC, rawDelivery: true, filterPolicy: { a: [1] }, filterPolicyScope: 'MessageBody' },
        ],
        overrides: {
          visibilityTimeoutSeconds: 0,
          maxReceiveCount: 3,
          contentBasedDeduplication: false,
          messageRetentionSeconds: 60,
          delaySeconds: 900,
          receiveWaitTimeSeconds: 20,
          maxMessageSize: 1_048_576,
        },
        deletionPolicy: 'Delete',
        force: true,
        adopt: true,
      },
      { name: 'old', fifo: true, externalName: 'old.fifo', observeOnly: true },
      { name: 'taken', dlq: true, externalName: 'taken', dlqExternalName: 'taken-dead', adopt: true },
      { name: 'leaving', moveTo: REF },
      { name: 'arriving', movedFrom: REF },
    ],
  },
  sns: {
    consumes: [REF],
    resources: [
      {
        name: 'main',
        fifo: true,
        encryption: { enabled: true },
        sharedWith: [GRANTEE],
        overrides: { contentBasedDeduplication: true },
        externalName: 'main.fifo',
        adopt: true,
      },
    ],
  },
  s3: {
    consumes: [REF],
    resources: [
      {
        name: 'main.v2',
        backup: { enabled: true },
        encryption: {},
        notifications: [
          { events: ['s3:ObjectCreated:*'], prefix: 'in/', suffix: '.png', queue: 'main' },
          { events: ['s3:ObjectRemoved:*'], topic: 'main' },
        ],
        cors: [
          {
            allowedOrigins: ['https://*.example.com'],
            allowedMethods: ['PUT'],
            allowedHeaders: ['*'],
            exposeHeaders: ['ETag'],
            maxAgeSeconds: 60,
          },
        ],
        sharedWith: [{ ...GRANTEE, access: 'ReadWrite', prefix: 'in/' }],
        sharedWithExternal: [{ principal: 'partner', prefix: 'in/' }],
        allowServices: [{ service: 'cloudfront', sourceArn: '$(CLOUDFORMATION_CDN_ARN)' }],
        overrides: {
          versioningEnabled: false,
          lifecycleRules: [
            {
              id: 'age out',
              prefix: 'logs/',
              keepNoncurrentVersions: 3,
              noncurrentTransitionAfterDays: 1,
              abortIncompleteUploadsAfterDays: 7,
              transitionAfterDays: 30,
              transitionStorageClass: 'GLACIER',
              expirationAfterDays: 90,
              noncurrentVersionExpirationAfterDays: 7,
            },
          ],
        },
        replication: { enabled: false, region: 'eu-west-1' },
      },
      { name: 'old', externalName: 'old.bucket', observeOnly: true },
    ],
  },
  dynamodb: {
    consumes: [REF],
    resources: [
      {
        name: 'main',
        partitionKey: 'id',
        partitionKeyType: 'String',
        sortKey: 'at',
        sortKeyType: 'Number',
        indexes: [
          { name: 'by-user', partitionKey: 'user', partitionKeyType: 'Binary', sortKey: 'at', sortKeyType: 'Number' },
          { name: 'by-state', partitionKey: 'state', projection: 'Include', nonKeyAttributes: ['total'] },
        ],
        ttlAttribute: 'expires',
        stream: 'NewAndOldImages',
        backup: { enabled: true, retentionDays: 7 },
        deletionProtection: false,
        sharedWith: [GRANTEE],
        overrides: { billingMode: 'Provisioned', readCapacity: 10, writeCapacity: 2 },
      },
      { name: 'old', partitionKey: 'id', externalName: 'Old_Table', adopt: true },
    ],
  },
  rds: {
    consumes: [REF],
    resources: [
      {
        name: 'main',
        ...DATABASE,
        maxAllocatedStorage: 51,
        databaseName: 'shop',
        iamAuth: true,
        allowMajorVersionUpgrade: true,
        applyImmediately: true,
        highAvailability: {},
        backup: { retentionDays: 14, window: '01:00-02:00' },
        maintenanceWindow: 'Sun:03:00-Sun:04:00',
        performanceInsights: true,
        parameters: { search_path: '"$user", public', work_mem: '{DBInstanceClassMemory/32768}' },
        masterPassword: 'Static',
        masterPasswordVersion: 2,
        readReplicas: 1,
        allowFrom: ['office'],
        deletionProtection: true,
        encryption: { enabled: true },
        sharedWith: [{ ...GRANTEE, dbUser: 'reader' }],
        replication: {},
      },
      { name: 'old', ...DATABASE, externalName: 'old-db', observeOnly: true },
      { name: 'cluster', ...AURORA, instanceClass: 'db.serverless', serverless: { minCapacity: 0.5, maxCapacity: 4 } },
      { name: 'old-cluster', ...AURORA, externalName: 'old-cluster', adopt: true },
    ],
  },
  secretsmanager: {
    consumes: [REF],
    resources: [
      {
        name: 'main',
        description: 'Keys',
        sync: { secretName: 'keys', key: 'value', refreshInterval: '15m' },
        encryption: { enabled: true },
        sharedWith: [GRANTEE],
        extraActions: ['secretsmanager:PutSecretValue'],
      },
      { name: 'old', externalName: 'team/old', observeOnly: true },
    ],
  },
  elasticache: {
    consumes: [REF],
    resources: [
      {
        name: 'main',
        ...CACHE,
        replicas: 1,
        parameters: { 'maxmemory-policy': 'allkeys-lru' },
        authToken: { version: 2, minVersion: 2 },
        encryption: { enabled: true },
        sharedWith: [{ ...GRANTEE, access: 'ReadWrite' }],
      },
    ],
  },
  opensearch: {
    consumes: [REF],
    resources: [
      { name: 'main', ...DOMAIN, subnetIds: ['subnet-1'], instanceCount: 1, volumeSize: 20, sharedWith: [GRANTEE] },
    ],
  },
  cloudformation: {
    stacks: [
      {
        name: 'main',
        template: 'Outputs: {A: {Value: !Sub "${AWS::Region}"}}',
        parameters: { Size: '1' },
        tags: { part: 'stream' },
        capabilities: ['CAPABILITY_IAM'],
        onFailure: 'DELETE',
        stackName: 'Main',
        notificationArns: ['arn:aws:sns:eu-west-1:111122223333:events'],
        roleArn: 'arn:aws:iam::111122223333:role/path/stacks',
        deletionPolicy: 'Delete',
        force: true,
      },
      { name: 'remote', templateUrl: 'https://templates.s3.amazonaws.com/a.yaml?versionId=1' },
    ],
  },
};

export const ACCEPTED: [why: string, spec: object][] = [
  ['an empty spec', {}],
  ['every service', EVERYTHING],
  // Odd, but cloudctl-operator takes them.
  ['an empty sortKey', table({ sortKey: '' })],
  ['a transition with no class', bucket({ overrides: { lifecycleRules: [{ id: 'a', transitionAfterDays: 1 }] } })],
  [
    'options with no effect',
    queue({ force: true, overrides: { maxReceiveCount: 2, contentBasedDeduplication: true } }),
  ],
  ['a reference that no app could match', { sqs: { consumes: [{ ...REF, name: 'Not A Name' }] } }],
  ['lengths counted in characters', table({ partitionKey: '😀'.repeat(128) })],
];

const OBSERVED = { externalName: 'old', observeOnly: true };

/** Each with the last part of the field to blame, and words of the message if a rule of ours gives it. */
export const REFUSED: [why: string, spec: object, field: string, words?: string][] = [
  ['a name with a space', queue({ name: 'a b' }), 'name'],
  ['a number out of range', queue({ overrides: { delaySeconds: 901 } }), 'delaySeconds'],
  ['an unknown field', queue({ dql: true }), 'dql'],
  ['a missing field', { dynamodb: { resources: [{ name: 'a' }] } }, 'partitionKey'],
  ['a version as a number', database({ engineVersion: 17.2 }), 'engineVersion'],
  ['a duplicate name', { kms: { resources: [{ name: 'a' }, { name: 'a' }] } }, 'resources'],
  ['a duplicate grantee', queue({ sharedWith: [GRANTEE, { ...GRANTEE, access: 'ReadWrite' }] }), 'sharedWith'],
  ['too many entries', { kms: { resources: Array.from({ length: 51 }, (_, n) => ({ name: `k${n}` })) } }, 'resources'],
  ['two keys', queue({ encryption: { enabled: true, kmsKeyRef: 'a' } }), 'kmsKeyRef', 'keep one'],
  ['two keys for a database', database({ encryption: { enabled: true, kmsKeyRef: 'a' } }), 'kmsKeyRef', 'keep one'],
  ['replication', bucket({ replication: { enabled: true, region: 'eu-west-1' } }), 'enabled', 'not supported'],
  ['WriteOnly on a table', table({ sharedWith: [{ ...GRANTEE, access: 'WriteOnly' }] }), 'access', 'can return'],
  ['WriteOnly on a database', database({ sharedWith: [{ ...GRANTEE, access: 'WriteOnly' }] }), 'access', 'can return'],
  ['WriteOnly on a secret', secret({ sharedWith: [{ ...GRANTEE, access: 'WriteOnly' }] }), 'access', 'readers trust'],
  ['WriteOnly on a domain', domain({ sharedWith: [{ ...GRANTEE, access: 'WriteOnly' }] }), 'access', 'can return'],
  ['ReadOnly on a cache', cache({ sharedWith: [{ ...GRANTEE, access: 'ReadOnly' }] }), 'access', 'one auth token'],
  ['a cache shared at no level', cache({ sharedWith: [GRANTEE] }), 'access'],
  ['a token retired too early', cache({ authToken: { version: 2, minVersion: 3 } }), 'minVersion', 'cannot exceed'],
  ['a secret that RDS manages', secret({ ...OBSERVED, externalName: 'rds!db-1' }), 'externalName'],
  ['a wildcard in a prefix', bucket({ sharedWith: [{ ...GRANTEE, prefix: 'a*' }] }), 'prefix', 'as a pattern'],
  [
    'a variable in a prefix',
    bucket({ sharedWith: [{ ...GRANTEE, prefix: '${aws:userid}' }] }),
    'prefix',
    'as a pattern',
  ],
  ['a prefix that IAM refuses', bucket({ sharedWith: [{ ...GRANTEE, prefix: '請求/' }] }), 'prefix', 'printable ASCII'],
  ['a prefix that grows when encoded', bucket({ sharedWith: [{ ...GRANTEE, prefix: 'r&d/' }] }), 'prefix', 'ASCII'],
  ['a variable in a grantee', queue({ sharedWith: [{ ...GRANTEE, name: '${aws:userid}' }] }), 'name', 'evaluated'],
  ['a function call in a key', table({ partitionKey: '${upper("a")}' }), 'partitionKey', 'evaluated'],
  ['a function call in a parameter', stack({ parameters: { A: '${upper("a")}' } }), 'parameters', 'evaluated'],
  ['dbUser with no iamAuth', database({ sharedWith: [{ ...GRANTEE, dbUser: 'a' }] }), 'sharedWith', 'iamAuth: true'],
  [
    'the master user',
    database({ iamAuth: true, sharedWith: [{ ...GRANTEE, dbUser: 'Cloudctl_Admin' }] }),
    'dbUser',
    'administrative',
  ],
  ['a wildcard user', database({ iamAuth: true, sharedWith: [{ ...GRANTEE, dbUser: '*' }] }), 'dbUser'],
  ['an instance with no class', database({ instanceClass: undefined }), 'instanceClass', 'is required'],
  ['an instance with no storage', database({ allocatedStorage: undefined }), 'allocatedStorage', 'is required'],
  ['a version of a rotated password', database({ masterPasswordVersion: 2 }), 'masterPasswordVersion', 'Static'],
  ['a function call in a database parameter', database({ parameters: { a: '$${upper("a")}' } }), 'parameters'],
  ['a range in allowFrom', database({ allowFrom: ['10.0.0.0/8'] }), 'allowFrom'],
  ['a window with no day', database({ maintenanceWindow: '03:00-04:00' }), 'maintenanceWindow'],
  [
    'versions that move nowhere',
    bucket({ overrides: { lifecycleRules: [{ id: 'a', noncurrentTransitionAfterDays: 1 }] } }),
    'noncurrentTransitionAfterDays',
    'say where',
  ],
  [
    'versions spared from nothing',
    bucket({ overrides: { lifecycleRules: [{ id: 'a', keepNoncurrentVersions: 1 }] } }),
    'keepNoncurrentVersions',
    'say when',
  ],
  ['a storage ceiling too low', database({ maxAllocatedStorage: 50 }), 'maxAllocatedStorage', 'must exceed'],
  [
    'a scope with no filter',
    queue({ subscribesTo: [{ ...REF, filterPolicyScope: 'MessageBody' }] }),
    'filterPolicyScope',
    'needs filterPolicy',
  ],
  [
    'a scope with no external filter',
    queue({ subscribesToExternal: [{ topicArn: TOPIC, filterPolicyScope: 'MessageBody' }] }),
    'filterPolicyScope',
    'needs filterPolicy',
  ],
  ['a pattern for an external topic', queue({ subscribesToExternal: [{ topicArn: `${TOPIC}*` }] }), 'topicArn'],
  [
    'an ARN for a principal',
    queue({ sharedWithExternal: [{ principal: 'arn:aws:iam::999988887777:root' }] }),
    'principal',
  ],
  [
    'a wildcard in the prefix of an outsider',
    bucket({ sharedWithExternal: [{ principal: 'a', prefix: 'a*' }] }),
    'prefix',
    'as a pattern',
  ],
  [
    'a service that a queue does not offer',
    queue({ allowServices: [{ service: 'cloudfront', sourceArn: 'a' }] }),
    'service',
  ],
  [
    'a policy variable in a source',
    queue({ allowServices: [{ service: 's3', sourceArn: '${aws:userid}' }] }),
    'sourceArn',
  ],
  [
    'an existing dead-letter queue with no dlq',
    queue({ adopt: true, dlqExternalName: 'old' }),
    'dlqExternalName',
    'needs dlq: true',
  ],
  [
    'a FIFO dead-letter queue for a standard queue',
    queue({ adopt: true, dlq: true, dlqExternalName: 'old.fifo' }),
    'dlqExternalName',
    'agree',
  ],
  [
    'a key of AWS',
    { kms: { resources: [{ name: 'a', adopt: true, externalName: 'aws/sqs' }] } },
    'externalName',
    'customer-managed',
  ],
  ['moving what is observed', table({ ...OBSERVED, moveTo: REF }), 'observeOnly', 'no owner to change'],
  ['a filter as text', queue({ subscribesTo: [{ ...REF, filterPolicy: '{}' }] }), 'filterPolicy'],
  ['the ownership tag, in another case', { tags: { 'Cloudctl.io/Owner': 'a/b' } }, 'tags', 'reserved'],
  ["AWS's tag prefix", stack({ tags: { 'aws:a': 'b' } }), 'tags', 'reserved'],
  ['a comma in a tag key', { tags: { 'a,b': 'c' } }, 'tags', 'AWS refuses'],
  ['a star in a tag value', { tags: { a: '*' } }, 'tags'],
  ['tag keys that differ in case', { tags: { team: 'a', Team: 'b' } }, 'tags', 'differ only in case'],
  ['too many tags', { tags: Object.fromEntries(Array.from({ length: 41 }, (_, n) => [`k${n}`, ''])) }, 'tags'],
  ['externalName alone', queue({ externalName: 'old' }), 'externalName', 'exactly one'],
  ['adopt with observeOnly', topic({ ...OBSERVED, adopt: true }), 'externalName', 'exactly one'],
  ['observeOnly alone', bucket({ observeOnly: true }), 'observeOnly', 'needs externalName'],
  ['sharing what is observed', table({ ...OBSERVED, sharedWith: [GRANTEE] }), 'sharedWith', 'cannot be shared'],
  ['deleting what is observed', database({ ...OBSERVED, deletionPolicy: 'Delete' }), 'deletionPolicy', 'never deleted'],
  ['a FIFO name on a standard queue', queue({ ...OBSERVED, externalName: 'a.fifo' }), 'externalName', '.fifo'],
  ['an ARN for a name', bucket({ ...OBSERVED, externalName: 'arn:aws:s3:::old' }), 'externalName'],
  [
    'a class with no age',
    bucket({ overrides: { lifecycleRules: [{ id: 'a', transitionStorageClass: 'GLACIER' }] } }),
    'transitionStorageClass',
    'needs transitionAfterDays',
  ],
  [
    'events with no target',
    bucket({ notifications: [{ events: ['s3:ObjectCreated:*'] }] }),
    'notifications',
    'one target',
  ],
  [
    'an origin with two stars',
    bucket({ cors: [{ allowedOrigins: ['*.*'], allowedMethods: ['GET'] }] }),
    'allowedOrigins',
  ],
  ['a type with no key', table({ sortKeyType: 'Number' }), 'sortKeyType', 'needs sortKey'],
  ['an index sorted by its partition', index({ sortKey: 'user' }), 'sortKey', 'different attributes'],
  ['Include with nothing', index({ projection: 'Include' }), 'projection', 'go together'],
  ['two types for a partition key', index({ partitionKey: 'id', partitionKeyType: 'Number' }), 'indexes', 'same type'],
  ['two types for an inverted key', index({ sortKey: 'id', sortKeyType: 'Number' }), 'indexes', 'same type'],
  [
    'two types for a sort key',
    index({ sortKey: 'at' }, { sortKey: 'at', sortKeyType: 'Number' }),
    'indexes',
    'same type',
  ],
  ['capacity on demand', table({ overrides: { readCapacity: 5 } }), 'billingMode', 'Provisioned'],
  ['two templates', stack({ templateUrl: 'https://example.com/a' }), 'stacks', 'one template'],
  ['a parameter name with a hyphen', stack({ parameters: { 'a-b': 'c' } }), 'parameters', 'letters and digits'],
];

const ADOPTED = { externalName: 'old', adopt: true };

/** An edit, with the immutable field that it touches if it is refused. */
export const EDITS: [why: string, before: object, after: object, field?: string][] = [
  ['a queue becomes FIFO', queue({}), queue({ fifo: true }), 'fifo'],
  ['a topic stops being FIFO', topic({ fifo: true }), topic({}), 'fifo'],
  ['a queue gains an external name', queue({}), queue(ADOPTED), 'externalName'],
  ['a topic loses its external name', topic(ADOPTED), topic({}), 'externalName'],
  ['a bucket is repointed', bucket(ADOPTED), bucket({ ...ADOPTED, externalName: 'new' }), 'externalName'],
  ['a table gains an external name', table({}), table(ADOPTED), 'externalName'],
  ['a database gains an external name', database({}), database(ADOPTED), 'externalName'],
  ['another partition key', table({}), table({ partitionKey: 'pk' }), 'partitionKey'],
  ['another key type', table({}), table({ partitionKeyType: 'Number' }), 'partitionKeyType'],
  ['a sort key is added', table({}), table({ sortKey: 'at' }), 'sortKey'],
  ['another sort key type', table({ sortKey: 'a' }), table({ sortKey: 'a', sortKeyType: 'Binary' }), 'sortKeyType'],
  ['another engine', database({}), database({ engine: 'mysql' }), 'engine'],
  ['another subnet group', database({}), database({ dbSubnetGroupName: 'public' }), 'dbSubnetGroupName'],
  ['a database name is added', database({}), database({ databaseName: 'shop' }), 'databaseName'],
  ['less storage', database({}), database({ allocatedStorage: 49 }), 'allocatedStorage'],
  ['encryption is added', database({}), database({ encryption: { enabled: true } }), 'encryption'],
  [
    'encryption is turned off',
    database({ encryption: {} }),
    database({ encryption: { enabled: false } }),
    'encryption',
  ],
  ['a cache goes back to Redis', cache({}), cache({ engine: 'redis' }), 'engine'],
  ['a cache moves to Valkey', cache({ engine: 'redis' }), cache({})],
  ['a cache moves to other subnets', cache({}), cache({ subnetGroupName: 'public' }), 'subnetGroupName'],
  ['a cache gets a key', cache({}), cache({ encryption: { enabled: true } }), 'encryption'],
  ['a domain moves to other subnets', domain({}), domain({ subnetGroupName: 'public' }), 'subnetGroupName'],
  ['a domain gets a key', domain({}), domain({ encryption: { enabled: true } }), 'encryption'],
  ['another stack name', stack({}), stack({ stackName: 'Other' }), 'stackName'],
  ['another onFailure', stack({ onFailure: 'DELETE' }), stack({}), 'onFailure'],
  ['defaults are written out', table({}), table({ partitionKeyType: 'String', sortKey: '' })],
  ['a new entry takes the place of the old', queue({}), queue({ name: 'ordered', fifo: true })],
  ['more storage', database({}), database({ allocatedStorage: 51 })],
  ['what was observed is adopted', queue(OBSERVED), queue(ADOPTED)],
  ['entries change places', EVERYTHING, { sqs: { resources: EVERYTHING.sqs.resources.toReversed() } }],
];
