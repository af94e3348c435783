# The managed resources are beside the app, and show the provider's own errors.
- op: add
  path: /rules/-
  value:
    verbs: [get, list, watch]
    resources: ["*"]
    apiGroups:
      - cloudformation.aws.m.upbound.io
      - cloudwatch.aws.m.upbound.io
      - dynamodb.aws.m.upbound.io
      - ec2.aws.m.upbound.io
      - eks.aws.m.upbound.io
      - iam.aws.m.upbound.io
      - kms.aws.m.upbound.io
      - rds.aws.m.upbound.io
      - s3.aws.m.upbound.io
      - sns.aws.m.upbound.io
      - sqs.aws.m.upbound.io
