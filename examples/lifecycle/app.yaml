# What happens to each resource when its entry is removed. onDelete in status says what deleting the app does.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: statements
  namespace: finance
spec:
  kms:
    resources:
      # One key for two resources. It stays for as long as either does.
      - name: records
        deletionPolicy: Delete
  s3:
    resources:
      # Retain is the default: the bucket stays, with its key and its versions.
      - name: archive
        backup:
          enabled: true
        encryption:
          kmsKeyRef: records
        overrides:
          lifecycleRules:
            - id: to-cold-storage
              transitionAfterDays: 90
              transitionStorageClass: GLACIER
              noncurrentVersionExpirationAfterDays: 30
      # Deleted with all that it holds, also when the app is.
      - name: drafts
        deletionPolicy: Delete
        force: true
  sqs:
    resources:
      # Writes are blocked, and it is deleted once it has drained. Seeing that needs the AWS reader.
      - name: print-jobs
        deletionPolicy: Delete
        encryption:
          kmsKeyRef: records
