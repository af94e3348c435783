# Generated from alerts.yaml by `npx vitest run --project unit test/server/monitoring --update`.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: function-app-dependencies
spec:
  groups:
    - name: appdeps
      rules:
        - alert: AppdepsFunctionAbsent
          expr: absent(appdeps_calls_total)
          for: 10m
          labels:
            severity: critical
          annotations:
            summary: No replica of the function is being scraped.
            description: While it is down, nothing is created and no access is revoked. Check its pods in crossplane-system.
        - alert: AppdepsDataResourceMissing
          expr: max by (type) (max_over_time(appdeps_resources{state="Missing"}[3m])) > 0
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: A resource of type {{ $labels.type }} has vanished from AWS.
            description: It is not made again. Find it with `kubectl appdeps resources -A`, and restore it under its name.
        - alert: AppdepsFunctionErrors
          expr: sum by (outcome) (increase(appdeps_calls_total{outcome=~"error|refused"}[5m])) > 0
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: Calls keep ending as {{ $labels.outcome }}.
            description: The apps concerned are frozen, revocations included. The function's log has a line for each call.
        - alert: AppdepsAppFailing
          expr: max by (app_namespace, app_name, reason) (max_over_time(appdeps_app_unready{phase="Failing"}[3m]))
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.app_namespace }}/{{ $labels.app_name }} is failing with {{ $labels.reason }}."
            description: It needs a person. Its status.message names the field and the remedy.
        - alert: AppdepsAppWaiting
          expr: max by (app_namespace, app_name) (max_over_time(appdeps_app_unready{phase="Waiting"}[3m]))
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.app_namespace }}/{{ $labels.app_name }} has waited for an hour."
            description: Its status.message says for what.
        - alert: AppdepsDeletionStuck
          expr: max by (type) (max_over_time(appdeps_deletions_stuck[3m])) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The deletion of a resource of type {{ $labels.type }} is stuck.
            description: It is never forced. Find it with `kubectl appdeps resources -A`. Its ledger entry says what holds it.
        - alert: AppdepsAwsReadsFailing
          expr: |
            sum by (service) (rate(appdeps_aws_reads_total{outcome="unknown"}[15m]))
              / sum by (service) (rate(appdeps_aws_reads_total[15m])) > 0.25
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Over a quarter of the reads of {{ $labels.service }} fail.
            description: Deletions wait, and mirrored passwords go stale. Check the reader's IAM role and its route to AWS.
        - alert: AppdepsCallsSlow
          expr: histogram_quantile(0.9, sum by (le) (rate(appdeps_call_duration_seconds_bucket[10m]))) > 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: One call in ten takes over a second.
            description: Look for slow AWS reads, or a CPU limit that throttles the function.
        - alert: AppdepsResponseNearLimit
          expr: histogram_quantile(1, sum by (le) (rate(appdeps_response_size_bytes_bucket[15m]))) > 3 * 1024 * 1024
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: An app's response is over 3 MiB, of the 4 that Crossplane accepts.
            description: Split the app, or release its retained resources. With APPDEPS_DEBUG=true the log gives each app's size.
        - alert: AppdepsCertificateExpiring
          expr: min(appdeps_certificate_expiry_timestamp_seconds) - time() < 14 * 24 * 3600
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The function's TLS certificate expires within 14 days.
            description: Renew the Secret that is mounted at TLS_SERVER_CERTS_DIR. The function loads it without a restart.
