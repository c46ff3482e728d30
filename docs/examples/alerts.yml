# Prometheus alert rules for Forgeward. They expect the scrape job to be called "forgeward".
groups:
  - name: forgeward
    rules:
      - alert: ForgewardDown
        expr: up{job="forgeward"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: A replica does not answer. Its hook still protects pushes. }

      - alert: ForgewardHookSkipped
        expr: forgeward_hook_skipped == 1
        labels: { severity: critical }
        annotations: { summary: Pushes over SSH are not checked. Run "forgeward install". }

      - alert: ForgewardFastPathCrashed
        expr: forgeward_hook_fast_path_crashes > 0
        labels: { severity: warning }
        annotations: { summary: A push crashed the fast path and was scanned in full. Run "forgeward doctor". }

      - alert: ForgewardDependencyDown
        expr: forgeward_dependency_up == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: A replica cannot use one of its dependencies. }

      - alert: ForgewardServerErrors
        expr: |
          sum by (instance) (rate(forgeward_http_requests_total{route!="probe", status=~"5..", status!="501"}[5m]))
            / sum by (instance) (rate(forgeward_http_requests_total{route!="probe"}[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations: { summary: More than one request in twenty fails. }

      - alert: ForgewardSnapshotStale
        expr: forgeward_snapshot_age_seconds > 60
        for: 2m
        labels: { severity: warning }
        annotations: { summary: The hook on this host does not get new or ended overrides. }

      - alert: ForgewardSpoolStuck
        expr: forgeward_spool_oldest_age_seconds > 300
        for: 5m
        labels: { severity: warning }
        annotations: { summary: Events on this host are not reaching the database. }

      - alert: ForgewardEventsDropped
        expr: increase(forgeward_spool_dropped_events_total[1h]) > 0
        labels: { severity: critical }
        annotations: { summary: A spool was full and events were lost. }

      - alert: ForgewardPushScanFailed
        expr: increase(forgeward_push_protection_events_total{type="failure"}[1h]) > 0
        labels: { severity: warning }
        annotations: { summary: A push could not be scanned. }

      - alert: ForgewardQueueBehind
        expr: max by (kind) (forgeward_queue_oldest_due_age_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations: { summary: A job has been due for over 15 minutes. }

      - alert: ForgewardScheduledJobFailed
        expr: max by (name) (forgeward_cron_last_run_failed) == 1
        for: 30m
        labels: { severity: warning }
        annotations: { summary: A scheduled job failed and so did its retry. }

      - alert: ForgewardScheduledJobOverdue
        expr: time() - max by (name) (forgeward_cron_next_run_timestamp_seconds) > 3600
        labels: { severity: warning }
        annotations: { summary: A scheduled job has been owed for an hour. }

      - alert: ForgewardReplicasDiffer
        expr: forgeward_replica_disagreements > 0
        for: 30m
        labels: { severity: warning }
        annotations: { summary: Replicas are set up differently. The log says how. }
