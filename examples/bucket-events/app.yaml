# Browsers upload straight to the bucket, and each new picture lands in a queue.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: avatars
  namespace: profiles
spec:
  s3:
    resources:
      - name: uploads
        cors:
          - allowedOrigins: ["https://www.example.com"]
            allowedMethods: [PUT]
            allowedHeaders: ["*"]
            exposeHeaders: [ETag]
            maxAgeSeconds: 3600
        notifications:
          - events: ["s3:ObjectCreated:*"]
            prefix: originals/
            suffix: .jpg
            queue: to-resize
          - events: ["s3:ObjectRemoved:*"]
            topic: removed
  sqs:
    resources:
      - name: to-resize
        dlq: true
        encryption:
          enabled: true
  sns:
    resources:
      - name: removed
